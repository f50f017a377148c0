"""Each version reaches its site once, and what is kept of that lasts as long as its thread."""

import asyncio
import time
from types import SimpleNamespace

import pytest
from aiohttp import web

from bots.publishing import api
from bots.turns import maintenance
from tests.bots.publishing.posts import short_post
from tests.bots.publishing.sites import HUGO_SITE, GitHubSite
from tests.e2e.publishing import sign_off_another, signed_off, site, team  # noqa: F401
from tests.fixtures.formats import HERE, load_sqlite
from tests.fixtures.upgrading import UpgradedTeam
from tests.servers.chat import until
from tests.servers.github import GitHubServer
from tests.servers.wordpress import WordPressServer

# ruff: noqa: F811


async def test_a_lost_answer_or_a_restart_doubles_nothing(team, site):
    thread = await signed_off(team)
    site.fail_after("create")
    assert "draft" in (await team.reply(thread, "Ann", "publish")).text
    await team.reply(thread, "Ann", "go live")
    site.hang_after("release")
    await team.send(thread, "Ann", "confirm")
    await site.hanging.wait()
    await team.start()
    await until(lambda: "is **live**" in team.said(thread).text)
    assert site.writes == ["create", "release"]


@pytest.mark.slow
async def test_a_post_that_is_still_on_its_way_is_waited_for(team, site, monkeypatch):
    thread = await signed_off(team)
    write, look = site.write, site.answer
    slow = []

    async def slow_write(*arguments):
        site.write = write
        slow.append(arguments)
        await asyncio.Event().wait()

    async def answer(request):
        searches.append("search" in request.query and bool(slow))
        if sum(searches) == 3 and not site.posts:
            await write(*slow[0])
        return await look(request)

    searches, site.write, site.answer = [], slow_write, answer
    await team.send(thread, "Ann", "publish")
    await until(lambda: slow)
    await team.start()
    await until(lambda: "is a **draft**" in team.said(thread).text)
    assert site.writes == ["create"]


@pytest.mark.slow
@pytest.mark.on("slack", "discord")
async def test_a_double_click_and_a_timeout_double_nothing(team, site, monkeypatch):
    monkeypatch.setattr(api, "SECONDS", 1)
    thread = await signed_off(team)
    site.hang_after("create")
    await asyncio.gather(*(team.chat.click(thread, name, "Publish") for name in ("Ann", "Ann")))
    await until(lambda: team.said(thread).text.count("is a **draft**") == 2)
    [question] = (await team.reply(thread, "Ann", "go live")).posts
    clicks = (team.chat.click(thread, name, "Confirm", post=question) for name in ("Ann", "Bob"))
    await asyncio.gather(*clicks)
    await until(lambda: "no longer open" in team.said(thread).text)
    assert site.writes == ["create", "release"]


@pytest.mark.slow
async def test_a_site_that_goes_down_after_a_write_is_not_said_to_have_refused(team, site):
    thread = await signed_off(team)
    answer = site.answer

    async def down_once_written(request):
        return web.Response(status=503) if site.writes else await answer(request)

    site.fail_after("create")
    site.answer = down_once_written
    for _ in range(2):
        assert "can't tell whether" in (await team.reply(thread, "Ann", "publish")).text
    site.answer = answer
    await sign_off_another(team, thread)
    assert "v2 is a **draft**" in (await team.reply(thread, "Ann", "publish")).text
    assert site.writes == ["create", "update"]


async def test_a_post_with_the_same_number_on_the_next_site_is_left_alone(team, site):
    thread = await signed_off(team)
    await team.reply(thread, "Ann", "publish")
    async with WordPressServer() as production:
        theirs = site.posts[1] | {"title": "Embargoed", "content": "<p>Theirs.</p>"}
        production.posts[1], production._last_id = dict(theirs), 1
        await team.start(**production.env)
        assert "no longer on WordPress" in (await team.reply(thread, "Ann", "go live")).text
        assert "as a new draft" in (await team.reply(thread, "Ann", "publish")).text
        await team.reply(thread, "Ann", "confirm")
        assert (production.writes, production.posts[1]) == (["create"], theirs)


@pytest.mark.slow
async def test_the_next_repository_gets_its_own_pull_request(team, site):
    async with GitHubServer(HUGO_SITE) as trial, GitHubServer(HUGO_SITE) as production:
        await team.start(**trial.env)
        thread = await signed_off(team)
        await team.reply(thread, "Ann", "publish github")
        await GitHubSite(production).destination.save(short_post("theirs"))
        await team.start(**production.env)
        answer = await team.reply(thread, "Ann", "publish github")
        assert answer.text.startswith("v1 is in a **pull request**")
        assert production.pulls[1]["html_url"] in answer.text


@pytest.mark.slow
async def test_the_records_name_nobody_and_go_with_their_thread(team, site, monkeypatch):
    thread = await signed_off(team)
    for typed in ("publish", "go live", "confirm", f"published at {site.url}/post", "forget me"):
        await team.reply(thread, "Ann", typed)
    storage = team.dispatcher.services.storage

    async def records():
        found = await storage.store.asearch(("thread",), limit=1000)
        kinds = {"publications", "attempts", "confirmations"}
        return [one.value for one in found if kinds & set(one.namespace)]

    assert len(await records()) == 3
    assert "Ann" not in str(await records())
    assert "nothing to change" in (await team.reply(thread, "Ann", "publish")).text

    next_year = time.time() + 365 * maintenance.DAY
    monkeypatch.setattr(maintenance, "time", SimpleNamespace(time=lambda: next_year))
    await maintenance.delete_expired(storage, 30)
    assert await records() == []
    assert site.writes == ["create", "release"]


@pytest.mark.slow
@pytest.mark.on("slack")
async def test_a_final_from_the_first_release_can_be_published(chat, model, site, tmp_path):
    load_sqlite(HERE / "format-1/sqlite", tmp_path / "data")
    team = UpgradedTeam(chat, model, HERE / "format-1/sqlite")
    try:
        await team.start(**site.env)
        await team.rest()
        assert "is a **draft**" in (await team.say("final", "publish")).text
        await team.say("final", "go live")
        assert "is **live**" in (await team.say("final", "confirm")).text
    finally:
        await team.stop()
    [post] = site.posts.values()
    assert team.recorded["final"].file.startswith(f"# {post['title']}\n")
    assert "lunch" in post["content"]
    assert post["slug"]
