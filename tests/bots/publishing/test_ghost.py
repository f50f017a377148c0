"""Against a real Ghost."""

from dataclasses import replace
from datetime import UTC, datetime

import lxml.html
import pytest

from bots.publishing.destination import Image, Refused
from bots.publishing.ghost import Ghost
from tests.bots.publishing.posts import SHOWN, TITLE, png, rich_post, short_post
from tests.bots.publishing.sites import words

pytestmark = pytest.mark.slow


async def test_its_editor_keeps_the_text_as_it_was_written(ghost, key):
    record = await ghost.destination.save(rich_post(key))
    assert not (await ghost.destination.look(key))["is_edited"]

    fields = await ghost.fields(record)
    content = lxml.html.fromstring(fields["html"])
    assert [line for line in SHOWN if line not in words(content)] == []
    assert (fields["title"], fields["status"]) == (TITLE, "draft")
    assert [tag["name"] for tag in fields["tags"]] == ["R&D", "发布", "2026"]
    assert not content.xpath(".//script | .//*[@onerror]")
    assert content.xpath("//a[@href='#note-1']")
    assert content.xpath("//li[@id='note-1']")
    assert content.xpath("//ol[@start=3]/li/ul")
    assert content.xpath("//code/@class") == ["language-python"]
    [image] = content.xpath(".//figure/img[@alt='Release times']/@src")
    assert (await ghost.ask("GET", image)).headers["content-type"] == "image/png"


async def test_a_scheduled_post_keeps_its_time_until_it_is_made_live(ghost, key):
    destination, at = ghost.destination, datetime(2036, 1, 2, 9, tzinfo=UTC)
    record = await destination.go_live(await destination.save(short_post(key)), at)
    assert await destination.go_live(record, at) == record
    record = await destination.save(short_post(key, "New."), record, confirmed=["scheduled"])
    assert (record["status"], datetime.fromisoformat(record["goes_live_at"])) == ("scheduled", at)

    live = await destination.go_live(record)
    assert (live["status"], live["is_edited"]) == ("live", False)
    assert live["address"] == f"{ghost.url}/short-{key}/"


async def test_a_change_of_tags_is_an_edit_and_injected_code_stays(ghost, key):
    record = await ghost.destination.save(short_post(key))
    await ghost.change(record, tags=["theirs"], codeinjection_foot="<i>theirs</i>")
    assert (await ghost.destination.look(key, record))["is_edited"]

    await ghost.destination.save(short_post(key, "New."), record, confirmed=["edited"])
    assert (await ghost.fields(record))["codeinjection_foot"].startswith("<i>theirs</i><!--")


async def test_what_ghost_adds_by_itself_is_no_edit(ghost, key):
    post = short_post(key, "[About](/about) us.\n\n![Blue](a.png)")
    await ghost.destination.save(replace(post, images=(Image("a.png", png()),)))
    record = await ghost.destination.look(key)
    assert not record["is_edited"]

    sized = (await ghost.text(record)).replace("<img ", '<img width="1200" height="300" ')
    await ghost.change(record, html=sized)  # as its editor does
    assert 'width="1200"' in await ghost.text(record)
    assert not (await ghost.destination.look(key, record))["is_edited"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"title": "a" * 256}, "invalid"),
        ({"description": "a" * 301}, "invalid"),
        ({"images": (Image("a.exe", png()),)}, "image"),
    ],
)
async def test_refusals_name_their_cause(ghost, key, change, cause):
    with pytest.raises(Refused) as raised:
        await ghost.destination.save(replace(short_post(key), **change))
    assert raised.value.cause == cause
    assert await ghost.count(key) == 0


async def test_doctor_tries_the_key(ghost):
    [good] = await ghost.destination.check()
    [bad] = await Ghost(f"{ghost.url}/ghost/#/dashboard", f"{'a' * 24}:{'b' * 64}").check()
    assert good.problem == ""
    assert "Admin API key to COPYDESK_GHOST_KEY" in bad.problem
