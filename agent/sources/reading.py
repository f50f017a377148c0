"""Turn a file into a Markdown document, or name the reason why it cannot be read.

All of this blocks, and has no cap on time or memory. The bot calls it through `isolation`.
"""

import re
import unicodedata
from collections.abc import Callable
from pathlib import PurePath
from pkgutil import resolve_name
from typing import NamedTuple

from agent.sources.documents import (
    MAX_BYTES,
    MAX_UNPACKED_BYTES,
    Contents,
    Document,
    Unreadable,
)
from agent.sources.formats.file import WEB_PAGE, File


class Format(NamedTuple):
    reader: str  # in `formats`, by name, so that only the libraries in use are imported
    media_types: tuple[str, ...] = ()


_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN = "application/vnd.oasis.opendocument"
FORMATS = {
    "": Format("text:read_text"),  # README, CHANGELOG
    ".txt": Format("text:read_text", ("text/plain",)),
    ".md": Format("text:read_markdown", ("text/markdown",)),
    ".markdown": Format("text:read_markdown"),
    ".rst": Format("rst:read_rst", ("text/x-rst", "text/prs.fallenstein.rst")),
    ".html": Format("web.html:read_html", ("text/html", "application/xhtml+xml")),
    ".htm": Format("web.html:read_html"),
    ".pdf": Format("pdf.reader:read_pdf", ("application/pdf",)),
    ".docx": Format("office.docx:read_docx", (f"{_OFFICE}.wordprocessingml.document",)),
    ".pptx": Format("office.pptx:read_pptx", (f"{_OFFICE}.presentationml.presentation",)),
    ".xlsx": Format("office.xlsx:read_xlsx", (f"{_OFFICE}.spreadsheetml.sheet",)),
    ".odt": Format("office.opendocument:read_odt", (f"{_OPEN}.text",)),
    ".odp": Format("office.opendocument:read_odp", (f"{_OPEN}.presentation",)),
    ".ods": Format("office.opendocument:read_ods", (f"{_OPEN}.spreadsheet",)),
    ".csv": Format("csv:read_csv", ("text/csv",)),
    ".tsv": Format("csv:read_csv", ("text/tab-separated-values",)),
    ".json": Format("json:read_json", ("application/json",)),
    ".jsonl": Format("json:read_json", ("application/jsonl", "application/x-ndjson")),
    ".vtt": Format("transcript:read_transcript", ("text/vtt",)),
    ".srt": Format("transcript:read_transcript", ("application/x-subrip",)),
}
MAY_HOLD_HTML = {"", ".txt", ".html", ".htm"}
UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # by Postgres, and in JSON


def extension_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def read_file(name: str, data: bytes) -> Document:
    return read_as(extension_of(name), File(data), name)


def read_as(extension: str, file: File, title: str, url: str = "") -> Document:
    check(extension, file.data)
    reader = (
        "web.webpage:read_webpage" if url and extension == ".html" else FORMATS[extension].reader
    )
    read: Callable[[File], Contents] = resolve_name(f"agent.sources.formats.{reader}")
    try:
        contents = read(file)
    except (Unreadable, MemoryError):
        raise
    except RecursionError as error:
        raise Unreadable("corrupt", "nested too deeply") from error
    except Exception as error:  # a damaged file can raise nearly anything
        raise Unreadable("corrupt") from error
    if len(contents.text) > MAX_UNPACKED_BYTES:
        raise Unreadable("unpacks_too_big")
    # A quotation has to match however its accents were saved.
    text = unicodedata.normalize("NFC", UNSTORABLE.sub("", contents.text))
    if not text.strip():
        is_pictures = any(gap.cause == "pictures" for gap in contents.gaps)
        raise Unreadable("scanned" if is_pictures else "empty")
    gaps = (*contents.gaps, *file.doubts)
    return Document(contents.title or title, text, url, gaps, contents.comments)


def check(extension: str, data: bytes) -> None:
    """Refuse what can be refused without parsing."""
    if extension not in FORMATS:
        raise Unreadable("unsupported")
    if len(data) > MAX_BYTES:
        raise Unreadable("too_big")
    if not data:
        raise Unreadable("empty")
    # A download that lacks permission often succeeds, with a web page in place of the file.
    if extension not in MAY_HOLD_HTML and WEB_PAGE.match(data):
        raise Unreadable("sign_in_page")
