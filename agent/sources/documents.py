"""What a file, a link or a search gives: a document, or the cause of there being none."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from memory.comments import Comment

MEGABYTE = 1024 * 1024
MAX_BYTES = 20 * MEGABYTE
MAX_PAGES = 500
MAX_UNPACKED_BYTES = 50 * MEGABYTE
MAX_ELEMENTS = 1_000_000  # of XML or HTML
MAX_PIXELS = 50_000_000
MAX_IMAGES = 20  # for one article
MAX_CPU_SECONDS = 30
MAX_MEMORY_BYTES = 1024 * MEGABYTE

Cause = Literal[
    "unsupported",
    "corrupt",
    "empty",
    "scanned",
    "encrypted",
    "too_big",
    "too_many_pages",
    "unpacks_too_big",
    "too_many_elements",
    "image_type",
    "too_many_pixels",
    "too_many_images",
    "too_slow",
    "too_much_memory",
    "sign_in_page",
    "dead_link",
    "private_address",
    "search_failed",
]


class Gap(NamedTuple):
    """A part of a file that could not be read for sure, though the rest could."""

    cause: Literal[
        "partly_scanned",
        "garbled",
        "pictures",
        "objects",
        "page_headers",
        "uncalculated",
        "ambiguous_number",
        "unsure_encoding",
    ]
    where: str = ""  # pages, cells or a count


class Contents(NamedTuple):
    """What a format's reader gives."""

    text: str
    gaps: tuple[Gap, ...] = ()
    comments: tuple[Comment, ...] = ()
    title: str = ""  # of a web page or a PDF


@dataclass(frozen=True)
class Document:
    title: str
    text: str  # Markdown, without the comments
    url: str = ""
    gaps: tuple[Gap, ...] = ()
    comments: tuple[Comment, ...] = ()
    own_title: str = ""  # from a file's properties, where `title` is its name


class Unreadable(Exception):
    """A source gave no usable text."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail  # fit for a thread: short, with no key and nobody's text

    def __str__(self) -> str:
        return f"{self.cause}: {self.detail}" if self.detail else self.cause


def first_few(places: list[str], most: int = 12) -> str:
    return ", ".join(places[:most]) + "…" * (len(places) > most)
