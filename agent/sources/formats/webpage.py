"""The main text of a page on the web, without its menus, banners and comments."""

import logging

import trafilatura
from bs4 import UnicodeDammit

from agent.sources.documents import Document, Unreadable
from agent.sources.formats.html import SIGN_IN_PAGE_BYTES, asks_to_sign_in, parse

# Its warnings quote the page.
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)


def read_webpage(data: bytes, charset: str | None, url: str) -> Document:
    declared = [charset] if charset else []
    html = UnicodeDammit(data, user_encodings=declared, is_html=True).unicode_markup or ""
    text = trafilatura.extract(html, output_format="markdown", include_comments=False) or ""
    page = parse(html)
    if len(text.encode()) < SIGN_IN_PAGE_BYTES and asks_to_sign_in(page):
        raise Unreadable("sign_in_page")
    if not text.strip():
        raise Unreadable("empty")
    title = page.select_one("head > title") or page.find("h1")
    return Document(" ".join(title.get_text().split() if title else []) or url, text, url)
