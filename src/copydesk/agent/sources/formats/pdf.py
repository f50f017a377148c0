"""The text layer of a PDF."""

import logging
import re
import unicodedata
from io import BytesIO

from pypdf import PageObject, PdfReader
from pypdf.errors import FileNotDecryptedError, LimitReachedError

from copydesk.agent.sources.documents import MAX_PAGES, MAX_UNPACKED_BYTES, Unreadable

# Its warnings quote the file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)

# Fonts map some glyphs to look-alikes that no search would match: ligatures and Kangxi radicals.
LOOK_ALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
# Broken font maps give these, and neither JSON nor Postgres can store them.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def read_pdf(data: bytes) -> str:
    try:
        pages = PdfReader(BytesIO(data)).pages
        if len(pages) > MAX_PAGES:
            raise Unreadable("too_many_pages", str(len(pages)))
        unpacked = 0
        for page in pages:
            unpacked += _unpacked_size(page)
            if unpacked > MAX_UNPACKED_BYTES:
                raise Unreadable("unpacks_too_big")
        text = "\n\n".join(filter(None, map(_text_of, pages)))
    except Unreadable:
        raise
    except FileNotDecryptedError as error:
        raise Unreadable("encrypted") from error
    except LimitReachedError as error:
        raise Unreadable("unpacks_too_big") from error
    except Exception as error:  # a damaged file can raise nearly anything
        raise Unreadable("corrupt") from error
    if not text:
        raise Unreadable("scanned" if unpacked else "empty")
    return text


def _unpacked_size(page: PageObject) -> int:
    contents = page.get_contents()
    return 0 if contents is None else len(contents.get_data())


def _text_of(page: PageObject) -> str:
    text = UNSTORABLE.sub("", page.extract_text())
    return LOOK_ALIKES.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), text).strip()
