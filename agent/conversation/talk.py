"""The conversation as prompts see it: its last exchanges whole, and a summary of the rest."""

import logging
from collections.abc import Iterable, Sequence

from agent.briefing import EXCHANGES_SHOWN, Briefing
from agent.context import Context
from agent.document.text import shortened
from agent.llm.types import ModelError
from agent.state import Exchange, Notice, Reply, State, Update
from agent.style.active import Style

log = logging.getLogger(__name__)

LONGEST_KEPT = 1500  # characters of one message or summary
LONGEST_ANSWER = 4000
EXCHANGES_KEPT = 5  # whole, after a summary
MOST_SUMMARISED = 30  # exchanges in one call

# What a model is told of the cards, which it never sees.
_OUTCOMES = {
    "plan": "posted a plan",
    "version": "posted draft v{number}",
    "final": "posted the final",
    "unchanged": "changed nothing",
    "not_done": "declined a part",
    "conflict": "asked them to settle a conflict: {question}",
    "unclear": "asked: {question}",
    "confirm": "asked for a click on Approve",
    "offer": "offered to reopen the piece",
    "suggestions": "posted proofreading suggestions",
    "branch": "began that in another thread",
    "command": "ran `{typed}`",
}


def exchanges(replies: Iterable[Reply]) -> list[Exchange]:
    """But for rules that the memory holds, and parts of a message that is there already."""
    return [_exchange(one) for one in replies if not (one["is_in_style"] or one.get("read_as"))]


def _exchange(reply: Reply) -> Exchange:
    said = shortened(reply["text"], LONGEST_KEPT)
    return Exchange(by=reply["by"]["name"], said=said, answer="", key=reply["key"])


def answered(
    talk: Sequence[Exchange], question: Reply, answer: str, files: list[str]
) -> list[Exchange]:
    """`files` are the uploads that it was about, which a follow-up will need again."""
    if all(one.get("key") != question["key"] for one in talk):
        talk = [*talk, _exchange(question)]
    return [
        _adding(answer[:LONGEST_ANSWER], one) | {"files": files}
        if one.get("key") == question["key"]
        else one
        for one in talk
    ]


def with_outcome(talk: Sequence[Exchange], notices: Sequence[Notice]) -> list[Exchange]:
    """Note on the last exchange what the bot did about it."""
    done = [
        _OUTCOMES[one["kind"]].format_map(one["values"])
        for one in notices
        if one["kind"] in _OUTCOMES
    ]
    if not talk or not done:
        return list(talk)
    return [*talk[:-1], _adding(f"({'; '.join(done)})", talk[-1])]


def _adding(answer: str, exchange: Exchange) -> Exchange:
    return exchange | {"answer": f"{exchange['answer']}\n{answer}".strip()}


async def folded(talk: list[Exchange], state: State, context: Context) -> Update:
    """The state's `talk` and `summary`. Older exchanges are summarised several at a time."""
    if len(talk) <= EXCHANGES_SHOWN:
        return {"talk": talk}
    older, recent = talk[:-EXCHANGES_KEPT], talk[-EXCHANGES_KEPT:]
    prompt = Briefing(state, context, Style()).prompt(
        "summarize", temperature=0.2, max_tokens=500, fast=True, talk=older[-MOST_SUMMARISED:]
    )
    try:
        summary = await context.models.write(prompt)
    except ModelError as error:
        log.warning("The talk stays unsummarised for now: %s", error.cause)
        return {"talk": talk}
    return {"talk": recent, "summary": shortened(summary, LONGEST_KEPT)}
