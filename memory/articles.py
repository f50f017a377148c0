"""The shapes in which an article is stored. All are plain JSON, and part of the stored format."""

from typing import Literal, NotRequired, TypedDict


class Section(TypedDict):
    """Markdown from one heading to the next. Joined, an article's sections are its exact text."""

    id: str
    text: str


Article = list[Section]  # the first holds the title and whatever precedes the first heading

Provenance = Literal["file", "link", "discussion", "library", "web", "article", "chat", "message"]
# "chat" says what was read of a channel or thread, and each "message" is a source of its own.
CHAT: tuple[Provenance, ...] = ("chat", "message")


class Source(TypedDict):
    title: str
    url: str
    provenance: Provenance
    passages: list[str]
    own_title: NotRequired[str]  # that a file gives itself; `title` is then the file's name


class Passage(TypedDict):
    title: str
    url: str
    provenance: Provenance
    text: str
    own_title: NotRequired[str]  # its source's


Passages = dict[str, Passage]  # by the id that the writer cites, such as "S2-1"


class Author(TypedDict):
    id: str
    name: str
    key: str  # where their memory is kept


class Correction(TypedDict):
    """A requested rewrite. If it is still there at sign-off, it becomes an example."""

    event: str
    by: Author
    at: float
    request: str
    before: str
    after: str


Unit = Literal["words", "characters", "seconds", "items"]


class Limit(TypedDict):
    """A length that was asked for. A bound that nobody set is 0."""

    section: str  # the id of the item that it is for, or "" for the whole
    unit: Unit
    least: int
    most: int
    target: int


class Measure(TypedDict):
    limit: Limit
    name: str  # the item's heading, or "" for the whole
    value: int


class Draft(TypedDict):
    """The text, and what was agreed about it. Undo restores both."""

    sections: Article
    language: str
    limits: list[Limit]
    requests: list[str]  # earlier changes, which later ones must not undo
    verbatim: list[str]  # wording that people supplied
    replacements: dict[str, str]
    corrections: list[Correction]


Severity = Literal["high", "medium", "low"]
Finder = Literal[
    "reviewer", "checklist", "length", "repeated", "style_rule", "citation", "figure", "link",
    "missing_section", "carried_over",
]  # fmt: skip


class Issue(TypedDict):
    found_by: Finder  # format 1 has more, which the cards still have words for
    severity: Severity
    quote: str  # exactly as in the text; empty for what is missing, or a fault of the whole
    subject: str  # what a check found, or the reviewer's account of the problem
    fix: str
    measure: NotRequired[Measure]  # of a length that is off


class Claim(TypedDict):
    """A sentence that cites passages."""

    text: str
    passages: list[str]
    supported: bool


class Requirement(TypedDict):
    text: str
    met: bool


class Doubt(TypedDict):
    """A sentence that a person should check before it is published."""

    text: str
    why: str


class Review(TypedDict):
    logic: float
    facts: float
    style: float
    issues: list[Issue]  # the worst first; people refer to them by their place
    claims: list[Claim]
    # A review in format 1 may lack these.
    checklist: NotRequired[list[Requirement]]
    measures: NotRequired[list[Measure]]
    doubts: NotRequired[list[Doubt]]
    slots: NotRequired[list[str]]  # still to be filled in, such as "[Company name]"


Making = Literal["writer", "import", "change", "upload", "undo", "restore"]


class Version(TypedDict):
    number: int
    draft: Draft
    passages: Passages
    made_by: Making
    asked: list[dict[str, str]]  # each with a person's `id` and `name`, and their `text`
    restored: int  # the version that this one brought back, or 0
    undo_to: int  # 0 when there is nothing earlier
