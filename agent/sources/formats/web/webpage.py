"""The main text of a page on the web, without its menus, banners and comments."""

import trafilatura

from agent.sources.documents import Contents, Unreadable
from agent.sources.formats.file import File
from agent.sources.formats.web.html import SIGN_IN_PAGE_BYTES, asks_to_sign_in, page_of
from agent.sources.formats.web.simplifying import simplify


def read_webpage(file: File) -> Contents:
    page = page_of(file)
    signs_in = asks_to_sign_in(page)
    simplify(page)
    titles = (one.text_content() for one in page.xpath("head/title | //h1"))
    title = " ".join(next(titles, "").split())
    text = trafilatura.extract(page, output_format="markdown", include_comments=False) or ""
    if signs_in and len(text.encode()) < SIGN_IN_PAGE_BYTES:
        raise Unreadable("sign_in_page")
    return Contents(text, title=title)
