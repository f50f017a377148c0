"""HTML as Markdown."""

import re
import textwrap
from dataclasses import replace

import lxml.html
from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from lxml.html import HtmlElement
from markdownify import ATX, MarkdownConverter

from agent.sources.documents import MAX_ELEMENTS, Contents, Gap, Unreadable
from agent.sources.formats import notation
from agent.sources.formats.file import File
from agent.sources.formats.web.simplifying import simplify

NOT_CONTENT = "//head | //title | //nav | //noscript | //svg | //button | //body/footer"
SIGN_IN = re.compile(r"\b(sign|log)[ -]?(in|on)\b|登录|登入", re.IGNORECASE)
# A page with more text than this is an article, even if it has a password box in a corner.
SIGN_IN_PAGE_BYTES = 1000
ROW, CELL = "\ufdd0", "\ufdd1"  # noncharacters


def read_html(file: File) -> Contents:
    """All of a saved page but its navigation: it may be a draft, so no paragraph is left out."""
    page = page_of(file)
    signs_in = asks_to_sign_in(page)
    simplify(page)
    for element in page.xpath(f"{NOT_CONTENT} | //script | //style"):
        element.drop_tree()
    if signs_in and len("".join(page.text_content().split()).encode()) < SIGN_IN_PAGE_BYTES:
        raise Unreadable("sign_in_page")
    main = next(page.iter("main"), page)
    pictures = len(list(main.iter("img")))
    return Contents(to_markdown(main), (Gap("pictures", str(pictures)),) if pictures else ())


def page_of(file: File) -> HtmlElement:
    """In the encoding that the server declares, or else the page."""
    declared = EncodingDetector.find_declared_encoding(file.data, is_html=True) or ""
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    charset = file.charset or declared.replace("utf-16", "utf-8")
    return parse(replace(file, charset=charset).text())


def parse(html: str) -> HtmlElement:
    if html.count("<") - html.count("</") > MAX_ELEMENTS:
        raise Unreadable("too_many_elements")
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    page = lxml.html.document_fromstring(html.encode() + b"<p>", parser)  # which is never empty
    if any(error.level_name == "FATAL" for error in parser.error_log):  # it gave up halfway
        raise Unreadable("corrupt", "nested too deeply")
    return page


def asks_to_sign_in(page: HtmlElement) -> bool:
    return any(field.get("type", "").lower() == "password" for field in page.iter("input")) or any(
        SIGN_IN.search(heading.text_content()) for heading in page.iter("title", "h1")
    )


def to_markdown(element: HtmlElement) -> str:
    # A table that holds another and has no header of its own only lays the page out.
    for layout in element.xpath(".//table[.//table and not(tr/th or */tr/th)]"):
        for part in layout.xpath(". | tr | */tr | tr/td | */tr/td"):
            part.tag = "div"
    for numbered in element.iter("ol"):
        start = numbered.get("start", "")
        items = numbered.iterchildren("li")
        for number, item in enumerate(items, int(start) if re.fullmatch(r"\d{1,9}", start) else 1):
            item.set("marker", f"{number}. ")
    soup = BeautifulSoup(lxml.html.tostring(element, encoding="unicode", with_tail=False), "lxml")
    return _Converter(heading_style=ATX, strip=["img"]).convert_soup(soup).strip()


class _Converter(MarkdownConverter):
    """The library looks through an item's or a row's siblings for each one, which is quadratic."""

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return notation.escaped(text)

    def convert_span(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if not el.has_attr("data-formula"):
            return text
        return f"\n\n{el.text}\n\n" if el.text.startswith("$$") else el.text

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_inline" in parent_tags:  # a table cell or a heading
            return f" {text.strip()} "
        return f"\n\n{notation.paragraph(text)}\n\n"

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        marker = str(el.get("marker", "- "))
        body = textwrap.indent(text.strip(), " " * len(marker)).lstrip()
        return f"{marker}{body}\n" if body else ""

    # Cells, rows and captions reach their table between separators.
    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text + CELL if "tr" in parent_tags else f" {text} "

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return ROW + text if "table" in parent_tags else text.replace(CELL, " ")

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        caption, *rows = text.split(ROW)
        cells = [row.split(CELL) for row in rows]
        strays = (row.pop().strip() for row in cells)
        caption = " ".join(filter(None, [caption.replace(CELL, " ").strip(), *strays]))
        if parent_tags & {"td", "th"}:
            return f" {caption} {notation.table_in_cell(cells)} "
        return f"\n\n{caption}\n\n{notation.table(cells)}\n\n"
