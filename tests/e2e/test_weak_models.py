"""What small models really do, replayed."""

import re

import pytest

from tests.servers.replies.text import prose
from tests.servers.writer import TITLE, Writer, verdict


def echo(call):
    return call.user


async def test_a_placeholder_is_no_title(team):
    team.writer.on("plan", lambda call: Writer().plan(call) | {"title": "{{ . }}"})
    assert f"**Plan v1** · {TITLE}" in team.said(await team.ask("Ann")).text


async def test_lines_of_the_plan_stay_out_of_the_article(team):
    team.writer.on("draft", f"Title: {TITLE}\n\n{prose(200, 'first')}")
    assert "Title:" not in team.said(await team.drafted()).article


async def test_an_invented_link_is_not_on_the_plan(team):
    link = "https://invented.example/study"
    fields = {
        "audience": f"readers of {link}",
        "claim": f"See {link}.",
        "needs": [f"Is {link} yours?"],
    }
    section = {"heading": "Why", "points": [f"As {link} shows"], "material": link, "length": 1}
    team.writer.on("plan", lambda call: Writer().plan(call) | fields)
    team.writer.on("outline", {"sections": [section, section | {"heading": "How"}]})
    plan = team.said(await team.ask("Ann")).text

    assert "**Why** (400): As shows" in plan
    assert "invented.example" not in plan


async def test_a_clear_request_is_planned_though_the_model_calls_it_vague(team):
    team.writer.on("intake", {"job": "vague", "language": "English", "length": 0, "reply": ""})
    request = "Introduce five bad habits in reading, in no less than 200 words."
    assert "**Plan v1**" in team.said(await team.ask("Ann", request)).text


async def test_an_invented_figure_in_an_answer_is_flagged(team):
    thread = await team.drafted(files={"notes.txt": b"Trunk-based development cut delays by 40%."})
    team.writer.on("answer", "Delays fell by 40%, and costs by 88%.")
    answer = await team.reply(thread, "Bob", "what did we gain?")
    assert answer.text.endswith("No source for: 88%")


async def test_a_copy_of_the_request_stays_out_of_the_article(team):
    request = "Describe a dish.\nPersonal experience: share your feelings.\nAbout 200 words."
    team.writer.on("draft_short", "Too short.")
    team.writer.on("refit", f"{request}\nTitle: {TITLE}\n\n{prose(200, 'dish')}")
    article = team.said(await team.drafted("Ann", request)).article
    assert article.strip() == f"# {TITLE}\n\n{prose(200, 'dish')}"


async def test_a_line_that_the_request_supplies_stays_in_the_article(team):
    line = "Doors open at nine."
    team.writer.on("draft_short", f"{prose(200, 'party')}\n\n{line}")
    thread = await team.drafted("Ann", f"200 words on our party, ending with:\n{line}")
    assert line in team.said(thread).article


async def test_later_sections_make_up_for_short_ones(team):
    team.writer.on("draft", prose(160, "first"), prose(170, "second"))
    await team.drafted()
    budgets = [int(re.findall(r"about (\d+) words", call.user)[-1]) for call in team.calls("draft")]
    assert budgets[0] == 200 < budgets[1] < budgets[2]
    assert 160 + 170 + budgets[2] + budgets[3] == pytest.approx(800, abs=20)


async def test_a_good_score_does_not_pass_a_draft_that_is_a_quarter_short(team):
    team.writer.on("draft_short", prose(150, "short"))
    team.writer.on("review", verdict(9))
    await team.drafted("Ann", "200 words on feature flags")
    assert "Bring it to about" in team.calls("revise")[0].user


async def test_sections_that_were_left_out_share_the_room_that_is_left(team):
    team.writer.on("draft_short", prose(300, "no headings"))
    await team.drafted("Ann", "400 words on feature flags")
    budgets = [int(re.findall(r"about (\d+) words", call.user)[-1]) for call in team.calls("draft")]
    assert sum(budgets) == pytest.approx(100, abs=5)
