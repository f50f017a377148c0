"""The model's reading of people's requests: what it is shown, and the form that it fills in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from agent.briefing import Briefing, clipped
from agent.document.citations import cited
from agent.document.structure import Block, heading_of, text_of
from agent.document.text import find_quote, length, quotations, shortened
from agent.editing.images import attached, placed
from agent.editing.kinds import KINDS
from agent.editing.working_copy import EVERYTHING, WorkingCopy
from agent.llm.types import Prompt
from agent.research.material import fitting
from agent.state import Edit, Reply
from memory.articles import Article, Issue

LONGEST_REPLY = 4000  # tokens
OPENINGS = (400, 120, 40)  # the characters shown of each block, where the whole text does not fit


@dataclass(frozen=True, eq=False)
class Request:
    reply: Reply
    version: int  # that its sender could see
    seen: Article  # that version's text
    is_held: bool  # it has been asked about
    typed: Edit | None = None
    passages: Sequence[str] = ()  # the ids of those that bear on it


class _Form(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Proposed(_Form):
    request: int = Field(default=1, description="the number of the request that it serves")
    instruction: str = Field(default="", description="the change in a sentence, complete in itself")
    action: str = Field(default="rewrite", json_schema_extra={"enum": list(KINDS)})
    targets: list[str] = []
    old: str = ""
    new: str = ""
    length: int = Field(
        default=0, description="if the person states one for the targets together; else 0"
    )
    unit: Literal["words", "characters", "seconds"] = Field(
        default="words", description="字 is words"
    )
    bound: Literal["about", "most", "least"] = "about"
    language: str = Field(default="", description="to translate into, named in English; else empty")


class Part(_Form):
    request: int = 1
    words: str = Field(
        default="", description="the person's words for this part; empty for all of it"
    )


class Declined(Part):
    reason: str = ""


class Doubt(_Form):
    kind: Literal["unclear", "conflict"] = "unclear"
    about: list[Part] = []
    question: str = ""


class Reading(_Form):
    edits: list[Proposed] = []
    declined: list[Declined] = []
    doubts: list[Doubt] = []
    withdrawn: list[int] = Field(
        default=[], description="requests that were taken back or overruled"
    )
    answers: list[int] = Field(
        default=[], description="requests that only choose or take back another"
    )
    rules: list[int] = Field(default=[], description="requests that state a lasting rule of style")


async def read(requests: Sequence[Request], briefing: Briefing) -> tuple[Reading, set[str]]:
    """The reading, and the labels of the blocks that the model saw only the opening of."""
    state, context = briefing.state, briefing.context
    article = state["draft"]["sections"]
    reviews = await _reviews(requests, briefing)
    found = (name for request in requests for name in request.passages)
    ids = [*found, *cited(text_of(article), state["passages"])]
    guides = await _guides(requests, briefing)
    images = await attached(state, context.thread)
    words = " ".join(request.reply["text"] for request in requests)

    def prompt_with(shown: dict[str, str], *, is_abridged: bool) -> Prompt:
        return briefing.prompt(
            "scope",
            temperature=0.3,
            max_tokens=briefing.reply_cap(LONGEST_REPLY),
            blocks=shown,
            is_abridged=is_abridged,
            size=length(text_of(article[1:])),
            draft=state["draft"],
            passages=fitting(ids, state["passages"], context),
            examples=briefing.style.examples_for(words),
            guides=guides,
            images=images,
            placed=placed(state),
            reviews=reviews,
            suggestions=state["suggestions"],
            version=state["version"],
            requests=[(request, _old_headings(request.seen, article)) for request in requests],
            asked=state["asked"],
            kinds=KINDS,
        )

    every = WorkingCopy(article).named([EVERYTHING], headings=True)
    shown = {block.label: block.text for block in every}
    prompt, whole = prompt_with(shown, is_abridged=False), None
    for characters in OPENINGS:
        if briefing.room_after(prompt) >= 0:
            break
        whole = whole or _quoted(every, quotations(words))
        shown = {block.label: shortened(block.text, characters) for block in every} | whole
        prompt = prompt_with(shown, is_abridged=True)
    abridged = {block.label for block in every if shown[block.label] != block.text}
    return await context.models.fill(prompt, Reading), abridged


def _quoted(every: Sequence[Block], quotes: Sequence[str]) -> dict[str, str]:
    """The first block that has each quote, whole."""
    holders = (next((b for b in every if find_quote(one, b.text)), None) for one in quotes)
    return {block.label: block.text for block in holders if block}


async def _guides(requests: Sequence[Request], briefing: Briefing) -> str:
    """The style guides that came with the requests. Their rules are not saved yet."""
    context = briefing.context
    keys = (key for request in requests for key in request.reply.get("guides", []))
    texts = [one["text"] for key in keys if (one := await context.thread.uploads.get(key))]
    return clipped("\n\n".join(texts), context.models.context_tokens // 8)


async def _reviews(requests: Sequence[Request], briefing: Briefing) -> dict[int, list[Issue]]:
    """The issues on the latest score card that each sender could see, by its version."""
    records, found = briefing.context.thread.reviews(briefing.state["article"]), {}
    for version in {request.version for request in requests}:
        for number in (version, version - 1):  # a version is shown before it is scored
            if review := await records.get(str(number)):
                found[number] = review["issues"]
                break
    return found


def _old_headings(seen: Article, article: Article) -> list[str]:
    """The sections as a sender numbered them, if their numbers have changed since."""
    is_in_same_order = [one["id"] for one in seen] == [one["id"] for one in article]
    return [] if is_in_same_order else [heading_of(section) for section in seen[1:]]
