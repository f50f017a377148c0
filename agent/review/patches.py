"""A reviser's patches, made as people's edits are. Whatever none names stays byte for byte."""

from collections.abc import Sequence
from typing import Literal

import regex
from pydantic import BaseModel, Field

from agent.document.structure import blocks
from agent.document.text import find_quote
from agent.editing.kinds import KINDS, new_edit
from agent.editing.working_copy import WorkingCopy, targets_in
from agent.state import Edit
from memory.articles import Article

_EDGES = regex.compile(r"(\W*).*?(\W*)", regex.DOTALL)


class Patch(BaseModel):
    action: Literal["replace", "insert", "delete", "move"] = "replace"
    at: str = Field(description="a label")
    old: str = ""
    new: str = ""


def patched(article: Article, patches: Sequence[Patch]) -> Article:
    """Labels are those of the article as it was. A patch that points at nothing is skipped."""
    copy = WorkingCopy(article)
    for patch in patches:
        if edit := _as_edit(patch, article):
            KINDS[edit["action"]].apply(edit, copy)
    return copy.article()


def _as_edit(patch: Patch, article: Article) -> Edit | None:
    at, labels = patch.at.strip("[] "), targets_in(article)
    match patch.action:
        case "replace" | "delete" if patch.old:
            return _within_a_block(at, patch.old, patch.new * (patch.action == "replace"), article)
        case "replace" | "insert" if at in labels and patch.new.strip():
            action = "revise" if patch.action == "replace" else "insert"
            return new_edit(action, at, new=patch.new.strip())
        case "delete" if at in labels:
            return new_edit("remove", at)
        case "move" if {at, after := patch.new.strip("[] ")} <= labels:
            return new_edit("move", at, after)
    return None


def _within_a_block(at: str, old: str, new: str, article: Article) -> Edit | None:
    """A model may get the label wrong. Its words then count, if only one block has them."""
    holders = [block for block in blocks(article) if old in block.text] or [
        block for block in blocks(article) if find_quote(old, block.text)
    ]
    holders = [block for block in holders if block.label == at] or holders
    if len(holders) != 1:
        return None
    text = holders[0].text
    if old not in text and (edges := _EDGES.fullmatch(old)):
        # Copied with other quotation marks or emphasis. What is found begins and ends at a word.
        old, new = find_quote(old, text), new.removeprefix(edges[1]).removesuffix(edges[2])
    if not new:  # a cut takes one space along
        old = next(one for one in (f"{old} ", f" {old}", old) if one in text)
    return new_edit("revise", holders[0].label, old=old, new=new)
