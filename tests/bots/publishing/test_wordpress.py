"""Against a real WordPress."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest

from bots.publishing.destination import Image, NeedsConfirmation, Refused
from bots.publishing.wordpress import WordPress
from tests.bots.publishing.posts import SHOWN, TITLE, png, rich_post, short_post
from tests.bots.publishing.sites import words


async def cause(call):
    with pytest.raises(Refused) as raised:
        await call
    return raised.value.cause


async def test_readers_see_the_text_as_it_was_written(wordpress, key):
    record = await wordpress.destination.save(rich_post(key))
    assert not (await wordpress.destination.look(key))["is_edited"]
    page = await wordpress.page(await wordpress.destination.go_live(record))

    [content] = page.find_class("entry-content")
    assert [line for line in SHOWN if line not in words(content)] == []
    assert words(page.find(".//h1")).replace("“", '"').replace("”", '"') == TITLE
    assert not content.xpath(".//script | .//*[@onerror]")
    assert content.xpath(".//figure/table//td/text()") == ["支付", "19", "Search", "2"]
    assert content.xpath(".//a[@id='note-1']/@href") == ["#mark-1"]
    [image] = content.xpath(".//figure/img[@alt='Release times']/@src")
    assert (await wordpress.ask("GET", image)).content == png()
    tags = page.xpath("//*[contains(@class, 'taxonomy-post_tag')]/a")
    assert set(map(words, tags)) == {"R&D", "发布", "2026"}


@pytest.mark.slow
async def test_a_scheduled_post_keeps_its_time_until_it_is_made_live(wordpress, key):
    destination = wordpress.destination
    at = datetime(2099, 1, 2, 9, tzinfo=timezone(timedelta(hours=-5)))
    record = await destination.go_live(await destination.save(short_post(key)), at)
    record = await destination.save(short_post(key, "New."), record, confirmed=["scheduled"])
    assert (record["status"], datetime.fromisoformat(record["goes_live_at"])) == ("scheduled", at)

    live = await destination.go_live(record)
    assert (live["status"], live["is_edited"]) == ("live", False)
    assert (await destination.go_live(record, at))["status"] == "live"


@pytest.mark.slow
async def test_a_slug_that_is_public_or_chosen_by_an_editor_stays(wordpress, key):
    save = wordpress.destination.save
    record = await save(short_post(key))
    await wordpress.api("POST", f"posts/{record['id']}", {"slug": f"theirs-{key}"})
    record = await save(short_post(key, "New."), record)
    await wordpress.make_live(record)
    await save(replace(short_post(key), slug="other"), record, confirmed=["live"])
    assert (await wordpress.api("GET", f"posts/{record['id']}"))["slug"] == f"theirs-{key}"


@pytest.mark.slow
async def test_a_post_with_the_same_slug_is_not_taken_for_ours(wordpress, key):
    post = short_post(key)
    theirs = await wordpress.destination.save(replace(post, key="another", markdown="Theirs."))
    assert (await wordpress.destination.save(post))["id"] != theirs["id"]
    assert "Theirs." in await wordpress.text(theirs)


@pytest.mark.slow
async def test_a_post_is_known_by_its_number_only_on_its_own_site(wordpress, key):
    destination = wordpress.destination
    record = await destination.save(short_post(key))
    moved = record | {"link": "http://127.0.0.1/old/wp-admin/post.php"}
    assert await destination.look(key, moved) == record
    assert (await destination.look(f"{key}-other", record))["status"] == "gone"

    await wordpress.api("POST", f"posts/{record['id']}", {"content": "Without the marker."})
    assert (await destination.look(key, record))["is_edited"]
    assert (await destination.look(key, moved))["status"] == "gone"


@pytest.mark.slow
async def test_a_private_post_has_no_address_for_readers(wordpress, key):
    record = await wordpress.destination.save(short_post(key))
    await wordpress.api("POST", f"posts/{record['id']}", {"status": "private"})
    record = await wordpress.destination.look(key, record)
    assert (record["status"], record["address"]) == ("live", "")


@pytest.mark.slow
async def test_a_post_under_another_byline_needs_the_role_editor(wordpress, key):
    record = await wordpress.destination.save(short_post(key))
    await wordpress.api("POST", f"posts/{record['id']}", {"author": 1})
    new = short_post(key, "New.")
    assert await cause(wordpress.destination.save(new, record)) == "permission"
    await wordpress.as_role("editor").save(new, record)
    assert (await wordpress.api("GET", f"posts/{record['id']}"))["author"] == 1


@pytest.mark.slow
async def test_a_restored_revision_and_unsaved_typing_count_as_edits(wordpress, key):
    destination = wordpress.destination
    record = await destination.save(short_post(key))
    old = await wordpress.text(record)
    record = await destination.save(short_post(key, "New."), record)
    new, path = await wordpress.text(record), f"posts/{record['id']}"

    await wordpress.api("POST", path, {"content": old})
    assert (await destination.look(key, record))["is_edited"]
    await wordpress.api("POST", path, {"content": new})
    assert not (await destination.look(key, record))["is_edited"]
    await wordpress.api("POST", f"{path}/autosaves", {"content": "Being typed"})
    with pytest.raises(NeedsConfirmation, match="edited"):
        await destination.save(short_post(key, "Newer."), record)


@pytest.mark.slow
async def test_refusals_name_their_cause(wordpress, key):
    post, contributor = rich_post(key), wordpress.as_role("contributor")
    stranger = WordPress(wordpress.url, "author", "wrong")
    drawing = replace(post, images=(Image("a.svg", b"<svg/>"),))
    photo = replace(post, images=(Image("b.png", png((1, 2, 3))),))

    assert await cause(stranger.save(post)) == "credentials"
    assert await cause(wordpress.destination.save(drawing)) == "image"
    assert await cause(contributor.save(photo)) == "permission"
    assert await wordpress.count(key) == 0
    record = await contributor.save(replace(post, images=()))
    assert await cause(contributor.go_live(record)) == "permission"
    assert await cause(stranger.look(key, record)) == "credentials"
    await wordpress.api("DELETE", f"posts/{record['id']}", force="true")
    assert await cause(contributor.go_live(record, datetime.now(UTC))) == "gone"


@pytest.mark.slow
async def test_doctor_tells_what_each_user_may_do(wordpress):
    [author], [contributor], [subscriber] = [
        await wordpress.as_role(role).check() for role in ("author", "contributor", "subscriber")
    ]
    [stranger] = await WordPress(f"{wordpress.url}/wp-admin/", "author", "wrong").check()

    assert (author.problem, author.notes) == ("", ())
    assert contributor.notes[0] == "Its role may not upload images."
    assert "role Author" in subscriber.problem
    assert "application password" in stranger.problem
