from types import SimpleNamespace

import pytest

from agent.llm.calls import Calls
from agent.llm.types import Piece, Request


async def shown(calls, texts, step="draft", schema=None, background=False):
    """What is on show after each piece."""
    request, pieces, views = Request(step, "m", [], 0, 99, schema), [], []
    async with calls.following(request, SimpleNamespace(background=background), pieces):
        for text in texts:
            pieces.append(Piece(text))
            views.append(calls.draft_so_far())
    assert not calls.draft_so_far()
    return views


async def test_words_show_as_they_come_and_thoughts_do_not():
    texts = ["\n<th", "ink>Hm", ".</think>\n", "Tea", " is"]
    assert await shown(Calls(), texts) == ["", "", "", "Tea", "Tea is"]


async def test_a_model_that_starts_in_thought_is_known_from_its_plan():
    calls, texts = Calls(), ["Hm.", "\n</think>\n", "Tea"]
    await shown(calls, texts, step="plan")
    assert await shown(calls, texts) == ["", "", "Tea"]


@pytest.mark.parametrize(
    "call", [{"step": "summarize"}, {"schema": {"type": "object"}}, {"background": True}]
)
async def test_only_a_draft_that_is_waited_for_shows(call):
    assert await shown(Calls(), ["Tea"], **call) == [""]
