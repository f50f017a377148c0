"""The shapes in which an article is stored. All are plain JSON, and part of the stored format."""

from typing import Literal, TypedDict


class Section(TypedDict):
    """Markdown from one heading to the next. Joined, an article's sections are its exact text."""

    id: str
    text: str


Article = list[Section]  # the first holds the title and whatever precedes the first heading

Provenance = Literal["file", "link", "discussion", "library", "web"]


class Source(TypedDict):
    title: str
    url: str
    provenance: Provenance
    passages: list[str]


class Passage(TypedDict):
    title: str
    url: str
    provenance: Provenance
    text: str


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


class Draft(TypedDict):
    """The text, and what was agreed about it. Undo restores both."""

    sections: Article
    language: str
    length: int  # asked for; 0 when nobody said
    requests: list[str]  # earlier changes, which later ones must not undo
    verbatim: list[str]  # wording that people supplied
    replacements: dict[str, str]
    corrections: list[Correction]


Severity = Literal["high", "medium", "low"]
Check = Literal[
    "length",
    "limit",
    "missing_section",
    "extra_section",
    "repeated",
    "cut_off",
    "stock_phrase",
    "style_rule",
]


class Issue(TypedDict):
    found_by: Check | Literal["reviewer", "citation"]
    severity: Severity
    quote: str  # exactly as in the text; empty for a fault of the whole
    subject: str  # what a check found, or the reviewer's account of the problem
    fix: str


class Claim(TypedDict):
    text: str
    passages: list[str]
    supported: bool


class Review(TypedDict):
    logic: float
    facts: float
    style: float
    issues: list[Issue]
    claims: list[Claim]
    unsourced: list[str]  # figures and quotations that no source or person supplied


Making = Literal["writer", "import", "change", "upload", "undo", "restore"]


class Version(TypedDict):
    number: int
    draft: Draft
    passages: Passages
    made_by: Making
    asked: list[dict[str, str]]  # each with a person's `id` and `name`, and their `text`
    restored: int  # the version that this one brought back, or 0
    undo_to: int  # 0 when there is nothing earlier
