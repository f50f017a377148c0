"""A style guide that was handed over in plain words, put before people as numbered rules."""

import time
import zlib

from agent.context import Halted
from agent.gates import Gate
from agent.llm.client import Models
from agent.llm.types import ModelError
from agent.style.guides import MAX_GUIDE_CHARS, Proposal, proposals, rules_of_guide
from bots.delivery.card import Card
from bots.messages import Markdown, paragraphs, titled
from bots.style.lessons import failure_text
from bots.threads.thread import Thread
from memory.preferences import MAX_RULES


def has_house_style(thread: Thread) -> bool:
    """In a DM, a guide is meant for its sender's own work."""
    return thread.place.audience != "direct"


async def read_guide(guide: str, models: Models, thread: Thread) -> list[str] | Markdown:
    """A guide's rules, or else why there are none."""
    if len(guide) > MAX_GUIDE_CHARS:
        return thread.words("memory.guide_too_long", limit=MAX_GUIDE_CHARS)
    try:
        return await rules_of_guide(models, guide) or thread.words("memory.learned_nothing")
    except (ModelError, Halted) as error:
        return failure_text(error, thread.words)


async def propose(guide: str, event_key: str, models: Models, thread: Thread) -> None:
    kind = "rules" if has_house_style(thread) else "own_rules"
    gate = str(Gate(0, kind, zlib.crc32(event_key.encode())))
    key, kept = f"{event_key}:proposed", proposals(thread.records)
    if (proposal := await kept.get(gate)) is None:  # a replay must show the rules that are kept
        found = await read_guide(guide, models, thread)
        if isinstance(found, Markdown):
            await thread.post(f"{key}:failed", Card(found))
            return
        await kept.put(gate, proposal := Proposal(rules=found, at=time.time(), is_answered=False))
    await thread.post(key, _card(proposal["rules"], gate, thread))


def _card(rules: list[str], gate: str, thread: Thread) -> Card:
    words = thread.words
    items = [words("memory.rule", number=number, text=rule) for number, rule in enumerate(rules, 1)]
    text = paragraphs(
        titled(words("proposed.head", count=len(rules)), items),
        words("proposed.too_many", limit=MAX_RULES) if len(rules) > MAX_RULES else "",
        words("proposed.how_shared" if has_house_style(thread) else "proposed.how_direct"),
    )
    return Card(text, buttons_for=gate)
