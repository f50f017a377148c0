"""Rewriting the passages that people's changes point at, and no others."""

from collections.abc import Sequence
from dataclasses import dataclass

from copydesk.agent.article import cleaning
from copydesk.agent.article.edits import Edit, covered
from copydesk.agent.article.lengths import miss
from copydesk.agent.article.structure import Block, heading_words, is_main_heading
from copydesk.agent.article.text import find_quote, length, sentences
from copydesk.agent.briefing import clipped
from copydesk.agent.writer import Writer, token_cap
from copydesk.memory.shapes import Passages

LONGEST_RUN = 700  # words that are rewritten in one call
LENGTH_MISS = 1.25
CONTEXT_TOKENS = 1200


@dataclass(frozen=True)
class Run:
    """Neighbouring blocks that are rewritten together."""

    blocks: list[Block]
    edits: list[Edit]
    length: int  # wanted, or 0

    @property
    def text(self) -> str:
        return "".join(block.text + block.gap for block in self.blocks).rstrip()


def runs(every: Sequence[Block], edits: Sequence[Edit]) -> list[Run]:
    """Group what is to be rewritten, so that two requests about one passage make one rewrite."""
    reach = [covered(edit["targets"], every, headings=bool(edit["language"])) for edit in edits]
    groups: list[tuple[list[Block], set[int]]] = []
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
        whole = sum(length(block.text) for block in reach[number])
        return round(edits[number]["length"] * sum(length(b.text) for b in group) / max(whole, 1))

    return [
        Run(group, [edits[n] for n in sorted(numbers)], max(share(group, n) for n in numbers))
        for group, numbers in groups
        # Code on its own is rewritten only where somebody points at it.
        if any(b.kind != "code" or b.label in edits[min(numbers)]["targets"] for b in group)
    ]


def _may_join(group: list[Block], block: Block) -> bool:
    return (
        group[-1].section == block.section
        and not (is_main_heading(group[-1]) or is_main_heading(block))
        and sum(length(one.text) for one in (*group, block)) <= LONGEST_RUN
    )


async def rewrite(
    run: Run, writer: Writer, *, around: str, verbatim: Sequence[str], passages: Passages
) -> str | None:
    """The run's new text, or None if it could not be had without losing a person's wording."""
    language = next((edit["language"] for edit in run.edits if edit["language"]), "")
    old = _quoted_part(run)
    is_heading = len(run.blocks) == 1 and run.blocks[0].kind == "heading"
    # Pointing at a person's wording, or asking for another language, is asking to change it.
    is_aimed_at = language or is_heading or old != run.text
    keep = [] if is_aimed_at else [wording for wording in verbatim if wording in old]

    async def attempt(complaint: str) -> str:
        prompt = writer.briefing.prompt(
            "edit",
            temperature=0.4,
            max_tokens=token_cap(max(2 * length(old), run.length, 40)),
            around="" if around.strip() == old else clipped(around, CONTEXT_TOKENS),
            text=heading_words(old) if is_heading else old,
            what="title"
            if run.blocks[0].label == "title"
            else "heading"
            if is_heading
            else "passage",
            instructions=list(dict.fromkeys(edit["instruction"] for edit in run.edits)),
            requests=writer.briefing.state["draft"]["requests"],
            keep=keep,
            budget=run.length,
            passages={} if is_heading or language else passages,
            examples=writer.briefing.style.examples_for(run.edits[0]["instruction"]),
            complaint=complaint,
            language=language,
        )
        reply = await writer.ask(prompt)
        if is_heading:
            line = await writer.finish(cleaning.one_line(reply))
            return f"{'#' * run.blocks[0].level} {line}" if line else old
        body = reply if any(b.level for b in run.blocks) else cleaning.as_body(reply, [])
        return await writer.finish(cleaning.without_repeats(body, ""), was=old, keep=keep) or old

    def flaw(text: str) -> str:
        if any(wording not in text for wording in keep):
            return "altered wording that must stay"
        if run.length and miss(length(text), run.length) > LENGTH_MISS:
            return f"had a length of {length(text)}"
        return ""

    tries = [await attempt("")]
    if complaint := flaw(tries[0]):
        tries.append(await attempt(complaint))
    faithful = [text for text in tries if all(wording in text for wording in keep)]
    if not faithful:
        return None
    best = (
        min(faithful, key=lambda text: miss(length(text), run.length))
        if run.length
        else faithful[0]
    )
    return run.text.replace(old, best, 1)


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
