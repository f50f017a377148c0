"""One fault at a time, with the bot in this process. tests/faults has them all at once."""

import asyncio
import itertools
import sys
import time

import pytest

from bots.delivery import duplicates, pacing
from bots.delivery.card import Card
from bots.delivery.pacing import Pacer
from bots.inbox import catch_up
from bots.slack import web
from bots.turns import progress, running, turn, worker
from tests.e2e.team import REQUEST
from tests.servers.chat import until
from tests.servers.model import Hang

real_platforms = pytest.mark.on("slack", "discord")


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(worker, "FIRST_PAUSE_SECONDS", 0.01)


@pytest.fixture
def quick_progress(monkeypatch):
    for name in ("QUIET_SECONDS", "SECONDS_BETWEEN_UPDATES", "TICK_SECONDS"):
        monkeypatch.setattr(progress, name, 0.02)
    monkeypatch.setattr(pacing, "SECONDS_BETWEEN_EDITS", 0.02)


async def hears(team, thread, text):
    await until(lambda: text in team.said(thread).text)
    await team.rest()


def held(team, step):
    """Hold the next call of a step until the returned event is set."""
    go = asyncio.Event()

    async def reply(call):
        await go.wait()
        return getattr(team.writer, step)(call)

    team.writer.on(step, reply)
    return go


def break_all(*_, **__):
    raise RuntimeError("a bug")


@pytest.mark.on("slack")
async def test_twins_and_redeliveries_after_a_restart_run_once(team):
    thread = await team.ask("Ann")
    await team.reply(thread, "Bob", "add a section on flags", broadcast=True, mention=True)
    said, calls = team.said(thread).text, len(team.calls())
    await team.start()
    await team.chat.redeliver()
    await team.rest()
    assert (said.count("**Plan v1**"), said.count("**Plan v2**")) == (1, 1)
    assert (team.said(thread).text, len(team.calls())) == (said, calls)


@real_platforms
async def test_what_was_sent_during_downtime_is_handled_once(team, platform):
    thread = await team.ask("Ann")
    await team.stop()
    await team.chat.reply(thread, "Bob", "add a section on flags")
    other = await team.chat.ask("Bob", REQUEST)
    await team.start()
    await hears(team, thread, "Plan v2")
    await hears(team, other, "Plan v1")
    for _ in range(3):
        team.dispatcher.connected(platform)
        await team.reply(thread, "Ann", "status")
    assert len(team.calls("intake", "plan")) == 3


@real_platforms
async def test_a_live_reply_does_not_overtake_a_lost_one(team):
    thread = await team.ask("Ann")
    team.chat.event_fault = lambda: "drop"
    await team.chat.reply(thread, "Bob", "add a section on flags")
    team.chat.event_fault = None
    answer = await team.reply(thread, "Ann", "approve")
    assert "Plan v2" in answer.text
    assert not team.calls("draft")


@real_platforms
@pytest.mark.parametrize("reconnects", [True, False])
async def test_lost_events_are_found(team, monkeypatch, reconnects):
    if not reconnects:
        monkeypatch.setattr(catch_up, "ROUND_SECONDS", 0.1)
        await team.start()
    thread = await team.ask("Ann")
    team.chat.event_fault = lambda: "drop"
    await team.chat.reply(thread, "Bob", "add a section on flags")
    other = await team.chat.ask("Bob", REQUEST)
    if reconnects:
        await team.chat.disconnect()
    await hears(team, thread, "Plan v2")
    await hears(team, other, "Plan v1")


@real_platforms
async def test_an_edit_replaces_a_waiting_reply_and_a_late_one_is_answered_once(team):
    go = held(team, "intake")
    thread = await team.ask("Ann", wait=False)
    await until(lambda: team.calls("intake"))
    reply = await team.send(thread, "Bob", "add a section on frogs")
    edit = team.chat.edit(thread, reply, "add a section on flags")
    editing = asyncio.create_task(team.answer_to(thread, edit))
    inbox = team.dispatcher.services.storage.inbox
    [busy] = await inbox.busy_threads()
    while "flags" not in (await inbox.unhandled(busy))[-1].body:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    go.set()
    assert "5. Flags" in (await editing).text
    assert "frogs" not in team.said(thread).text.lower()

    first = await team.answer_to(thread, team.chat.edit(thread, reply, "add a section on logs"))
    second = await team.answer_to(thread, team.chat.edit(thread, reply, "approve"))
    assert "Bob, I had already read that message" in first.text
    assert second.posts == []


@real_platforms
async def test_an_edit_that_overtakes_its_message_or_adds_the_mention_counts(team):
    thread = await team.ask("Ann")
    team.chat.event_fault = lambda: "drop"
    reply = await team.chat.reply(thread, "Bob", "add a section on frogs")
    team.chat.event_fault = None
    answer = await team.answer_to(thread, team.chat.edit(thread, reply, "add a section on flags"))
    assert "5. Flags" in answer.text

    aside = await team.send(thread, "Bob", "// lunch?")
    await team.rest()
    assert not (await team.answer_to(thread, team.chat.edit(thread, aside, "// tea?"))).posts
    answer = await team.answer_to(thread, team.chat.edit(thread, aside, "@Copydesk approve"))
    assert "Send it as a new message" in answer.text


@real_platforms
async def test_a_deleted_thread_stops_only_its_own_work(team, quick_progress, caplog):
    doomed, other = await team.ask("Ann"), await team.ask("Bob")
    team.writer.on("draft", Hang())
    await team.send(doomed, "Ann", "approve")
    await until(lambda: team.calls("draft"))
    team.chat.delete_thread(doomed)
    await team.rest()
    assert len(team.calls("draft")) == 1
    assert "The platform refused, so this turn is given up" in caplog.text
    assert "Draft v1" in (await team.reply(other, "Bob", "approve")).text


@real_platforms
async def test_a_draft_outlasts_a_lost_permission(team, platform):
    thread = await team.ask("Ann")
    go = held(team, "review")
    await team.send(thread, "Ann", "approve")
    await until(lambda: team.calls("review"))
    team.chat.forbid(thread)
    go.set()
    await team.rest()
    assert "Draft v1" not in team.said(thread).text
    if platform == "discord":  # Slack shows nothing in a channel that the bot cannot post in
        assert "I couldn't post my answer" in team.chat.whispers("Ann")[0]

    (team.chat.api if platform == "slack" else team.chat).forbidden.clear()
    answer = await team.reply(thread, "Ann", "retry")
    assert answer.text.count("**Draft v1**") == 1
    assert len(answer.files) == 1
    assert len(team.calls("draft")) == 1


@real_platforms
async def test_a_refused_upload_costs_only_the_file(team):
    team.chat.refuse_uploads = True
    said = team.said(await team.drafted())
    assert said.text.count("I couldn't attach merge-daily-sleep-nightly-v1.md") == 1
    assert (said.files, said.buttons) == ({}, ["Approve", "Request changes", "Stop"])


async def test_only_the_event_that_always_fails_is_set_aside(team, monkeypatch):
    admit, tries = turn.admit, []

    async def choke(event, *arguments, **options):
        if event.text == "poison":
            tries.append(event.key)
            break_all()
        return await admit(event, *arguments, **options)

    monkeypatch.setattr(turn, "admit", choke)
    go = held(team, "intake")
    thread = await team.ask("Ann", wait=False)
    await until(lambda: team.calls("intake"))
    for text in ("add a section on flags", "poison", "add a section on logs"):
        await team.send(thread, "Bob", text)
    go.set()
    await team.rest()
    said = team.said(thread).text
    assert len(tries) == 1 + worker.TRIES  # once with the reply before it, and then alone
    assert said.count("set it aside") == 1
    assert "5. Flags" in said
    assert "6. Logs" in said


async def test_a_step_that_always_fails_does_not_block_the_thread(team, monkeypatch):
    thread = await team.ask("Ann")
    with monkeypatch.context() as patch:
        patch.setattr(sys.modules["agent.versions"], "notice", break_all)
        assert "set it aside" in (await team.reply(thread, "Ann", "approve")).text
        assert "`approve`" in (await team.reply(thread, "Ann", "help")).text
    assert "Draft v1" in (await team.reply(thread, "Ann", "retry")).text
    assert len(team.calls("draft")) == 1


@pytest.mark.on("slack")
async def test_a_repeated_turn_keeps_its_first_words(team, monkeypatch):
    thread = await team.ask("Ann", "remember never use the word leverage")
    team.chat.fail("500", on="send")
    answer = await team.reply(thread, "Ann", "forget 1")
    assert answer.text != (await team.reply(thread, "Ann", "forget 1")).text

    wordings = itertools.chain(["Short."], itertools.repeat("Long. " * 3000))

    async def reworded(*_):
        return Card(next(wordings))

    monkeypatch.setattr(running, "card_for", reworded)
    team.chat.fail("drop_after_store", on="send")
    assert team.said(await team.ask("Ann")).text == "Short."


@pytest.mark.on("slack")
async def test_stop_does_not_wait_for_a_reaction(team):
    team.writer.on("intake", Hang())
    thread = await team.ask("Ann", wait=False)
    await until(lambda: team.calls("intake"))
    team.chat.fail("hang", on="reactions.add")
    await team.send(thread, "Bob", "add a section on flags")
    await until(lambda: not team.chat.pending_faults)
    await team.send(thread, "Ann", "stop")
    await until(lambda: team.calls("intake")[0].ended, seconds=10)  # the reaction takes 15


@real_platforms
async def test_a_resumed_turn_goes_on_with_its_progress_message(team, quick_progress):
    def progress_posts():
        return [post for post in team.chat.posts(thread) if post.buttons == ["Stop"]]

    team.writer.on("intake", Hang())
    go = held(team, "intake")
    thread = await team.ask("Ann", wait=False)
    [post] = await until(lambda: team.calls("intake") and progress_posts())
    await team.start()
    edits = len(post.earlier_texts)
    await until(lambda: len(post.earlier_texts) > edits + 1)
    assert progress_posts() == [post]
    go.set()
    await team.rest()
    assert post.deleted


def test_progress_shares_a_workspaces_budget_and_gives_way(monkeypatch):
    pacer, granted = Pacer(), []
    for quarter in range(4 * 60):
        monkeypatch.setattr(time, "monotonic", lambda now=quarter / 4: now)
        granted += [thread for thread in "abcde" if pacer.grants_edit("team", thread)]
    assert "".join(granted) == "abcde" * 8  # 40 of Slack's 50 a minute
    monkeypatch.setattr(time, "monotonic", lambda: 100)
    with pacer.real_message("team"):
        assert not pacer.grants_edit("team", "a")
        assert pacer.grants_edit("another team", "f")
    assert pacer.grants_edit("team", "a")


@pytest.mark.on("discord")
async def test_a_pasted_brief_and_a_click_during_slow_work(team):
    brief = f"{REQUEST}. " + "We had a slow release in March. " * 80
    thread = await team.ask("Ann", brief)  # Discord makes a message.txt of it
    assert REQUEST in team.calls("intake")[0].user
    team.writer.on("draft", Hang())
    await team.send(thread, "Ann", "approve")
    await until(lambda: team.calls("draft"))
    [plan] = [post for post in team.chat.posts(thread) if "Plan v1" in post.text]
    answer = await team.click(thread, "Ann", "Stop", post=plan)  # raises after three seconds
    assert answer.buttons == ["Retry"]


@pytest.mark.on("slack")
@pytest.mark.parametrize(("on", "command"), [("send", "status"), ("upload", "export md")])
async def test_a_post_that_lands_after_it_was_sent_again_is_deleted(team, monkeypatch, on, command):
    monkeypatch.setattr(web, "TIMEOUT", 2)
    monkeypatch.setattr(duplicates, "PAUSES", [0.2] * 300)
    await team.start()
    thread = await team.drafted()
    team.chat.fail("late", on=on)
    for _ in range(2):  # the second answer is no double, though it reads the same
        await team.reply(thread, "Ann", command)
    posts = team.chat.posts(thread)

    team.chat.api.landing.set()
    await until(lambda: team.chat.posts(thread, deleted=True)[-1].deleted)
    assert team.chat.posts(thread) == posts
