"""The graph's state. It is plain JSON, and part of the stored format."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict, TypeVar

from agent.document.structure import title_of
from memory.articles import Author, Draft, Passages, Review, Version
from memory.migrations import FORMAT

Stage = Literal["idle", "asking", "plan", "draft", "final"]
Order = Literal["approve", "stop", "retry", "new", "undo", "restore"]
Update = dict[str, Any]


class Reply(TypedDict):
    """A person's message or click, as the desk hands it over."""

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
    uploads: list[str]  # keys in the thread's uploads
    original: str  # the upload that holds the article from which this one is to be made
    has_copy: NotRequired[bool]  # it came with a copy of the article, whose edits are taken
    is_comment: NotRequired[bool]  # from a file that `by` sent, and under its author's name


class Exchange(TypedDict):
    by: str
    said: str
    answer: str


class Brief(TypedDict):
    request: str
    by: Author
    notes: list[str]  # what people added before the draft
    original: str
    language: str
    length: int  # 0 until somebody, or the plan, says
    character_limit: int
    skip_plan: bool
    parallel: bool


class Finding(TypedDict):
    question: str
    answer: str  # empty when the sources do not say
    passages: list[str]


class Plan(TypedDict):
    title: str
    audience: str
    kind: str
    claim: str
    structure: str
    needs: list[str]  # facts that only the team can supply
    length: int
    has_headings: bool


class Part(TypedDict):
    """The outline's entry for one section."""

    id: str
    heading: str
    points: list[str]
    material: str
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
    """Something to be said. The desk finds the words."""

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


class State(TypedDict):
    format: int
    article: int  # counts the thread's articles
    stage: Stage
    gate: str  # what an approval must have seen; see `gates`

    # This turn
    turn: str
    next: str  # the step that the last one chose
    notices: list[Notice]
    halt: Annotated[Halt | None, _latest]
    unfinished: Annotated[str, _latest]  # the step that `retry` goes on from

    # The conversation
    replies: list[Reply]  # not yet understood
    questions: list[Reply]  # not yet answered
    changes: list[Reply]  # not yet made
    held: list[Reply]  # changes that wait for the answer to the open question
    asked: str  # the bot's own open question
    order: Reply | None  # the approval, undo or restore in hand
    talk: list[Exchange]
    summary: str  # of the talk that is no longer kept whole

    # Before the draft
    brief: Brief
    passages: Passages
    findings: list[Finding]
    plan: Plan | None
    plans: int
    outline: list[Part]

    # The draft
    draft: Draft
    unwritten: list[str]
    bodies: Annotated[dict[str, str], _gathered]
    removed: Annotated[list[str], _collected]  # invented citations and links
    loop: Loop | None
    declined: list[str]
    edits: list[Edit]
    proof: Version | None  # the next version, until it is published
    version: int
    approvals: list[Approval]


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
        talk=[],
        summary="",
        brief=Brief(
            request="",
            by=nobody,
            notes=[],
            original="",
            language="",
            length=0,
            character_limit=0,
            skip_plan=False,
            parallel=False,
        ),
        passages={},
        findings=[],
        plan=None,
        plans=0,
        outline=[],
        draft=empty_draft("", 0),
        unwritten=[],
        bodies={},
        removed=[],
        loop=None,
        declined=[],
        edits=[],
        proof=None,
        version=0,
        approvals=[],
    )


def empty_draft(language: str, length: int) -> Draft:
    return Draft(
        sections=[],
        language=language,
        length=length,
        requests=[],
        verbatim=[],
        replacements={},
        corrections=[],
    )


def notice(kind: str, /, **values: object) -> Notice:
    return Notice(kind=kind, values=values)


def title(state: State) -> str:
    if state["version"]:
        return title_of(state["draft"]["sections"])
    return state["plan"]["title"] if state["plan"] else ""


def has_work_left(state: State) -> bool:
    """Whether `retry` has something to go on with."""
    return bool(state["unfinished"] or state["replies"] or state["questions"])


def plan_of(state: State) -> Plan:
    """The plan, for the steps that only run after one was made."""
    assert state["plan"] is not None
    return state["plan"]


# The fields that each node may write. Any node may add `notices`.
OWNERS: dict[str, set[str]] = {
    "listen": {"turn", "replies", "halt"},
    "understand": {
        *("next", "unfinished", "replies", "questions", "changes", "order", "asked"),
        *("talk", "summary", "brief", "gate", "halt", "proof", "held"),
    },
    "start_over": set(State.__annotations__),
    "intake": {"next", "stage", "replies", "changes", "asked", "brief", "proof"},
    "answer": {"questions", "talk"},
    "research": {"passages", "findings"},
    "plan": {"plan"},
    "outline": {"next", "outline", "plans", "gate"},
    "prepare": {"next", "draft", "unwritten", "bodies", "removed", "loop", "declined"},
    "draft": {"draft", "unwritten", "removed"},
    "realign": {"outline"},
    "draft_body": {"bodies", "removed"},
    "stitch": {"draft", "unwritten", "bodies", "removed"},
    "review": {"loop", "proof"},
    "revise": {"draft", "removed", "declined"},
    "scope": {"next", "held", "edits", "changes", "asked", "passages"},
    "edit": {"next", "proof", "edits", "changes", "passages", "removed"},
    "restore": {"next", "held", "unfinished", "proof", "order", "changes", "asked"},
    "publish": {"next", "draft", "proof", "version", "stage", "gate", "approvals"},
    "score": {"loop", "declined", "removed"},
    "finalize": {
        *("stage", "gate", "approvals", "order", "changes", "held", "asked", "unfinished")
    },
}
