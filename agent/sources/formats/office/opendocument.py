"""OpenDocument text, slides and spreadsheets."""

import re
from collections.abc import Iterator

import anydoc
from lxml import etree

from agent.sources.documents import Contents, Gap, Unreadable
from agent.sources.formats import symbols
from agent.sources.formats.file import File
from agent.sources.formats.office import opendocument_tables as tables
from agent.sources.formats.office.opendocument_comments import take_comments
from agent.sources.formats.office.opendocument_forms import fill_forms
from agent.sources.formats.office.package import (
    MARKS,
    NEW_PARAGRAPH,
    Element,
    Package,
    add,
    attribute,
    local,
    marked,
    remove,
    says_something,
    words_in,
)
from agent.sources.formats.office.pptx import NOTES
from agent.sources.formats.office.rendering import described, render
from memory.comments import Comment

Look = dict[str, str]  # a style's properties, by their local names

COPY_NUMBER = re.compile(r"(?<=[a-z])\d+$")  # of a font that is declared twice
ODF = "urn:oasis:names:tc:opendocument:xmlns"
HIDING = {
    "display": ("none", "false"),
    "visibility": tables.HIDDEN,
    "is-hidden": ("true",),
}
CODE_STYLES = ("Source_20_Text", "Source_Text", "Teletype", "Inline_20_Code")
FURNITURE = ("page-number", "date-time", "footer", "header")  # of a slide


def read_odt(file: File) -> Contents:
    return _read(file, "odt")


def read_odp(file: File) -> Contents:
    return _read(file, "odp")


def read_ods(file: File) -> Contents:
    return _read(file, "ods")


def _read(file: File, kind: anydoc.Format) -> Contents:
    package = Package(file.data)
    if b"encryption-data" in package.parts.get("META-INF/manifest.xml", b""):
        raise Unreadable("encrypted")
    comments = _mend(package)
    has_headers = kind == "odt" and _has_headers(package)
    contents = render(package.convert(kind), is_spreadsheet=kind == "ods")
    return Contents(contents.text, (*contents.gaps, *[Gap("page_headers")] * has_headers), comments)


def _has_headers(package: Package) -> bool:
    parts = [package.xml("styles.xml")] if "styles.xml" in package.parts else []
    margins = (one for part in parts for one in part.iter("{*}header", "{*}footer"))
    return any(says_something(words_in(margin)) for margin in margins)


def _mend(package: Package) -> tuple[Comment, ...]:
    looks = _looks(package)
    body = next(package.xml("content.xml").iter("{*}body"))
    for aside in list(body.iter("{*}tracked-changes", "{*}ruby-text")):
        remove(aside)
    _drop_emphasis_of_styles(package)
    _nest_lists(body)
    fill_forms(body)
    tables.empty_hidden_columns(body)
    for cell in list(body.iter("{*}table-cell")):
        tables.mend_number(cell)
    for number, slide in enumerate(body.iterfind("{*}presentation/{*}page"), 1):
        _mend_slide(slide, number)
    _drop_white_on_white(body, looks)
    _mend_element(body, looks, Look())
    for frame in list(body.iter("{*}frame", "{*}custom-shape")):
        _mend_frame(frame, package)
    _put_title_over_headings(body, looks)
    return take_comments(body)


def _drop_emphasis_of_styles(package: Package) -> None:
    """A bold Table Heading or an italic Quote stresses nothing."""
    for style in (
        package.xml("styles.xml").iter("{*}style") if "styles.xml" in package.parts else ()
    ):
        if attribute(style, "family") == "paragraph":
            etree.strip_attributes(style, "{*}font-weight", "{*}font-style")


def _nest_lists(body: Element) -> None:
    """An inner list that came from Word stands after its outer one, in an item with no text."""
    for item in list(body.iter("{*}list-item")):
        outer = item.getparent()
        is_wrapper = item.getprevious() is None and len(item) and local(item[0]) == "list"
        before = outer.getprevious() if outer is not None and is_wrapper else None
        if outer is not None and before is not None and local(before) == "list" and len(before):
            style = f"{{{ODF}:text:1.0}}style-name"
            item[0].set(style, item[0].get(style) or outer.get(style, ""))
            before[-1].extend(item)
            remove(item if len(outer) > 1 else outer)


def _mend_slide(slide: Element, number: int) -> None:
    frames = {frame: attribute(frame, "class") for frame in slide.iter("{*}frame")}
    for frame, role in frames.items():
        if role in FURNITURE:
            remove(frame)
    for notes in slide.iter("{*}notes"):
        for paragraph in [one for one in notes.iter("{*}p") if "".join(one.itertext())][:1]:
            paragraph.text = NOTES + (paragraph.text or "")
    # A slide with no title would run on from the last.
    if not any(role == "title" and words_in(frame) for frame, role in frames.items()):
        title = add(slide, "frame")
        title.set(f"{{{ODF}:presentation:1.0}}class", "title")
        etree.SubElement(add(title, "text-box"), f"{{{ODF}:text:1.0}}p").text = f"Slide {number}"
        slide.insert(0, title)


def _mend_frame(frame: Element, package: Package) -> None:
    """Set a text box apart from its paragraph, and put a chart's figures in its place."""
    holder = next(frame.iterancestors("{*}p", "{*}h"), None)
    for alt in frame.findall("{*}desc"):
        alt.text = described(attribute(frame, "name"), alt.text or "")
    folder = attribute(frame.find("{*}object"), "href").removeprefix("./").rstrip("/")
    part = f"{folder}/content.xml"
    figures = package.xml(part).find(".//{*}chart/{*}table") if part in package.parts else None
    if figures is not None and holder is None:
        frame[:] = [figures]
    elif figures is not None and holder is not None:
        holder.addnext(figures)
        remove(frame)
    elif frame.find("{*}table") is not None:
        frame[:] = frame.findall("{*}table")  # without its preview
    elif holder is not None:
        for paragraph in frame.iter("{*}p"):
            paragraph.text = NEW_PARAGRAPH + (paragraph.text or "")
            frame.tail = NEW_PARAGRAPH + (frame.tail or "")


def _put_title_over_headings(body: Element, looks: dict[str, Look]) -> None:
    paragraphs = body.iterfind("{*}text/{*}p")
    titles = [one for one in paragraphs if "title" in looks.get(attribute(one, "style-name"), ())]
    level = f"{{{ODF}:text:1.0}}outline-level"
    for heading in body.iter("{*}h") if titles else ():
        heading.set(level, str(int(heading.get(level, "1")) + 1))
    for title in titles:
        title.tag = f"{{{ODF}:text:1.0}}h"
        title.set(level, "1")


def _looks(package: Package) -> dict[str, Look]:
    parts = (package.xml(name) for name in ("styles.xml", "content.xml") if name in package.parts)
    styles = {attribute(one, "name"): one for part in parts for one in part.iter("{*}style")}

    def lineage(name: str) -> Iterator[Element]:
        seen = set()
        while name in styles and name not in seen:
            seen.add(name)
            yield styles[name]
            name = attribute(styles[name], "parent-style-name")

    looks: dict[str, Look] = {}
    for name in styles:
        look = looks[name] = {}
        for style in lineage(name):
            if attribute(style, "name") in CODE_STYLES:
                look["code"] = "code"
            elif attribute(style, "name") == "Title":
                look["title"] = "title"
            for properties in style:
                for key in (
                    "text-position",
                    "font-name",
                    "color",
                    "background-color",
                    "fill",
                    *HIDING,
                ):
                    if value := attribute(properties, key):
                        look.setdefault(key, value)
    return looks


def _mend_element(element: Element, looks: dict[str, Look], inherited: Look) -> None:
    """Take out what is hidden, and mark what is raised, lowered or code."""
    own = {key.rpartition("}")[2]: value for key, value in element.items()}
    look = looks.get(own.get("style-name", ""), {}) | own
    if local(element) == "hidden-paragraph" and own.get("is-hidden") == "true":
        remove(next(element.iterancestors("{*}p", "{*}h"), element))
    elif any(look.get(key) in values for key, values in HIDING.items()):
        _hide(element)
    elif local(element) != "math":
        is_inline = local(element) in ("span", "a")
        look = (inherited if is_inline else {}) | look
        if symbols.is_symbol_font(font := COPY_NUMBER.sub("", look.get("font-name", ""))):
            element.text = symbols.as_shown(element.text or "", font)
        if kind := _mark_for(look):
            element.text = marked(element.text, kind)
            for child in element:
                child.tail = marked(child.tail, kind)
                if local(child) == "s":  # spaces, which are part of the same run
                    remove(child, leaving=marked(" " * int(attribute(child, "c") or 1), kind))
        for child in list(element):
            _mend_element(child, looks, look)


def _drop_white_on_white(body: Element, looks: dict[str, Look]) -> None:
    """Only where nothing could lie behind the text."""
    if next(body.iter("{*}frame", "{*}custom-shape"), None) is not None:
        return
    for span in body.findall("{*}text/{*}p/{*}span"):
        look = looks.get(attribute(span.getparent(), "style-name"), {})
        look = look | looks.get(attribute(span, "style-name"), {})
        if look.get("color") == "#ffffff" and look.keys().isdisjoint(("background-color", "fill")):
            remove(span)


def _mark_for(look: Look) -> str:
    position = look.get("text-position", "0").split()[0]
    if position in MARKS:
        return position
    shift = float(position.rstrip("%"))
    return "super" if shift > 0 else "sub" if shift < 0 else look.get("code", "")


def _hide(element: Element) -> None:
    """Rows and cells keep their places, since merged cells count on them."""
    if local(element) in ("table-row", "table-cell"):
        for cell in element.iter(*tables.CELLS):
            tables.empty(cell)
    elif local(element) != "table-column":
        remove(element)
