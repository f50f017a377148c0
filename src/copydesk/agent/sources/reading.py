"""Turn a file into a Markdown document, or name the reason why it cannot be read.

Each format's libraries are imported on first use, to keep start-up fast.
"""

import re
from collections.abc import Callable
from pathlib import PurePath

from copydesk.agent.sources.documents import MAX_BYTES, Document, Unreadable

# Offered every encoding it knows, chardet takes short Windows-1252 and GBK files for rarer ones.
ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "gb18030",
)
WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)\b", re.IGNORECASE)


def read_file(name: str, data: bytes) -> Document:
    """Read a file by its extension. This blocks, and is safe to call from several threads."""
    return Document(title=name, text=read_as(PurePath(name).suffix.lower(), data))


def read_as(extension: str, data: bytes) -> str:
    if extension not in READERS:
        raise Unreadable("unsupported")
    if len(data) > MAX_BYTES:
        raise Unreadable("too_big")
    if not data:
        raise Unreadable("empty")
    # A download that lacks permission often succeeds, with a web page in place of the file.
    if extension not in MAY_HOLD_HTML and WEB_PAGE.match(data):
        raise Unreadable("sign_in_page")
    text = READERS[extension](data)
    if not text.strip():
        raise Unreadable("empty")
    return text


def _decode(data: bytes) -> str:
    import chardet

    encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=MAX_BYTES)["encoding"]
    if encoding is None:
        raise Unreadable("corrupt", "not text")
    try:
        return re.sub(r"\r\n?", "\n", data.decode(encoding))
    except UnicodeDecodeError as error:
        raise Unreadable("corrupt", "save it as UTF-8") from error


def _read_text(data: bytes) -> str:
    if WEB_PAGE.match(data):
        _read_html(data)  # raises for a sign-in page; any other HTML was pasted on purpose
    return _decode(data)


def _read_html(data: bytes) -> str:
    from copydesk.agent.sources.formats.html import read_html

    return read_html(_decode(data))


def _read_table(data: bytes) -> str:
    from copydesk.agent.sources.formats.table import read_table

    return read_table(_decode(data))


def _read_docx(data: bytes) -> str:
    from copydesk.agent.sources.formats.docx import read_docx

    return read_docx(data)


def _read_pdf(data: bytes) -> str:
    from copydesk.agent.sources.formats.pdf import read_pdf

    return read_pdf(data)


READERS: dict[str, Callable[[bytes], str]] = {
    "": _read_text,  # README, CHANGELOG
    ".txt": _read_text,
    ".md": _decode,
    ".markdown": _decode,
    ".html": _read_html,
    ".htm": _read_html,
    ".csv": _read_table,
    ".tsv": _read_table,
    ".docx": _read_docx,
    ".pdf": _read_pdf,
}
MAY_HOLD_HTML = {"", ".txt", ".html", ".htm"}
