"""The graph's state. It is plain JSON, and part of the stored format."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict, TypeVar

from agent.document.structure import heading_of, title_of
from memory.articles import Author, Draft, Limit, Passages, Review, Version
from memory.migrations import FORMAT

Stage = Literal["idle", "asking", "plan", "draft", "final"]
Order = Literal["approve", "stop", "retry", "new", "undo", "restore", "reopen"]
ReadAs = Literal["", "change", "question", "new_piece"]
Use = Literal["source", "format", "link", "overlap"]  # of an earlier piece
Update = dict[str, Any]


class Reply(TypedDict):
    """A person's message or click, as the bot hands it over."""

    key: str
    by: Author
    text: str
    order: Order | Literal[""]
    number: int  # the version to restore
    seen: str  # the newest gate that its sender could see
    to_bot: bool
    is_aside: bool
    is_rule: bool  # from `remember` or `house`, and so about the whole article
    is_in_style: bool  # in the memory that applies here, so kept out of the article's own record
    uploads: list[str]  # keys in the thread's uploads, and after them in its excerpts of chat
    original: str  # the upload that holds the article from which this one is to be made
    has_copy: NotRequired[bool]  # it came with a copy of the article, whose edits are taken
    is_comment: NotRequired[bool]  # from a file that `by` sent, and under its author's name
    guides: NotRequired[list[str]]  # those of its uploads that are style guides to follow
    read_as: NotRequired[ReadAs]  # for a part of an earlier message, which has waited its turn
    sent_at: NotRequired[float]
    time_zone: NotRequired[str]  # its sender's IANA zone; empty if that is not known
    recalls: NotRequired[bool]  # it refers to the team's earlier pieces
    search: NotRequired[str]  # the model's wider words for what it needs looked up
    may_need_chat: NotRequired[bool]  # nothing has asked yet whether it wants a channel read
    event: NotRequired[dict[str, Any]]  # what the bot needs to hand a part of it back to itself


class Exchange(TypedDict):
    by: str
    said: str
    answer: str
    key: NotRequired[str]  # the message's
    files: NotRequired[list[str]]  # the uploads that a question was about


class Earlier(TypedDict):
    """A signed-off piece that bears on this one."""

    use: Use
    key: str
    title: str
    day: str
    place: dict[str, str]  # what the bot needs to link to its thread
    address: str  # where it is published, if it is
    text: str  # only where a prompt shows it


class Brief(TypedDict):
    request: str
    by: Author
    notes: list[str]  # what people added before the draft
    files: list[str]  # the uploads that came with the request, the latest message's first
    original: str
    language: str
    limits: list[Limit]
    checklist: list[str]  # all that was asked, and that the form implies
    is_sample: bool  # a story, template or example, whose details may be made up
    skip_plan: bool
    parallel: bool
    earlier: list[Earlier]


class Finding(TypedDict):
    question: str
    answer: str  # empty when the sources do not say
    passages: list[str]


class Plan(TypedDict):
    title: str
    audience: str
    kind: str  # the form, in the model's own words
    claim: str
    structure: str  # the approach: angle, voice and what will set it apart
    needs: list[str]  # facts that only the team can supply
    length: int  # in words; an estimate, where the brief has no limit
    has_headings: bool
    is_set: NotRequired[bool]  # each section is a text of its own, under a label


class Part(TypedDict):
    """The outline's entry for one section."""

    id: str
    heading: str
    points: list[str]
    passages: list[str]
    budget: int


class Edit(TypedDict):
    change: int  # the position of the reply that asked for it
    action: str  # one of `editing.kinds`
    targets: list[str]  # "all", a section's number, or a block's label
    instruction: str
    old: str  # the words within the targets that are meant, if not all of them
    new: str  # the words to put in, or a new section's heading
    length: int  # that the targets are to have together, or 0
    language: str  # to translate into
    passages: NotRequired[list[str]]  # the ids of those that bear on its request
    limit: NotRequired[Limit]  # the length as it was asked for; `length` is that in words


class Suggestion(TypedDict):
    """A proofreader's change, with the words around it, by which it is found again."""

    number: int
    section: str
    before: str
    old: str
    new: str
    after: str
    reason: str


class Round(TypedDict):
    draft: Draft
    review: Review


class Loop(TypedDict):
    """The rounds of review before a draft is first shown."""

    scores: list[float]
    best: Round


class Approval(TypedDict):
    id: str
    name: str


class Halt(TypedDict):
    cause: str
    detail: str


class Notice(TypedDict):
    """Something to be said. `bots.cards` finds the words."""

    kind: str
    values: dict[str, Any]


Value = TypeVar("Value")


def _latest(_: Value, new: Value) -> Value:
    """Lets sections that are written side by side all report a failure."""
    return new


def _gathered(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    return old | new if new else {}


def _collected(old: list[str], new: list[str] | None) -> list[str]:
    """Adds what is new. None empties the list."""
    return [] if new is None else list(dict.fromkeys([*old, *new]))


class TurnState(TypedDict):
    """What the turn in hand has to say and to do. Any node adds to it."""

    turn: str
    notices: list[Notice]
    halt: Annotated[Halt | None, _latest]
    unfinished: Annotated[str, _latest]  # the node that `retry` goes on from
    next: str  # the node that `resume` goes to


class ConversationState(TypedDict):
    replies: list[Reply]  # not yet understood
    questions: list[Reply]  # not yet answered
    asked: str  # the bot's own open question
    order: Reply | None  # the approval, undo or restore in hand
    offered: list[Reply]  # corrections to a final, which a click on the offer will make
    talk: list[Exchange]
    summary: str  # of the talk that is no longer kept whole


class SourcesState(TypedDict):
    passages: Passages
    findings: list[Finding]


class PlanningState(TypedDict):
    brief: Brief
    plan: Plan | None  # None for a person's own draft
    outline: list[Part]
    plans: int  # how many were made
    is_plan_approved: bool  # with the changes that it is being made again for


class DraftingState(TypedDict):
    draft: Draft
    unwritten: list[str]  # ids in the outline
    bodies: Annotated[dict[str, str], _gathered]  # sections that were written side by side
    removed: Annotated[list[str], _collected]  # invented citations and links


class ReviewState(TypedDict):
    loop: Loop | None
    declined: list[str]  # issues that the reviser turned down, with its reasons


class EditingState(TypedDict):
    changes: list[Reply]  # not yet made
    held: list[Reply]  # changes that wait for the answer to the open question
    edits: list[Edit]
    suggestions: list[Suggestion]  # neither accepted nor rejected yet
    proofreadings: int  # how many were made


class VersionState(TypedDict):
    """What people have been shown, and have approved."""

    article: int  # counts the thread's articles
    stage: Stage
    gate: str  # what an approval must have seen; see `gates`
    proof: Version | None  # the next version, until it is published
    version: int
    approvals: list[Approval]


class State(
    TurnState,
    ConversationState,
    SourcesState,
    PlanningState,
    DraftingState,
    ReviewState,
    EditingState,
    VersionState,
):
    """Each stage keeps its own part. It hands work on by filling in the next stage's."""

    format: int


def blank(article: int = 1) -> State:
    nobody = Author(id="", name="", key="")
    return State(
        format=FORMAT,
        article=article,
        stage="idle",
        gate="",
        turn="",
        next="listen",
        notices=[],
        halt=None,
        unfinished="",
        replies=[],
        questions=[],
        changes=[],
        held=[],
        asked="",
        order=None,
        offered=[],
        talk=[],
        summary="",
        brief=Brief(
            request="",
            by=nobody,
            notes=[],
            files=[],
            original="",
            language="",
            limits=[],
            checklist=[],
            is_sample=False,
            skip_plan=False,
            parallel=False,
            earlier=[],
        ),
        passages={},
        findings=[],
        plan=None,
        plans=0,
        is_plan_approved=False,
        outline=[],
        draft=empty_draft(""),
        unwritten=[],
        bodies={},
        removed=[],
        loop=None,
        declined=[],
        edits=[],
        suggestions=[],
        proofreadings=0,
        proof=None,
        version=0,
        approvals=[],
    )


def empty_draft(language: str) -> Draft:
    return Draft(
        sections=[],
        language=language,
        limits=[],
        requests=[],
        verbatim=[],
        replacements={},
        corrections=[],
    )


def notice(kind: str, /, **values: object) -> Notice:
    return Notice(kind=kind, values=values)


def title(state: State) -> str:
    """The text's own, or the plan's for a form that carries none, such as a letter."""
    plan, sections = state["plan"], state["draft"]["sections"]
    if state["version"] and (heading_of(sections[0]) or not plan):
        return title_of(sections)
    return plan["title"] if plan else ""


def has_work_left(state: State) -> bool:
    """Whether `retry` has something to go on with."""
    return bool(state["unfinished"] or state["replies"] or state["questions"])


def plan_of(state: State) -> Plan:
    """The plan, for the steps that only run after one was made."""
    assert state["plan"] is not None
    return state["plan"]
