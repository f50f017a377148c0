"""Models that think before they answer."""

from dataclasses import replace

import pytest

from agent.llm.caps import FIRST_THINKING_TOKENS
from agent.llm.types import ModelError
from tests.agent.llm.samples import PROMPT, REVIEW, Review, Tally
from tests.servers.model import CutOff, Says, Status

ROUTING = replace(PROMPT, fast=True)


def caps(server):
    return [call.cap for call in server.calls]


@pytest.mark.parametrize(
    "reply",
    [
        CutOff(),
        CutOff("<think>Tea. Hm. " * 9),
        CutOff("<thought>Tea. Hm."),
        CutOff("Tea. Hm.", delta="reasoning_content"),
        Status(400, "Could not finish: max_tokens or model output limit was reached."),
    ],
)
async def test_a_model_that_reasons_gets_room_for_it_from_then_on(connect, server, reply):
    models = connect(reply, "Tea.")
    assert await models.write(PROMPT) == "Tea."
    await models.metered(Tally()).write(PROMPT)
    await models.write(ROUTING)
    assert caps(server) == [20, 20 + FIRST_THINKING_TOKENS, 20 + FIRST_THINKING_TOKENS, 20]


async def test_ten_thousand_tokens_of_thought_waste_one_call_even_beside_a_full_prompt(
    connect, server
):
    models = connect(Says("Tea.", thinks=10_000), context_is_a_guess=True)
    assert await models.write(PROMPT) == "Tea."
    assert await models.write(replace(PROMPT, user="tea " * 22_000, max_tokens=9000)) == "Tea."
    assert len(server.calls) == 3


async def test_a_context_that_was_set_holds_and_keeps_room_for_thought(connect, server):
    models = connect(Says("Tea.", thinks=3000), context_tokens=12_000)
    await models.write(PROMPT)
    assert max(caps(server)) < 12_000
    assert models.context_tokens == 8000


async def test_a_little_thought_is_noticed_before_it_wastes_a_call(connect, server):
    models = connect(Says("Tea.", thinks=15), Says("Tea.", thinks=5000))
    assert [await models.write(PROMPT) for _ in range(2)] == ["Tea."] * 2
    assert len(server.calls) == 2


async def test_thought_without_end_is_named(connect, server):
    with pytest.raises(ModelError, match=r"reasoning: it was still thinking after 65,556"):
        await connect(Says(thinks=10**6), context_tokens=200_000).write(PROMPT)
    assert len(server.calls) == 4


async def test_thoughts_with_no_opening_tag_are_not_continued_as_the_article(connect, server):
    thoughts = "The user wants tea. Let me see. What do I know of tea? It is a drink. So"
    models = connect(CutOff(thoughts), "Hm.\n</think>\n{}", REVIEW, CutOff(thoughts), "Tea.")
    await models.fill(PROMPT, Review)
    assert await models.write(PROMPT) == "Tea."


async def test_each_kind_of_call_has_its_own_effort(connect, server):
    models = connect(effort="high", fast_effort="low")
    await models.write(PROMPT)
    await models.write(ROUTING)
    assert [call.body["reasoning_effort"] for call in server.calls] == ["high", "low"]


@pytest.mark.parametrize(
    "complaint", ["Unrecognized argument: reasoning_effort", "It does not support thinking", "No."]
)
async def test_an_effort_that_is_refused_is_dropped(connect, server, complaint):
    server.script = lambda call: Status(400, complaint) if "reasoning_effort" in call.body else "A."
    models = connect(fast_effort="low")
    assert [await models.write(ROUTING) for _ in range(2)] == ["A."] * 2
    assert len(server.calls) == 3
    assert models.learnt(ROUTING) == ["refuses the reasoning effort"]
