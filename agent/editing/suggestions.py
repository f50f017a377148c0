"""A proofreader's open suggestions, and their places in a text that may have changed since."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from rapidfuzz.distance import Postfix, Prefix

from agent.document.structure import Block
from agent.gates import Gate
from agent.state import Notice, State, Suggestion, notice

SUGGESTIONS = "suggestions"  # the stage in the gate of their buttons
CONTEXT = 40  # characters that are kept on each side
LEAST_MATCH = 12  # of those, that must still stand beside the words


Fate = Literal["accepted", "rejected", "outdated", "unknown"]


@dataclass
class Suggestions:
    """Those that are open, and what has become of the others in this turn."""

    open: list[Suggestion] = field(default_factory=list)
    fates: dict[Fate, list[int]] = field(default_factory=lambda: defaultdict(list))

    def take(self, numbers: Sequence[int] | None) -> list[Suggestion]:
        """Close these, or with None all."""
        taken = [one for one in self.open if numbers is None or one["number"] in numbers]
        self.open = [one for one in self.open if one not in taken]
        self.fates["unknown"] += sorted(set(numbers or ()) - {one["number"] for one in taken})
        return taken

    def report(self) -> list[Notice]:
        """What the diff will not show."""
        fates = {fate: numbers for fate, numbers in self.fates.items() if numbers}
        listed: dict[str, list[int]] = {k: v for k, v in fates.items() if k != "accepted"}
        if fates and self.open:
            listed["open"] = [one["number"] for one in self.open]
        return [notice("suggestions_settled", fates=listed)] if listed else []


def latest_gate(state: State) -> Gate:
    """What the buttons of the latest proofreading are bound to."""
    return Gate(state["article"], SUGGESTIONS, state["proofreadings"])


def surroundings(text: str, start: int, end: int) -> tuple[str, str]:
    """The whole words on each side of a span, within its line."""
    before, after = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
    if len(before) > CONTEXT:
        before = re.sub(r"^\S* ", "", before[-CONTEXT:])
    if len(after) > CONTEXT:
        after = re.sub(r" \S*$", "", after[:CONTEXT])
    return before, after


def applied(suggestion: Suggestion, among: Sequence[Block]) -> tuple[Block, str] | None:
    """The block that it is about and that block's new text, or None if the words are gone."""
    old, new = suggestion["old"], suggestion["new"]
    before, after = suggestion["before"], suggestion["after"]

    def likeness(place: tuple[Block, int]) -> tuple[int, bool]:
        block, start = place
        left, right = surroundings(block.text, start, start + len(old))
        shared = Postfix.similarity(left, before) + Prefix.similarity(right, after)
        is_same = (left, right) == (before, after)
        return 3 * CONTEXT if is_same else shared, block.section == suggestion["section"]

    best = max(_occurrences(old, among), key=likeness, default=None)
    if best is None or likeness(best)[0] < LEAST_MATCH:
        return None
    block, start = best
    # Where the new words hold the old, as "runs" does "run", somebody may have made the change.
    if old in new and block.text.startswith(new, max(start - new.index(old), 0)):
        return None
    return block, block.text[:start] + new + block.text[start + len(old) :]


def _occurrences(words: str, among: Sequence[Block]) -> Iterator[tuple[Block, int]]:
    for block in among:
        yield from ((block, found.start()) for found in re.finditer(re.escape(words), block.text))
