"""A failure is named in the thread, with Retry, and costs no finished work."""

import re

import pytest

from bots.delivery import pacing
from bots.turns import progress
from tests.e2e.team import BY_SECTION, REQUEST
from tests.servers.chat import until
from tests.servers.model import KEY, CutOff, Dropped, Hang, Says, Status
from tests.servers.replies.text import prose

FAILURES = [
    ([Status(401, f"Incorrect API key provided: {KEY}")], "refused the API key"),
    ([Status(404, "The model `scripted` does not exist")], "no such model"),
    ([Status(429, "insufficient_quota")], "quota or credit is used up"),
    ([Status(429, "Over the limit of requests per day.")], "daily limit"),
    ([Status(413, "Tokens per minute: Limit 100, Requested 90000")], "waiting cannot help"),
    ([Status(429, headers={"Retry-After": "900"})], "rate-limiting"),
    ([Status(503), Dropped("Half a"), Status(500)], "down or unreachable"),
    ([Status(400, "Maximum context length exceeded")], "too much text"),
    ([Says("No.", finish="content_filter")], "declined to write"),
    ([Status(422, "No *tea* today.")], "rejected my request. (HTTP 422: “No *tea* today.”)"),
    (["", " ", "<think>Hm.</think>"], "no usable reply"),
]


async def test_each_cause_is_named_and_finished_sections_are_kept(team):
    await team.start(**BY_SECTION)
    team.writer.on("draft_section", team.writer.draft_section)
    thread = await team.ask("Ann")
    for number, (replies, cause) in enumerate(FAILURES):
        team.writer.on("draft_section", *replies)
        halted = await team.reply(thread, "Ann", "retry" if number else "approve")
        assert cause in halted.text
        assert halted.buttons == team.said(thread).buttons == ["Retry"]

    draft = await team.click(thread, "Ann", "Retry")
    opening = team.calls("draft_section")[0]
    assert opening.text in draft.article
    assert [call.user for call in team.calls("draft_section")].count(opening.user) == 1
    assert KEY not in team.said(thread).text


async def test_silence_is_named(team):
    thread = await team.ask("Ann")
    await team.start(COPYDESK_SILENCE_SECONDS="0.2")
    team.writer.always("draft", Hang())
    assert "went silent" in (await team.reply(thread, "Ann", "approve")).text


@pytest.mark.on("slack")
async def test_a_wait_for_a_rate_limit_is_shown(team, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_UPDATES", 0.05)
    monkeypatch.setattr(pacing, "SECONDS_BETWEEN_EDITS", 0.05)
    team.model.script = lambda call: Status(429, headers={"Retry-After": "60"})
    thread = await team.ask("Ann", wait=False)
    await until(lambda: re.search(r"rate limit, \d\d s more", team.said(thread).text))
    await team.reply(thread, "Ann", "stop")
    assert not team.dispatcher.services.models.waits


async def test_a_turn_has_a_time_limit(team):
    await team.start(COPYDESK_MAX_TURN_MINUTES="0.005")
    team.writer.always("intake", Hang())
    said = team.said(await team.ask("Ann"))
    assert "time limit" in said.text
    assert said.buttons == ["Retry"]


@pytest.mark.on("slack", "discord")
async def test_retry_goes_on_from_whichever_step_failed(team):
    steps = ["intake", "draft", "review"]
    for step in steps:
        team.writer.on(step, Status(401))
    thread = await team.ask("Ann", "400 words on code review, skip the plan")
    for _ in steps:
        assert team.said(thread).buttons == ["Retry"]
        assert "score" not in team.said(thread).text
        answer = await team.click(thread, "Ann", "Retry")

    assert "**Draft v1**" in answer.text
    assert [call.step for call in team.calls() if call.delivered] == steps


async def test_a_reply_that_could_not_be_understood_waits_for_retry(team):
    thread = await team.ask("Ann")
    team.writer.on("understand", Status(401))
    halted = await team.reply(thread, "Bob", "maybe we could add a section on feature flags")
    assert halted.buttons == ["Retry"]
    assert "Added: 5. Feature flags" in (await team.reply(thread, "Ann", "retry")).text


async def test_an_invalid_plan_is_never_shown(team):
    team.writer.on("intake", "Sure!", {"title": "Half a plan"}, CutOff('{"kind": "art'))
    said = team.said(await team.ask("Ann"))
    assert "no usable reply" in said.text
    assert "Plan v1" not in said.text


async def test_a_passing_fault_goes_unnoticed_and_a_cut_off_section_is_continued(team):
    start, rest = prose(100, "start"), prose(100, "rest")
    team.writer.on("draft", Status(503), CutOff(f"{start} And th"), rest)
    said = team.said(await team.ask("Ann", f"{REQUEST}, skip the plan"))
    assert start in said.article
    assert rest in said.article
    assert "And th" not in said.article
    assert "Retry" not in said.buttons
