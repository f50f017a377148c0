"""What the protocol promises. GitHub is a loopback server here; the others are real."""

import json
from dataclasses import replace

import pytest

from bots.publishing.api import Api
from bots.publishing.destination import Image, NeedsConfirmation
from tests.bots.publishing.posts import png, short_post
from tests.bots.publishing.sites import EDIT


class Killed(BaseException):
    pass


@pytest.fixture
def killed_after_each_write(monkeypatch):
    """Repeat a call until it ends. Gives its result, and the paths that were written to."""
    real = Api.call

    async def repeat(attempt):
        written = []

        async def call(self, method, path, *arguments, **options):
            reply = await real(self, method, path, *arguments, **options)
            if method != "GET" and reply.status < 300:
                is_new = path not in written
                # Git's objects are named by their content, so making one again changes nothing.
                if is_new or path not in ("git/blobs", "git/trees", "git/commits"):
                    assert is_new, f"{path} was written twice"
                    written.append(path)
                    raise Killed
            return reply

        with monkeypatch.context() as patch:
            patch.setattr(Api, "call", call)
            while True:
                try:
                    return json.loads(json.dumps(await attempt())), written
                except Killed:
                    continue

    return repeat


async def obstacles(saving):
    with pytest.raises(NeedsConfirmation) as raised:
        await saving
    return raised.value.obstacles


async def test_each_version_goes_once_wherever_a_kill_falls(site, key, killed_after_each_write):
    destination = site.destination
    image = Image(f"{key}.png", png(), "Blue")
    first = replace(short_post(key, f"First ![Blue]({key}.png)"), images=(image,), tags=(key,))
    assert await destination.look(key) is None

    record, _ = await killed_after_each_write(lambda: destination.save(first))
    assert (record["status"], record["is_edited"]) == ("draft", False)

    second = replace(first, markdown=f"Second\n\n![Blue]({key}.png)")
    updated, written = await killed_after_each_write(lambda: destination.save(second, record))
    assert (updated["id"], updated["is_edited"]) == (record["id"], False)
    assert not {"media", "images/upload"} & set(written)
    assert "Second" in await site.text(updated)
    assert await site.count(key) == 1


async def test_only_a_confirmation_writes_over_an_edit_or_a_live_post(site, key):
    save = site.destination.save
    record = await save(short_post(key))
    await site.edit(record)
    second = short_post(key, "Second words.")

    assert (await site.destination.look(key))["is_edited"]  # even if our record was lost
    assert await obstacles(save(second, record)) == ("edited",)
    assert EDIT in await site.text(record)
    record = await save(second, record, confirmed=["edited"])
    assert EDIT not in await site.text(record)

    await site.make_live(record)
    third = short_post(key, "Third words.")
    assert await obstacles(save(third, record)) == ("live",)
    await site.edit(record)
    assert await obstacles(save(third, record, confirmed=["live"])) == ("edited", "live")
    updated = await save(third, record, confirmed=["edited", "live"])
    assert "Third words." in await site.text(updated)
    # A merged post stays as it is until the new pull request is merged too.
    assert updated["status"] == ("live" if site.destination.can_go_live else "draft")


@pytest.mark.parametrize("title", ["为什么我们改用主干开发" * 6, "../🎉"])
async def test_any_title_can_name_the_post(site, key, title):
    record = await site.destination.save(replace(short_post(key), title=title, slug=""))
    assert await site.destination.look(key, record) == record
    assert "First words." in await site.text(record)


async def test_a_post_that_was_removed_comes_back_only_when_confirmed(
    site, key, killed_after_each_write
):
    save, post = site.destination.save, short_post(key)
    record = await save(post)
    await site.remove(record)

    assert await obstacles(save(post, record)) == ("gone",)
    again, _ = await killed_after_each_write(lambda: save(post, record, confirmed=["gone"]))
    assert (again["status"], again["is_edited"]) == ("draft", False)
    assert again["id"] != record["id"]
    assert await site.count(key) == 1
