"""An article while edits are made to it. Whatever none of them touches stays byte for byte.

An edit points at targets: "all", a section's number, or a block's label. These keep the meaning
that they had in the original, wherever earlier edits have moved things.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from agent.document.front_matter import FRONT_MATTER
from agent.document.images import placed_in
from agent.document.structure import (
    Block,
    Kind,
    blocks,
    heading_of,
    is_main_heading,
    text_of,
    title_of,
    unused_id,
    with_title,
)
from agent.editing.suggestions import Suggestions
from agent.state import Edit, Suggestion
from memory.articles import Article, Section

EVERYTHING, FRONT = "all", "0"
PARAGRAPH_BREAK = "\n\n"


def targets_in(article: Article) -> set[str]:
    """Everything that an edit can point at."""
    numbers = map(str, range(len(article)))
    return {EVERYTHING, "title", *numbers, *(block.label for block in blocks(article))}


def section_of(target: str) -> str:
    return FRONT if target == "title" else target.partition(".")[0]


class WorkingCopy:
    def __init__(
        self,
        article: Article,
        *,
        used_ids: Iterable[str] = (),
        suggestions: Iterable[Suggestion] = (),
        images: Iterable[str] = (),
    ) -> None:
        self._ids = {str(number): section["id"] for number, section in enumerate(article)}
        self._used_ids = {*used_ids, *self._ids.values()}
        self._blocks = {block.label: block for block in blocks(article)}
        self._neighbours = set(pairwise(self._blocks))
        # A title that is in the front matter, or missing, is edited as a block all the same.
        self._stand_in, self._has_title = "", bool(heading_of(article[0]))
        if "title" not in self._blocks:
            self._stand_in = title_of(article) or "?"
            self._blocks = {
                "title": Block("", "title", "heading", self._stand_in, "")
            } | self._blocks
        self._removed: set[str] = set()
        # The sections in their present order, each with the labels of its blocks.
        self.sections = {
            number: [label for label in self._blocks if section_of(label) == number]
            for number in self._ids
        }
        # The blocks that the writer is to write, and the edits that ask for each.
        self.to_write: dict[str, list[Edit]] = {}
        self.images = {*images, *(one.name for one in placed_in(text_of(article)))}  # by name
        self.to_proofread: list[Edit] = []
        self.suggestions = Suggestions(list(suggestions))
        headings = (one for one in self._blocks.values() if one.label.endswith(".heading"))
        self.heading_level = next((one.level for one in headings), 0)

    def blocks_of(self, number: str) -> list[Block]:
        return [self._blocks[one] for one in self.sections[number] if one not in self._removed]

    def named(self, targets: Sequence[str], *, headings: bool = False) -> list[Block]:
        """The blocks that targets name. A section's name covers its heading only if `headings`."""

        def is_within(block: Block, number: str) -> bool:
            in_section = number in targets and number == section_of(block.label)  # and not moved
            exists = self._has_title or block.label != "title"
            is_wanted = headings or not is_main_heading(block)
            return (in_section or EVERYTHING in targets) and exists and is_wanted

        every = ((block, number) for number in self.sections for block in self.blocks_of(number))
        return [one for one, number in every if one.label in targets or is_within(one, number)]

    def prose(self, targets: Sequence[str], *, headings: bool = False) -> list[Block]:
        """As `named`, but code and its like count only where their own label is a target."""
        named = self.named(targets, headings=headings)
        return [block for block in named if block.kind != "code" or block.label in targets]

    def write(self, block: Block, text: str) -> None:
        """Give a block new text. An empty text removes it."""
        if text.strip():
            self._blocks[block.label] = replace(block, text=text)
        elif text != block.text:
            self._removed.add(block.label)

    def overwrite(self, some: Sequence[Block], text: str) -> None:
        """One text takes the place of neighbouring blocks."""
        first, *rest = some
        self.write(replace(first, gap=some[-1].gap), text)
        self.remove(rest)

    def remove(self, some: Iterable[Block]) -> None:
        self._removed |= {block.label for block in some}

    def add(self, text: str, *, after: str, kind: Kind = "prose") -> Block:
        label = f"+.{len(self._blocks)}"
        self._blocks[label] = Block("", label, kind, text, "\n")
        self.place([label], after=after)
        return self._blocks[label]

    def place(self, labels: Sequence[str], *, after: str) -> None:
        """Put blocks after a block, or at the end of a section."""
        for some in self.sections.values():
            some[:] = [label for label in some if label not in labels]
        section = self.sections[self.holder(after)]
        position = section.index(after) + 1 if after in section else len(section)
        while position < len(section) and self._stays_first(section[position]):
            position += 1
        section[position:position] = labels

    def _stays_first(self, label: str) -> bool:
        """What was added at a place before, and front matter, which holds the title."""
        return label.startswith("+") or bool(FRONT_MATTER.match(self._blocks[label].text))

    def add_section(self, *, after: str) -> str:
        number, order = f"+{len(self.sections)}", list(self.sections)
        position = order.index(self.holder(after)) + 1
        while position < len(order) and order[position].startswith("+"):
            position += 1
        self.sections[number] = []
        self.reorder([*order[:position], number, *order[position:]])
        return number

    def reorder(self, numbers: Iterable[str]) -> None:
        self.sections = {number: self.sections[number] for number in numbers}

    def holder(self, target: str) -> str:
        """The section that a target is, or is in at present."""
        if target == EVERYTHING:
            return next(reversed(self.sections))
        holders = (number for number, labels in self.sections.items() if target in labels)
        return next(holders, section_of(target))

    def article(self) -> Article:
        if not self._stand_in:
            return self._assembled(without="")
        article, title = self._assembled(without="title"), self._blocks["title"].text
        return article if title == self._stand_in else with_title(article, title)

    def _assembled(self, *, without: str) -> Article:
        """A section that has lost its heading joins the one before, and a new heading opens one."""
        present = [(n, b) for n in self.sections for b in self.blocks_of(n) if b.label != without]
        result = [Section(id=self._ids[FRONT], text="")]
        used, last = set(self._used_ids), FRONT
        for (number, block), following in zip_longest(present, [b for _, b in present[1:]]):
            for part in self._parts(block, following):
                is_heading = 0 < part.level <= (self.heading_level or 2) and block.label != "title"
                needs_heading = f"{number}.heading" in self._blocks
                is_first = number != last and (is_heading or not needs_heading)
                if is_first or is_heading:
                    name = (is_first and self._ids.get(number)) or unused_id(used)
                    used.add(name)
                    result.append(Section(id=name, text=""))
                result[-1]["text"] += part.text + part.gap
                last = number
        return result

    def _parts(self, block: Block, following: Block | None) -> list[Block]:
        """A block's text may have become several, and its neighbour another."""
        is_tight = following and (block.label, following.label) not in self._neighbours
        gap = PARAGRAPH_BREAK if is_tight and block.gap.count("\n") < 2 else block.gap
        if block.kind == "code" or "#" not in block.text:
            return [replace(block, gap=gap)]
        return blocks([Section(id="", text=block.text + gap)])
