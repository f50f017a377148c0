"""The text layer of a PDF."""

import logging
import re
import unicodedata
from io import BytesIO

from pypdf import PageObject, PdfReader
from pypdf.errors import FileNotDecryptedError, LimitReachedError

from agent.sources.documents import MAX_PAGES, MAX_UNPACKED_BYTES, Contents, Unreadable

# Its warnings quote the file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)

# Fonts map some glyphs to look-alikes that no search would match: ligatures and Kangxi radicals.
LOOK_ALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
# Broken font maps give these, and neither JSON nor Postgres can store them.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
DRAWS_A_PICTURE = re.compile(rb"\b(?:Do|BI)\b")


def read_pdf(data: bytes) -> Contents:
    try:
        pages = PdfReader(BytesIO(data)).pages
        if len(pages) > MAX_PAGES:
            raise Unreadable("too_many_pages", str(len(pages)))
        unpacked = 0
        for page in pages:
            unpacked += len(_operators(page))
            if unpacked > MAX_UNPACKED_BYTES:
                raise Unreadable("unpacks_too_big")
        texts = [_text_of(page) for page in pages]
        scanned = tuple(
            number
            for number, (page, text) in enumerate(zip(pages, texts, strict=True), 1)
            if not text and DRAWS_A_PICTURE.search(_operators(page))
        )
    except Unreadable:
        raise
    except FileNotDecryptedError as error:
        raise Unreadable("encrypted") from error
    except LimitReachedError as error:
        raise Unreadable("unpacks_too_big") from error
    except Exception as error:  # a damaged file can raise nearly anything
        raise Unreadable("corrupt") from error
    if not any(texts):
        raise Unreadable("scanned" if unpacked else "empty")
    return Contents("\n\n".join(filter(None, texts)), scanned)


def _operators(page: PageObject) -> bytes:
    contents = page.get_contents()
    return b"" if contents is None else contents.get_data()


def _text_of(page: PageObject) -> str:
    text = UNSTORABLE.sub("", page.extract_text())
    return LOOK_ALIKES.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), text).strip()
