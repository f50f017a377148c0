"""The writer's share of the edits, in passages that are written side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.briefing import Briefing
from agent.document.lengths import describe, measures, miss
from agent.document.structure import FRONT, Block, heading_words
from agent.document.text import find_quote, length
from agent.editing.working_copy import EVERYTHING, WorkingCopy
from agent.llm.tokens import estimate_tokens
from agent.state import Edit
from agent.unpublished import once
from memory.articles import Limit, Measure, Passages, Section

LONGEST_RUN = 900  # words that are rewritten in one call
SHORTEST_SECTION = 60  # words, for a new one
CONTEXT_TOKENS = 1500  # on each side of a passage


@dataclass(frozen=True, eq=False)
class Run:
    """Neighbouring blocks that are rewritten together."""

    blocks: list[Block]
    edits: list[Edit]
    length: int  # wanted, or 0
    limits: list[Limit]  # its share of a length, and those of an item or piece that it is all of
    before: str
    after: str

    @property
    def text(self) -> str:
        return _joined(self.blocks)

    @property
    def language(self) -> str:
        return next((edit["language"] for edit in self.edits if edit["language"]), "")


def runs(copy: WorkingCopy, limits: Sequence[Limit]) -> list[Run]:
    """Group what is to be written, so that two requests about one passage make one rewrite."""
    every, found = copy.named([EVERYTHING], headings=True), []
    for group in _groups(copy):
        edits = _edits_of(group, copy)
        start = every.index(group[0])
        before, after = _joined(every[:start]), _joined(every[start + len(group) :])
        own = [limit for limit in limits if _is_all_of(limit["section"], group, every)]
        wanted = max(_share(edit, group, copy) for edit in edits)
        is_among_own = any(one | {"section": ""} == e.get("limit") for one in own for e in edits)
        share = Limit(section="", unit="words", least=0, most=0, target=wanted)
        shares = [share] if wanted and not is_among_own else []
        found.append(Run(group, edits, wanted, [*own, *shares], before, after))
    return found


def _is_all_of(section: str, group: Sequence[Block], every: Sequence[Block]) -> bool:
    body = [b for b in every if b.kind == "prose" and section in ("", b.section)]
    return bool(body) and all(block in group for block in body)


def _groups(copy: WorkingCopy) -> list[list[Block]]:
    groups: list[list[Block]] = []
    for number in copy.sections:
        group: list[Block] = []
        for block in copy.blocks_of(number):
            edits = copy.to_write.get(block.label, [])
            is_related = any(edit in edits for edit in _edits_of(group, copy))
            if is_related and _size([*group, block]) <= LONGEST_RUN:
                group.append(block)
            else:
                group = [block] if edits else []
                groups.append(group)
    return [group for group in groups if group]


def _edits_of(group: Sequence[Block], copy: WorkingCopy) -> list[Edit]:
    return list({id(one): one for b in group for one in copy.to_write[b.label]}.values())


def _share(edit: Edit, group: Sequence[Block], copy: WorkingCopy) -> int:
    """A group's share of the length that an edit asks for."""
    body = [b for b in copy.named([EVERYTHING], headings=True) if b.label != "title"]
    wanted = edit["length"]
    if edit["action"] == "add_section":
        return wanted or max(_size(body) // max(len(copy.sections) - 2, 3), SHORTEST_SECTION)
    reach = _size([b for b in body if edit in copy.to_write.get(b.label, [])]) or _size(group)
    if EVERYTHING in edit["targets"]:  # what is not rewritten, such as a heading, counts too
        wanted = max(wanted - _size([b for b in body if b.kind != "code"]) + reach, wanted // 2)
    return round(wanted * _size(group) / max(reach, 1))


def _size(group: Sequence[Block]) -> int:
    return sum(length(block.text) for block in group)


def _joined(some: Sequence[Block]) -> str:
    return "".join(b.text + (b.gap if "\n\n" in b.gap else "\n\n") for b in some).rstrip()


async def rewrite(run: Run, briefing: Briefing, passages: Passages) -> str | None:
    """The run's new text, or None if it could not be had without losing a person's wording."""
    state, context = briefing.state, briefing.context
    keep = _to_keep(run, state["draft"]["verbatim"])
    room = min(CONTEXT_TOKENS, context.models.context_tokens // 12)
    instructions = list(dict.fromkeys(map(_instruction, run.edits)))

    language = run.language or state["draft"]["language"]

    def measured(text: str) -> list[Measure]:
        item = [Section(id=FRONT, text=""), Section(id="run", text=text)]
        own = [limit | {"section": limit["section"] and "run"} for limit in run.limits]
        return measures(state["draft"] | {"sections": item, "limits": own, "language": language})

    def size(text: str) -> str:
        return ", ".join(f"{one['value']} {one['limit']['unit']}" for one in measured(text))

    async def attempt(first_try: str = "", complaint: str = "") -> str:
        prompt = briefing.prompt(
            "edit",
            temperature=0.4,
            max_tokens=3 * max(estimate_tokens(run.text), run.length) + 400,
            text=run.text,
            before=run.before[-_characters(run.before, room) :],
            after=run.after[: _characters(run.after, room)],
            said=list(dict.fromkeys(state["changes"][one["change"]]["text"] for one in run.edits)),
            instructions=instructions,
            draft=state["draft"],
            keep=keep,
            wanted="; ".join(describe(limit, language) for limit in run.limits),
            size=size(run.text),
            passages={} if run.language else passages,
            examples=briefing.style.examples_for(" ".join(instructions)),
            first_try=first_try,
            complaint=complaint,
            language=run.language,
        )
        return _with_heading(await once(prompt, context.models.write, context), run)

    def is_faithful(text: str) -> bool:
        return all(wording in text for wording in keep)

    def off_by(text: str) -> float:
        return max((abs(miss(one)) for one in measured(text)), default=0)

    tries = [first := await attempt()]
    if not is_faithful(first):
        tries.append(await attempt(first, "altered wording that must stay"))
    elif off_by(first):
        tries.append(await attempt(first, f"had {size(first)}"))
    return min(filter(is_faithful, tries), key=off_by, default=None)


def _instruction(edit: Edit) -> str:
    return f'{edit["instruction"]} (at "{edit["old"]}")' if edit["old"] else edit["instruction"]


def _characters(text: str, tokens: int) -> int:
    """How many characters of this text make so many tokens."""
    return len(text) * tokens // max(estimate_tokens(text), 1)


def _with_heading(text: str, run: Run) -> str:
    """A heading stays one, or its section would join the one before."""
    first, *rest = run.blocks
    if first.kind != "heading":
        return text
    if not rest:
        return first.marks + heading_words(text)
    return text if text.startswith("#") or not first.level else f"{first.text}\n\n{text}"


def _to_keep(run: Run, wordings: Sequence[str]) -> list[str]:
    """Quoting a person's wording, or asking for a new heading or language, lets it change."""
    if run.language or all(block.kind == "heading" for block in run.blocks):
        return []
    quotes = [edit["old"] for edit in run.edits if edit["old"]]
    return [
        wording
        for wording in wordings
        if wording in run.text
        and not any(find_quote(quote, wording) or find_quote(wording, quote) for quote in quotes)
    ]
