"""Drafting side by side, long pieces, and prompts that a provider can cache."""

import asyncio
import re

import pytest

from agent.document.commission import asks_for_speed
from tests.e2e.team import REQUEST
from tests.servers.model import Status
from tests.servers.replies.text import prose, tagged
from tests.servers.writer import HEADINGS, verdict

FAST = f"{REQUEST}, fast"
LONG = "9,000 words on trunk-based development"


def heading(call):
    return tagged(call, "section").split("\n")[0]


def together(count, reply):
    """Replies that come only once this many calls are open at the same time."""
    barrier = asyncio.Barrier(count)

    async def wait(call):
        await asyncio.wait_for(barrier.wait(), 20)
        return reply(call)

    return [wait] * count


@pytest.mark.parametrize(("asked", "drafting"), [(FAST, "ordered"), (REQUEST, "parallel")])
async def test_the_body_comes_first_then_the_ends_then_the_seams(team, asked, drafting):
    await team.start(COPYDESK_DRAFTING=drafting)
    team.writer.on("draft", *together(2, team.writer.draft), *together(2, team.writer.draft))
    article = team.said(await team.drafted(text=asked)).article

    *body, one_end, other_end, seam = team.calls("draft", "seam")
    body.sort(key=lambda call: HEADINGS.index(heading(call)))
    assert [heading(call) for call in body] == HEADINGS[1:3]
    assert all(call.text in end.user for call in body for end in (one_end, other_end))
    assert body[0].text.endswith(tagged(seam, "context"))
    assert f"## {HEADINGS[2]}\n\nAnd so: {body[1].text}" in article
    assert re.findall("^## (.+)", article, re.MULTILINE) == HEADINGS


async def test_in_order_is_the_default_and_prompts_start_alike(team):
    await team.drafted(text="800 words on fast food")
    calls = team.calls("draft")
    assert [heading(call) for call in calls] == HEADINGS
    assert all(call.text in calls[-1].user for call in calls[:-1])

    assert len({call.messages[0]["content"] for call in team.calls()}) == 1
    request_to_outline = calls[0].user[: calls[0].user.index("</outline>")]
    assert all(call.user.startswith(request_to_outline) for call in team.calls("draft", "review"))
    assert calls[3].user.startswith(calls[2].user[: calls[2].user.index("\n</article>")])


async def test_retry_writes_only_the_branch_that_failed(team):
    team.writer.on("draft", Status(400))
    thread = await team.drafted(text=FAST)
    failed, kept = team.calls("draft")
    assert not team.said(thread).files

    answer = await team.reply(thread, "Ann", "retry")
    again, *ends = team.calls("draft")[2:]
    assert heading(again) == heading(failed)
    assert {heading(call) for call in ends} == {HEADINGS[0], HEADINGS[-1]}
    assert kept.text in answer.article


@pytest.mark.parametrize("patch", ["", "Too short. [TK: the date]", prose(50, "no gap")])
async def test_a_bad_seam_leaves_the_paragraph_alone(team, patch):
    team.writer.always("draft", lambda call: f"[TK: the date] {team.writer.draft(call)}")
    team.writer.always("seam", patch)
    article = team.said(await team.drafted(text=FAST)).article
    assert team.calls("seam")
    assert all(call.text in article for call in team.calls("draft"))


async def test_patches_to_different_sections_run_side_by_side(team):
    def three_issues(_):
        return verdict(6, *(call.text[:60] for call in team.calls("draft")[:3]))

    team.writer.on("review", three_issues)
    team.writer.on("revise", *together(3, lambda c: {"declined": [], "text": prose(50, c.user)}))
    article = team.said(await team.drafted()).article
    assert [prose(50, call.user) in article for call in team.calls("revise")] == [True] * 3


async def test_a_long_piece_is_realigned_and_its_prompts_stay_bounded(team):
    await team.start(COPYDESK_CONTEXT_TOKENS=8000)
    sections = [
        {"heading": f"On {x}", "points": [f"Why {x}", f"How {x}"], "material": "", "length": 100}
        for x in "ABCDEFGHIJKLMN"
    ]
    team.writer.on("outline", {"sections": sections})
    team.writer.on("realign", {"points": [1, 3, 4, 99]}, *["Not JSON"] * 3)
    article = team.said(await team.drafted(text=LONG)).article

    briefs = [tagged(call, "section") for call in team.calls("draft")]
    assert briefs[5:8] == ["On F\n- How F", "On G\n- Why G", "On H\n- Why H\n- How H"]
    assert len(team.calls("realign")) == 1 + 3
    assert len(re.findall("^## ", article, re.MULTILINE)) == 14
    drafting = team.calls("draft", "realign")
    assert (
        max(call.input_tokens for call in drafting) < 8000 < sum(c.output_tokens for c in drafting)
    )
    *_, before, last = team.calls("draft")
    assert before.text in last.user


@pytest.mark.parametrize("opening", ["1. Hook.\n2. Queue.", "> Ship it.", "```sh\ngit merge\n```"])
async def test_only_a_paragraph_is_patched_at_a_seam(team, opening):
    team.writer.always("draft", lambda call: f"{opening}\n\n{team.writer.draft(call)}")
    article = team.said(await team.drafted(text=FAST)).article
    assert not team.calls("seam")
    assert article.count(opening) == len(HEADINGS)


@pytest.mark.parametrize(
    ("asked", "is_fast"),
    [
        *((f"800 words on tea{end}", True) for end in (", fast", "\nfast", " - fast", " (fast)")),
        ("800 words on tea. Write it fast, please.", True),
        ("Fast: 800 words on tea", True),
        ("800 words on tea, fast, skip the plan", True),
        ("写800字谈谈茶，fast", True),
        ("800 words on why our builds are cheap, fast, and reliable", False),
        ("800 words on how to write fast", False),
    ],
)
def test_fast_is_an_order_only_at_either_end(asked, is_fast):
    assert asks_for_speed(asked) == is_fast
