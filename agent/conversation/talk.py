"""The conversation as prompts see it: its last exchanges whole, and a summary of the rest."""

import logging
from collections.abc import Sequence

from agent.briefing import EXCHANGES_KEPT, Briefing
from agent.context import Context
from agent.document.text import shortened
from agent.llm.types import ModelError
from agent.state import Exchange, Reply, State, Update
from agent.style.active import Style

log = logging.getLogger(__name__)

LONGEST_KEPT = 1500  # characters of one message, answer or summary
MOST_SUMMARISED = 30  # exchanges in one call


def exchange(reply: Reply) -> Exchange:
    return Exchange(by=reply["by"]["name"], said=shortened(reply["text"], LONGEST_KEPT), answer="")


def answered(talk: Sequence[Exchange], question: Reply, answer: str) -> list[Exchange]:
    open_one = exchange(question)
    return [one | {"answer": answer[:LONGEST_KEPT]} if one == open_one else one for one in talk]


async def folded(talk: list[Exchange], state: State, context: Context) -> Update:
    """The state's `talk` and `summary`, once the older exchanges have moved into the summary."""
    older, recent = talk[:-EXCHANGES_KEPT], talk[-EXCHANGES_KEPT:]
    if not older:
        return {"talk": talk}
    prompt = Briefing(state, context, Style()).prompt(
        "summarize", temperature=0.2, max_tokens=500, fast=True, talk=older[-MOST_SUMMARISED:]
    )
    try:
        summary = await context.models.write(prompt)
    except ModelError as error:
        log.warning("The talk stays unsummarised for now: %s", error.cause)
        return {"talk": talk}
    return {"talk": recent, "summary": shortened(summary, LONGEST_KEPT)}
