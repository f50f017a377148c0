"""What a person must still fill in."""

from agent.document.structure import text_of
from agent.document.text import gaps
from memory.articles import Draft, Review


def open_gaps(draft: Draft, review: Review | None) -> list[str]:
    """Code finds each `[TK: …]`. Only a reader can tell a slot from a stage direction."""
    text = text_of(draft["sections"])
    named = review.get("slots", []) if review else []
    slots = (slot for slot in named if slot in text and not gaps(slot))
    return list(filter(None, dict.fromkeys([*gaps(text), *(one.strip("[]【】") for one in slots)])))
