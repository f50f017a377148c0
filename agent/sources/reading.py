"""Turn a file into a Markdown document, or name the reason why it cannot be read.

Each format's libraries are imported on first use, to keep start-up fast.
"""

import re
import unicodedata
from collections.abc import Callable
from pathlib import PurePath

from agent.sources.documents import MAX_BYTES, Contents, Document, Unreadable

# Offered every encoding it knows, chardet takes short Windows-1252 and GBK files for rarer ones.
# Windows-1251 is left out for that reason: with it, “€40” is read as Cyrillic.
ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "gb18030",
    "big5hkscs",
    "cp932",
)
WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)\b", re.IGNORECASE)


def read_file(name: str, data: bytes) -> Document:
    """Read a file by its extension. This blocks, and is safe to call from several threads."""
    return read_as(PurePath(name).suffix.lower(), data, title=name)


def read_as(extension: str, data: bytes, *, title: str, url: str = "") -> Document:
    if extension not in READERS:
        raise Unreadable("unsupported")
    if len(data) > MAX_BYTES:
        raise Unreadable("too_big")
    if not data:
        raise Unreadable("empty")
    # A download that lacks permission often succeeds, with a web page in place of the file.
    if extension not in MAY_HOLD_HTML and WEB_PAGE.match(data):
        raise Unreadable("sign_in_page")
    text, scanned_pages = READERS[extension](data)
    if not text.strip():
        raise Unreadable("empty")
    return Document(title, text, url, scanned_pages)


def _decode(data: bytes) -> str:
    import chardet

    encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=MAX_BYTES)["encoding"]
    if encoding is None:
        raise Unreadable("corrupt", "not text")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Unreadable("corrupt", "save it as UTF-8") from error
    # A quotation has to match however its accents were saved, and Postgres cannot store a NUL.
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text.replace("\0", "")))


def _read_markdown(data: bytes) -> Contents:
    return Contents(_decode(data))


def _read_text(data: bytes) -> Contents:
    if WEB_PAGE.match(data):
        _read_html(data)  # raises for a sign-in page; any other HTML was pasted on purpose
    return Contents(_decode(data))


def _read_html(data: bytes) -> Contents:
    from agent.sources.formats.html import read_html

    return Contents(read_html(_decode(data)))


def _read_table(data: bytes) -> Contents:
    from agent.sources.formats.table import read_table

    return Contents(read_table(_decode(data)))


def _read_docx(data: bytes) -> Contents:
    from agent.sources.formats.docx import read_docx

    return Contents(read_docx(data))


def _read_pdf(data: bytes) -> Contents:
    from agent.sources.formats.pdf import read_pdf

    return read_pdf(data)


READERS: dict[str, Callable[[bytes], Contents]] = {
    "": _read_text,  # README, CHANGELOG
    ".txt": _read_text,
    ".md": _read_markdown,
    ".markdown": _read_markdown,
    ".html": _read_html,
    ".htm": _read_html,
    ".csv": _read_table,
    ".tsv": _read_table,
    ".docx": _read_docx,
    ".pdf": _read_pdf,
}
MAY_HOLD_HTML = {"", ".txt", ".html", ".htm"}
