"""OpenDocument text, slides and spreadsheets."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import chain

import anydoc

from agent.sources.documents import Contents, Unreadable
from agent.sources.formats import notation
from agent.sources.formats.office import (
    MARKS,
    Element,
    Package,
    attribute,
    local,
    marked,
    remove,
    words_in,
)
from agent.sources.formats.pptx import NOTES
from agent.sources.formats.rendering import plain, render
from agent.sources.formats.text import File
from memory.comments import Comment

Look = dict[str, str]  # a style's properties, by their local names

HIDING = {
    "display": ("none", "false"),
    "visibility": ("hidden", "collapse", "filter"),
    "is-hidden": ("true",),
}
CODE_STYLES = ("Source_20_Text", "Source_Text", "Teletype")
CELLS = ("{*}table-cell", "{*}covered-table-cell")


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
    return render(package.convert(kind), is_spreadsheet=kind == "ods")._replace(comments=comments)


def _mend(package: Package) -> tuple[Comment, ...]:
    looks = _looks(package)
    body = next(package.xml("content.xml").iter("{*}body"))
    for deleted in list(body.iter("{*}tracked-changes")):
        remove(deleted)
    _fill_forms(body)
    _empty_hidden_columns(body)
    _mend_element(body, looks, Look())
    for notes in body.iter("{*}notes"):
        for paragraph in [one for one in notes.iter("{*}p") if "".join(one.itertext())][:1]:
            paragraph.text = NOTES + (paragraph.text or "")
    return _take_comments(body)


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
            for properties in style:
                for key in ("text-position", *HIDING):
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
        if kind := _mark_for(look):
            element.text = marked(element.text, kind)
            for child in element:
                child.tail = marked(child.tail, kind)
                if local(child) == "s":  # spaces, which are part of the same run
                    remove(child, leaving=marked(" " * int(attribute(child, "c") or 1), kind))
        for child in list(element):
            _mend_element(child, looks, look)


def _mark_for(look: Look) -> str:
    position = look.get("text-position", "0").split()[0]
    if position in MARKS:
        return position
    shift = float(position.rstrip("%"))
    return "super" if shift > 0 else "sub" if shift < 0 else look.get("code", "")


def _hide(element: Element) -> None:
    """Rows and cells keep their places, since merged cells count on them."""
    if local(element) in ("table-row", "table-cell"):
        for cell in element.iter(*CELLS):
            _empty(cell)
    elif local(element) != "table-column":
        remove(element)


def _empty(cell: Element) -> None:
    cell[:] = []
    for key in cell.keys():  # noqa: SIM118
        if "number-" not in key:
            del cell.attrib[key]


def _empty_hidden_columns(body: Element) -> None:
    for table in body.iter("{*}table"):
        hidden, at = set[int](), 0
        for column in table.iter("{*}table-column"):
            end = at + min(_repeats(column), 20_000)
            if attribute(column, "visibility") in HIDING["visibility"]:
                hidden.update(range(at, end))
            at = end
        for row in table.iter("{*}table-row") if hidden else ():
            at = 0
            for cell in list(row.iterchildren(*CELLS)):
                count = _repeats(cell)
                if len(cell) and not hidden.isdisjoint(range(at, at + count)):
                    for position, copy in enumerate(_unrepeated(cell, count), at):
                        if position in hidden:
                            _empty(copy)
                at += count


def _repeats(element: Element) -> int:
    return int(attribute(element, "number-columns-repeated") or 1)


def _unrepeated(cell: Element, count: int) -> list[Element]:
    for key in cell.keys():  # noqa: SIM118
        if key.endswith("number-columns-repeated"):
            del cell.attrib[key]
    copies = [deepcopy(cell) for _ in range(count - 1)]
    for copy in reversed(copies):
        cell.addnext(copy)
    return [cell, *copies]


def _fill_forms(body: Element) -> None:
    values = {}
    for control in chain.from_iterable(form for form in body.iter("{*}form")):
        if local(control) in ("checkbox", "radio"):
            state = attribute(control, "current-state") or attribute(control, "current-selected")
            value = f"{notation.checkbox(state in ('checked', 'true'))} "
            value += attribute(control, "label")
        else:
            chosen = (one for one in control if attribute(one, "current-selected") == "true")
            value = ", ".join(attribute(option, "label") for option in chosen)
        values[attribute(control, "id")] = value or attribute(control, "current-value")
    for shape in list(body.iter("{*}control")):
        remove(shape, leaving=values.get(attribute(shape, "control"), ""))
    for field in list(body.iter("{*}fieldmark", "{*}fieldmark-start")):  # a form from Word
        settings = [(attribute(one, "name"), attribute(one, "value")) for one in field]
        entries = [value for name, value in settings if name == "Dropdown_ListEntry"]
        if attribute(field, "type").endswith("CHECKBOX"):
            remove(field, leaving=notation.checkbox(("Checkbox_Checked", "true") in settings))
        elif entries and local(field) == "fieldmark":
            remove(field, leaving=entries[int(dict(settings).get("Dropdown_Selected", 0))])


def _take_comments(body: Element) -> tuple[Comment, ...]:
    annotations = list(body.iter("{*}annotation"))
    said = [(words_in(one), one.findtext("{*}creator") or "") for one in annotations]
    for annotation in annotations:
        annotation[:], annotation.text = [], None
    comments = tuple(
        Comment(author=author, text=plain(text), anchor=plain(_anchor(annotation)))
        for annotation, (text, author) in zip(annotations, said, strict=True)
        if text and attribute(annotation, "resolved") != "true"
    )
    for annotation in annotations:
        remove(annotation)
    return comments


def _anchor(annotation: Element) -> str:
    """The text up to the comment's end or, if that is elsewhere, its paragraph, cell or slide."""
    name, text = attribute(annotation, "name"), annotation.tail or ""
    for sibling in annotation.itersiblings():
        if local(sibling) == "annotation-end" and attribute(sibling, "name") == name:
            return text
        text += "".join(sibling.itertext()) + (sibling.tail or "")
    holder = next(annotation.iterancestors("{*}p", "{*}h", "{*}table-cell", "{*}page"), annotation)
    paragraphs = ("".join(one.itertext()) for one in holder.iter("{*}p", "{*}h"))
    return next(filter(None, paragraphs), "")
