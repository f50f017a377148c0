"""A reviser's patches, made as people's edits are. Whatever none names stays byte for byte."""

from collections.abc import Sequence
from typing import Literal

import regex
from pydantic import BaseModel, Field

from agent.document.structure import Block, blocks, heading_words
from agent.document.text import find_quote, whole_words
from agent.editing.kinds import KINDS, new_edit
from agent.editing.working_copy import EVERYTHING, WorkingCopy, section_of, targets_in
from agent.state import Edit
from memory.articles import Article

_EDGES = regex.compile(r"(\W*).*?(\W*)", regex.DOTALL)
# As the reviser is shown it above each block: "[2.3] (50)".
_LABEL = regex.compile(r"^\[(?:title|\d+\.(?:\d+|heading))\](?: \(\d+\))?\s+", regex.MULTILINE)


class Patch(BaseModel):
    action: Literal["replace", "insert", "delete", "move"] = "replace"
    at: str = Field(description="a label")
    old: str = ""
    new: str = ""


def patched(article: Article, patches: Sequence[Patch]) -> Article:
    """Labels are those of the article as it was. A patch that points at nothing is skipped."""
    copy = WorkingCopy(article)
    for patch in patches:
        if patch.old.strip() and patch.action in ("replace", "delete"):
            _change_words(patch, copy)
        elif edit := _as_edit(patch, article):
            KINDS[edit["action"]].apply(edit, copy)
    return copy.article()


def _as_edit(patch: Patch, article: Article) -> Edit | None:
    at, labels = _target(patch.at), targets_in(article)
    new = _LABEL.sub("", patch.new).strip()
    match patch.action:
        case "replace" | "insert" if at in labels and new:
            action = "revise" if patch.action == "replace" else "insert"
            return new_edit(action, at, new=_without_own_heading(new, at, article))
        case "delete" if at in labels:
            return new_edit("remove", at)
        case "move" if {at, after := _target(patch.new)} <= labels:
            return new_edit("move", at, after)
    return None


def _target(label: str) -> str:
    return label.partition("(")[0].strip("[] ")


def _without_own_heading(new: str, at: str, article: Article) -> str:
    """New words for a paragraph may come under the heading that already stands above it."""
    above = f"{section_of(at)}.heading"
    if at in (above, section_of(at)):
        return new
    heading = next((block.text for block in blocks(article) if block.label == above), "")
    return new.removeprefix(f"{heading}\n").strip()


def _holder(at: str, old: str, copy: WorkingCopy) -> Block | None:
    """A model may get the label wrong. Its words then count, if only one block has them."""
    every = copy.named([EVERYTHING], headings=True)
    for some in ([one for one in every if at in (one.label, section_of(one.label))], every):
        exact = [block for block in some if old in block.text]
        if holders := exact or [block for block in some if find_quote(old, block.text)]:
            return holders[0] if len(holders) == 1 else None
    return None


def _change_words(patch: Patch, copy: WorkingCopy) -> None:
    old = _LABEL.sub("", patch.old)
    new = _LABEL.sub("", patch.new) if patch.action == "replace" else ""
    if not old or not (block := _holder(_target(patch.at), old, copy)):
        return
    text = block.text
    if block.level and heading_words(old) and heading_words(new):  # its marks stay as they are
        old, new = heading_words(old), heading_words(new)
    if old not in text and (edges := _EDGES.fullmatch(old)):
        # Copied with other quotation marks or emphasis. What is found begins and ends at a word.
        old, new = find_quote(old, text), new.removeprefix(edges[1]).removesuffix(edges[2])
    whole = regex.search(whole_words(regex.escape(old)), text)  # "5 mg" is not part of "25 mg"
    start = whole.start() if whole else text.index(old)
    before, after = text[:start], text[start + len(old) :]
    if not new and after.startswith(" ") and not before[-1:].strip():  # a cut takes a space along
        after = after[1:]
    elif not new and not after[:1].isalnum():
        before = before.removesuffix(" ")
    copy.write(block, f"{before}{new}{after}".rstrip())
