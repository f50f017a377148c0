"""A Word document as the Markdown that its author would have typed."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import mammoth
from bs4 import BeautifulSoup

from agent.sources.documents import MAX_UNPACKED_BYTES, Unreadable
from agent.sources.formats.html import parse, to_markdown

# Word wraps a password-protected document in its older container, which names this stream.
ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")
OLD_CONTAINER = b"\xd0\xcf\x11\xe0"

STYLE_MAP = """
p[style-name='Title'] => h1.title:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Intense Quote'] => blockquote > p:fresh
p[style-name='Block Text'] => blockquote > p:fresh
p[style-name='List Bullet 2'] => ul|ol > li > ul > li:fresh
p[style-name='List Bullet 3'] => ul|ol > li > ul|ol > li > ul > li:fresh
p[style-name='List Number 2'] => ul|ol > li > ol > li:fresh
p[style-name='List Number 3'] => ul|ol > li > ul|ol > li > ol > li:fresh
p[style-name='List Continue'] => ul|ol > li > p:fresh
p[style-name^='Code'] => pre:separator('\\n')
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='Preformatted Text'] => pre:separator('\\n')
r[style-name='Source Text'] => code
r[style-name^='Code'] => code
r[style-name='Inline Code'] => code
r[style-name='HTML Code'] => code
r[style-name='Verbatim Char'] => code
r[style-name='Emphasis'] => em
"""


def read_docx(data: bytes) -> str:
    if data.startswith(OLD_CONTAINER):
        raise Unreadable("encrypted" if ENCRYPTED_PACKAGE in data else "unsupported")
    try:
        _check_archive(data)
        html = mammoth.convert_to_html(
            BytesIO(data),
            style_map=STYLE_MAP,
            include_embedded_style_map=False,
            convert_image=lambda image: [],
        ).value
    except Unreadable:
        raise
    except Exception as error:  # a damaged file can raise nearly anything
        raise Unreadable("corrupt") from error
    document = parse(html)
    _put_headings_under_title(document)
    return to_markdown(document)


def _check_archive(data: bytes) -> None:
    with ZipFile(BytesIO(data)) as archive:
        parts = archive.infolist()
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise Unreadable("unpacks_too_big")
    # Word uses no other method, and zipfile would unpack the others without a bound.
    if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
        raise Unreadable("corrupt")


def _put_headings_under_title(document: BeautifulSoup) -> None:
    """In Word, Heading 1 is a section under the Title. In Markdown, that is level two."""
    if document.select_one("h1.title") and document.select_one("h1:not(.title)"):
        for heading in document.select("h1:not(.title), h2, h3, h4, h5"):
            heading.name = f"h{int(heading.name[1]) + 1}"
