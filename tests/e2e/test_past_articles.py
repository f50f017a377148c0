"""A channel's signed-off pieces are material there, and nowhere else."""

import time
from types import SimpleNamespace

import pytest

from agent.past import archive
from bots.events import Place
from bots.terminal.events import terminal_event
from bots.turns import maintenance
from memory.publications import BY_HAND, Publication, publications
from memory.threads import ThreadRecords
from tests.servers.replies.conversation import routed
from tests.servers.replies.past import choosing, offered

pytestmark = pytest.mark.on("slack", "discord")

PRICING, FACT = "Why Seats Cost More", "A seat now costs 47 euros."
ADDRESS = "http://127.0.0.1:9/2026/03/seats"
QUESTION = "what have we written about pricing?"


async def sign_off(team, title=PRICING, text=FACT, *, start=None, **where):
    team.writer.on("intake", reading(team, title=title))
    team.writer.drafts(text)
    thread = await (start or team.ask)("Ann", "80 words, and skip the plan", **where)
    assert "Final" in (await team.reply(thread, "Ann", "approve")).text
    team.model.calls.clear()
    return thread


def reading(team, title=None, **fields):
    def intake(call):
        planning = team.writer.plan(call)
        planning["plan"]["title"] = title or "The Next Piece"
        return {"job": "write", **planning, **fields}

    return intake


async def found_by(team, start, person="Bob", **where):
    """The titles that the model is offered, when somebody asks what has been written."""
    team.model.calls.clear()
    team.writer.on("intake", {"job": "small", "recalls": True, "search": "seats"})
    await start(person, QUESTION, **where)
    titles = [title for call in team.calls("recall") for title in offered(call)]
    assert PRICING in titles or not steps_that_saw(team, FACT)
    return titles


def steps_that_saw(team, text):
    return {call.step for call in team.calls() if text in call.user}


async def only_place(team):
    [row] = await team.dispatcher.services.storage.inbox.threads()
    return Place.model_validate_json(row.place)


async def test_a_follow_up_builds_on_the_piece_and_links_to_its_address(team):
    await sign_off(team)
    records = ThreadRecords(team.dispatcher.services.storage.store, (await only_place(team)).id)
    live = Publication(version=1, address=ADDRESS, live_from=0, remote={})
    await publications(records, 1).put(BY_HAND, live)

    team.writer.on("intake", reading(team, recalls=True))
    team.writer.on("recall", choosing(meant=PRICING))
    thread = await team.ask("Bob", "80 words to follow up on our article about seats")
    assert f"Builds on: “{PRICING}”" in team.said(thread).text
    assert ADDRESS in team.said(thread).text

    team.writer.drafts(
        f"We [raised prices]({ADDRESS}) [S1-1]. See [this](http://127.0.0.1:9/invented)."
    )
    article = (await team.reply(thread, "Bob", "approve")).article
    assert {"plan", "draft"} <= steps_that_saw(team, FACT)
    assert "draft" in steps_that_saw(team, ADDRESS)
    assert f"[raised prices]({ADDRESS})" in article
    assert "invented" not in article
    assert not steps_that_saw(team, "The cited passage does not have")


@pytest.mark.slow
async def test_a_question_is_answered_from_the_pieces_and_lists_them(team):
    await sign_off(team)
    team.writer.on("intake", {"job": "small", "recalls": True})
    team.writer.on("recall", choosing(meant=PRICING))
    thread = await team.ask("Bob", QUESTION)
    assert f"“{PRICING}” · 20" in team.said(thread).text
    assert steps_that_saw(team, FACT) == {"recall", "answer"}


@pytest.mark.slow
async def test_a_format_is_lent_without_its_facts(team):
    await sign_off(team)
    team.writer.on("intake", reading(team, recalls=True))
    team.writer.on("recall", choosing(format_of=PRICING))
    thread = await team.ask("Bob", "80 words on storage, in the same format as last month's")
    assert f"In the format of: “{PRICING}”" in team.said(thread).text

    team.writer.drafts("Storage now costs 47 euros.")
    article = (await team.reply(thread, "Bob", "approve")).article
    assert f"<format>\n# {PRICING}" in team.calls("draft")[0].user
    assert "Only the earlier piece has 47" in team.calls("revise")[0].user
    assert "47" not in article


async def test_the_plan_warns_of_a_covered_subject_and_no_text_reaches_the_draft(team):
    await sign_off(team)
    team.writer.on("recall", lambda call: choosing(same_subject=PRICING)(call) | {"meant": [1]})
    thread = await team.drafted("Bob", "80 words on our new prices")
    assert PRICING in team.said(thread).text.partition("covered the subject before")[2]
    assert steps_that_saw(team, FACT) == steps_that_saw(team, PRICING) == {"recall"}


async def test_a_piece_is_unknown_in_other_channels_and_outside_its_dm(team):
    await sign_off(team, channel="private-plans")
    await sign_off(team, "My Own Notes", "Mine.", start=team.dm)
    assert await found_by(team, team.ask, "Ann") == []
    assert await found_by(team, team.dm, "Bob") == []
    assert await found_by(team, team.ask, channel="private-plans") == [PRICING]


async def test_forget_me_ends_the_use_of_one_s_dm_pieces_but_not_of_the_team_s(team):
    await sign_off(team, "The Team's Piece", "Ours.")
    await sign_off(team, start=team.dm)
    if team.chat.env.get("DISCORD_TOKEN"):  # a DM there is one thread
        await team.dm("Ann", "new")
    assert await found_by(team, team.dm, "Ann") == [PRICING]
    await team.dm("Ann", "forget me")
    assert await found_by(team, team.dm, "Ann") == []
    assert await found_by(team, team.ask, "Ann") == ["The Team's Piece"]


@pytest.mark.slow
async def test_retention_takes_a_piece_with_its_thread(team, monkeypatch):
    await sign_off(team)
    storage = team.dispatcher.services.storage
    assert await found_by(team, team.ask) == [PRICING]
    with monkeypatch.context() as later:
        later.setattr(maintenance, "time", SimpleNamespace(time=lambda: time.time() + 31 * 86_400))
        await maintenance.delete_expired(storage, 30)
    assert PRICING not in str([item.value for item in await storage.store.asearch((), limit=999)])
    assert await found_by(team, team.ask) == []


@pytest.mark.on("discord")
async def test_a_private_thread_s_piece_stays_in_that_thread(team):
    def privately(person, text):
        return team._act(team.chat.private_thread(person, text), wait=True)

    await sign_off(team, start=privately)
    assert await found_by(team, team.ask, "Ann") == []


@pytest.mark.on("terminal")
async def test_a_channel_of_the_same_id_in_another_workspace_has_no_pieces(team):
    await sign_off(team)
    abroad = (await only_place(team)).model_copy(update={"workspace": "other", "thread": "t"})
    team.writer.on("intake", {"job": "small", "recalls": True})
    await team.dispatcher.receive(terminal_event(abroad, "Ann", QUESTION))
    await team.dispatcher.settled(abroad)
    assert [call.step for call in team.calls()] == ["intake", "answer"]


@pytest.mark.on("terminal")
async def test_without_signed_off_pieces_no_call_or_prompt_speaks_of_them(team):
    await team.drafted(text="80 words on seats")
    thread = await team.drafted(text="80 words on seats again")
    await team.reply(thread, "Ann", "why this title?")
    assert not team.calls("recall")
    assert not [call.step for call in team.calls() if "recalls" in str(call.body)]


@pytest.mark.on("terminal")
async def test_the_model_s_words_find_an_old_piece_that_the_request_s_own_do_not(team, monkeypatch):
    monkeypatch.setattr(archive, "LATEST", 0)
    await sign_off(team)
    await team.ask("Bob", "80 words on pricing")
    assert not team.calls("recall")
    team.writer.on("intake", reading(team, search="cost fee euros"))
    await team.ask("Bob", "80 words on pricing")
    assert steps_that_saw(team, FACT) == {"recall"}


@pytest.mark.slow
async def test_a_reply_brings_a_piece_in_or_is_told_that_there_is_none(team):
    await sign_off(team)
    thread = await team.drafted("Bob", "80 words on storage")
    team.writer.always("understand", routed("change", recalls=True))
    team.writer.on("recall", {"is_missing": True, "meant": [9]}, choosing(meant=PRICING))
    assert "can't find the earlier piece" in (await team.reply(thread, "Bob", "use our FAQ")).text
    assert steps_that_saw(team, FACT) == {"recall"}
    await team.reply(thread, "Bob", "work in our last article")
    assert "scope" in steps_that_saw(team, FACT)


@pytest.mark.slow
async def test_a_reopened_piece_counts_as_it_was_last_signed_off(team):
    thread = await sign_off(team)
    await team.reply(thread, "Ann", 'replace "47 euros" with "52 euros"', mention=True)
    await found_by(team, team.ask)
    assert steps_that_saw(team, FACT) == {"recall"}
    await team.reply(thread, "Ann", "approve")
    team.model.calls.clear()
    await team.ask("Bob", "80 words on seats")
    assert (steps_that_saw(team, "52 euros"), steps_that_saw(team, FACT)) == ({"recall"}, set())
