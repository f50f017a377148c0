"""HTML as Markdown."""

import re
import textwrap

from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt
from markdownify import ATX, MarkdownConverter

from agent.sources.documents import Unreadable

NOT_CONTENT = "title, nav, noscript, template, svg, button, select, body > footer"
SIGN_IN = re.compile(r"\b(sign|log)[ -]?(in|on)\b|登录|登入", re.IGNORECASE)
# A page with more text than this is an article, even if it has a password box in a corner.
SIGN_IN_PAGE_BYTES = 1000

INLINE_MARKUP = re.compile(r"[\\`*_~<&]|(?<=\])\(")
BLOCK_MARKUP = re.compile(r"^(?=#{1,6} |>)", re.MULTILINE)
MARKDOWN = MarkdownIt().enable("strikethrough")


def read_html(html: str) -> str:
    """All of a saved page but its navigation: it may be a draft, so no paragraph is left out."""
    page = parse(html)
    signs_in = asks_to_sign_in(page)
    for element in page.select(NOT_CONTENT):
        element.extract()
    text = to_markdown(page.find("main") or page)
    if signs_in and len(page.get_text(strip=True).encode()) < SIGN_IN_PAGE_BYTES:
        raise Unreadable("sign_in_page")
    return text


def parse(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "lxml")


def asks_to_sign_in(page: BeautifulSoup) -> bool:
    return page.select_one("input[type=password]") is not None or any(
        SIGN_IN.search(heading.get_text()) for heading in page.select("title, h1")
    )


def to_markdown(element: Tag) -> str:
    for numbered in element.select("ol"):
        start = str(numbered.get("start"))
        items = numbered.find_all("li", recursive=False)
        for number, item in enumerate(items, int(start) if re.fullmatch(r"\d{1,9}", start) else 1):
            item["marker"] = f"{number}. "
    converter = _Converter(heading_style=ATX, table_infer_header=True, strip=["img"])
    try:
        return converter.convert_soup(element).strip()
    except RecursionError as error:
        raise Unreadable("corrupt", "nested too deeply") from error


class _Converter(MarkdownConverter):
    """Escapes only text that would otherwise turn into markup, so `[1]` and `a_b` stay as typed."""

    def escape(self, text: str, parent_tags: set[str]) -> str:
        if INLINE_MARKUP.search(text) and _reads_as_markup(text):
            text = INLINE_MARKUP.sub(r"\\\g<0>", text)
        return text.replace("|", r"\|") if parent_tags & {"td", "th"} else text

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_inline" in parent_tags:  # a table cell or a heading
            return f" {text.strip()} "
        return "\n\n" + BLOCK_MARKUP.sub(r"\\", text.strip()) + "\n\n"

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        # The library counts earlier siblings for each item, which is quadratic in a long list.
        marker = str(el.get("marker", "- "))
        body = textwrap.indent(text.strip(), " " * len(marker)).lstrip()
        return f"{marker}{body}\n" if body else ""


def _reads_as_markup(text: str) -> bool:
    line = " ".join(text.split())
    tokens = MARKDOWN.parseInline(line)[0].children or []
    return [(token.type, token.content) for token in tokens] != [("text", line)]
