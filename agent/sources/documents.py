"""What a file, a link or a search gives: a document, or the cause of there being none."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

MEGABYTE = 1024 * 1024
MAX_BYTES = 20 * MEGABYTE
MAX_PAGES = 500
MAX_UNPACKED_BYTES = 50 * MEGABYTE

Cause = Literal[
    "unsupported",
    "corrupt",
    "empty",
    "scanned",
    "encrypted",
    "too_big",
    "too_many_pages",
    "unpacks_too_big",
    "sign_in_page",
    "dead_link",
    "private_address",
    "search_failed",
]


class Contents(NamedTuple):
    """What a format's reader gives."""

    text: str
    scanned_pages: tuple[int, ...] = ()


@dataclass(frozen=True)
class Document:
    title: str
    text: str  # Markdown
    url: str = ""
    scanned_pages: tuple[int, ...] = ()  # of a PDF: pictures, which gave no text


class Unreadable(Exception):
    """A source gave no usable text."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.cause = cause
        self.detail = detail  # fit for a thread: short, with no key and nobody's text
