"""Rewriting the passages that people's changes point at, and no others."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.briefing import clipped
from agent.document import cleaning
from agent.document.edits import EVERYTHING, Edit, covered
from agent.document.lengths import miss
from agent.document.structure import Block, heading_words, is_main_heading
from agent.document.text import find_quote, length, sentences
from agent.drafting.writer import Writer, token_cap
from memory.articles import Passages

LONGEST_RUN = 700  # words that are rewritten in one call
LENGTH_MISS = 1.25
CONTEXT_TOKENS = 1200


@dataclass(frozen=True, eq=False)
class Run:
    """Neighbouring blocks that are rewritten together."""

    blocks: list[Block]
    edits: list[Edit]
    length: int  # wanted, or 0

    @property
    def text(self) -> str:
        return "".join(block.text + block.gap for block in self.blocks).rstrip()

    @property
    def language(self) -> str:
        return next((edit["language"] for edit in self.edits if edit["language"]), "")

    @property
    def what(self) -> str:
        if len(self.blocks) > 1 or self.blocks[0].kind != "heading":
            return "passage"
        return "title" if self.blocks[0].label == "title" else "heading"


def runs(every: Sequence[Block], edits: Sequence[Edit]) -> list[Run]:
    """Group what is to be rewritten, so that two requests about one passage make one rewrite."""
    reach = [_reach(edit, every) for edit in edits]
    groups: list[tuple[list[Block], set[int]]] = []  # blocks, and the edits that concern them
    for position, block in enumerate(every):
        wanted = {number for number, some in enumerate(reach) if block in some}
        if not wanted:
            continue
        last, shared = groups[-1] if groups else ([], set())
        if wanted & shared and last[-1] == every[position - 1] and _may_join(last, block):
            groups[-1] = ([*last, block], shared | wanted)
        else:
            groups.append(([block], wanted))

    def share(group: list[Block], number: int) -> int:
        wanted, size = edits[number]["length"], max(_size(reach[number]), 1)
        if wanted and EVERYTHING in edits[number]["targets"]:  # headings and code count too
            fixed = _size([block for block in every if block.label != "title"]) - size
            wanted = max(wanted - fixed, wanted // 2)
        return round(wanted * _size(group) / size)

    return [
        Run(group, [edits[n] for n in sorted(numbers)], max(share(group, n) for n in numbers))
        for group, numbers in groups
    ]


def _reach(edit: Edit, every: Sequence[Block]) -> list[Block]:
    """Code is rewritten only where somebody points at it, and headings also in a translation."""
    named = covered(edit["targets"], every, headings=bool(edit["language"]))
    return [block for block in named if block.kind != "code" or block.label in edit["targets"]]


def _size(group: Sequence[Block]) -> int:
    return sum(length(block.text) for block in group)


def _may_join(group: list[Block], block: Block) -> bool:
    return (
        group[-1].section == block.section
        and not (is_main_heading(group[-1]) or is_main_heading(block))
        and _size([*group, block]) <= LONGEST_RUN
    )


async def rewrite(run: Run, writer: Writer, *, around: str, passages: Passages) -> str | None:
    """The run's new text, or None if it could not be had without losing a person's wording."""
    old, draft = _quoted_part(run), writer.briefing.state["draft"]
    keep = _to_keep(run, [wording for wording in draft["verbatim"] if wording in old])
    is_passage = run.what == "passage"

    async def attempt(complaint: str) -> str:
        prompt = writer.briefing.prompt(
            "edit",
            temperature=0.4,
            max_tokens=token_cap(max(2 * length(old), run.length, 40)),
            around="" if around.strip() == old else clipped(around, CONTEXT_TOKENS),
            text=old if is_passage else heading_words(old),
            what=run.what,
            instructions=list(dict.fromkeys(edit["instruction"] for edit in run.edits)),
            requests=draft["requests"],
            keep=keep,
            budget=run.length,
            passages=passages if is_passage and not run.language else {},
            examples=writer.briefing.style.examples_for(run.edits[0]["instruction"]),
            complaint=complaint,
            language=run.language,
        )
        reply = await writer.ask(prompt)
        if not is_passage:
            line = await writer.finish(cleaning.one_line(reply))
            return run.blocks[0].marks + line if line else old
        body = reply if any(block.level for block in run.blocks) else cleaning.as_body(reply, [])
        return await writer.finish(cleaning.without_repeats(body, ""), was=old, keep=keep) or old

    def is_faithful(text: str) -> bool:
        return all(wording in text for wording in keep)

    def length_miss(text: str) -> float:
        return miss(length(text), run.length) if run.length else 1

    tries = [await attempt("")]
    if not is_faithful(tries[0]):
        tries.append(await attempt("altered wording that must stay"))
    elif length_miss(tries[0]) > LENGTH_MISS:
        tries.append(await attempt(f"had a length of {length(tries[0])}"))
    best = min(filter(is_faithful, tries), key=length_miss, default=None)
    return None if best is None else run.text.replace(old, best, 1)


def _to_keep(run: Run, wordings: Sequence[str]) -> list[str]:
    """Quoting a person's wording, or asking for a new heading or language, lets it change."""
    if run.language or run.what != "passage":
        return []
    quotes = [edit["old"] for edit in run.edits if edit["old"]]
    return [
        wording
        for wording in wordings
        if not any(find_quote(quote, wording) or find_quote(wording, quote) for quote in quotes)
    ]


def _quoted_part(run: Run) -> str:
    """The sentences that a lone request quotes, or else the whole run."""
    quote = find_quote(run.edits[0]["old"], run.text) if len(run.edits) == 1 else ""
    if not quote or run.blocks[0].kind != "prose":
        return run.text
    start = run.text.index(quote)
    end, position = start + len(quote), 0
    for sentence in sentences(run.text):
        position = run.text.index(sentence, position)
        if position < end and start < position + len(sentence):
            words = cleaning.split_marks(sentence)[1]
            start = min(start, position + len(sentence) - len(words))
            end = max(end, position + len(sentence))
        position += len(sentence)
    return run.text[start:end]
