"""A set, such as a post and three tweets: each item under its label, in a block to be copied."""

import re

from agent.document.citations import without_marks
from agent.document.lengths import body_blocks
from agent.document.structure import heading_of
from agent.state import State
from bots.delivery.card import NOTHING
from bots.messages import Markdown, as_markdown, paragraphs
from memory.articles import Version


def is_set(state: State) -> bool:
    return bool(state["plan"] and state["plan"].get("is_set"))


def items_text(version: Version, state: State, *, changed_since: Version | None = None) -> Markdown:
    """Nothing, for a piece that is no set. Citations stay in the file, as nobody pastes them."""
    if not is_set(state):
        return NOTHING
    known = _items(changed_since, state) if changed_since else []
    shown = (item for item in _items(version, state) if item not in known)
    return paragraphs(*(part for label, text in shown for part in (bold(label), fenced(text))))


def _items(version: Version, state: State) -> list[tuple[str, str]]:
    article = version["draft"]["sections"]

    def body(name: str) -> str:
        some = body_blocks(article, name, has_note=state["brief"]["is_sample"])
        return without_marks("".join(block.text + block.gap for block in some)).strip()

    items = ((heading_of(one), body(one["id"])) for one in article)
    return [(label, text) for label, text in items if text]


def bold(label: str) -> Markdown:
    return Markdown(f"**{as_markdown(label)}**") if label else NOTHING


def fenced(text: str) -> Markdown:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return Markdown(f"{fence}\n{text}\n{fence}")
