"""An Excel workbook, with numbers as its cells show them. anydoc leaves out what is hidden."""

import re
from datetime import date, timedelta

from agent.sources.documents import Contents, Gap, first_few
from agent.sources.formats import symbols
from agent.sources.formats.file import File
from agent.sources.formats.office.package import (
    Element,
    Package,
    add,
    attribute,
    marked,
    relation_id,
    words_in,
)
from agent.sources.formats.office.rendering import render
from memory.comments import Comment

SCRIPTS = {"superscript": "super", "subscript": "sub"}
# In a number format: what is quoted, escaped or in brackets, and so says nothing of the number.
LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
# The second part of a format is for negative numbers, and may show the sign by colour alone.
UNSIGNED_NEGATIVE = re.compile(r"^([^;]*;\[[A-Za-z]+\d*\])(?![^;]*[-−(▲△])")
BUILT_IN_FORMATS = {"17": "mmm-yy"}


def read_xlsx(file: File) -> Contents:
    package = Package(file.data)
    gaps, comments = _mend(package)
    text = render(package.convert("xlsx"), is_spreadsheet=True).text
    return Contents(text, tuple(gaps), tuple(comments))


def _mend(package: Package) -> tuple[list[Gap], list[Comment]]:
    main = package.main_part()
    workbook, parts = package.xml(main), package.related(main, "worksheet", "chartsheet")
    is_1904 = attribute(workbook.find("{*}workbookPr"), "date1904") in ("1", "true")
    epoch = date(1904, 1, 1) if is_1904 else date(1899, 12, 30)
    months, struck, strings = set[str](), set[str](), list[Element]()
    for styles in package.related_xml(main, "styles"):
        months, struck = _mend_formats(styles), _struck_styles(styles)
    for shared in package.related_xml(main, "sharedStrings"):
        _mend_runs(shared)
        strings = list(shared)
    uncalculated, comments, pictures = [], list[Comment](), 0
    for entry in workbook.iterfind("{*}sheets/{*}sheet"):
        name = parts.get(relation_id(entry))
        if not name or entry.get("state", "visible") != "visible":
            continue
        sheet, title = package.xml(name), entry.get("name")
        _mend_runs(sheet)
        _name_months(sheet, months, epoch)
        _strike_out(sheet, struck, strings)
        uncalculated += [f"{title}!{cell.get('r')}" for cell in _uncalculated(sheet)]
        for drawing in package.related_xml(name, "drawing"):
            pictures += len(list(drawing.iter("{*}pic", "{*}graphicFrame")))
            _add_text_boxes(drawing, comments, title or "")
        for notes in package.related_xml(name, "comments"):
            comments += _notes(notes, title or "")
    gaps = [Gap("uncalculated", first_few(uncalculated, 5))] if uncalculated else []
    return gaps + [Gap("pictures", str(pictures))] * bool(pictures), comments


def _mend_formats(styles: Element) -> set[str]:
    """Give negative numbers their sign. Return the cell styles that show a month but no day."""
    codes = dict(BUILT_IN_FORMATS)
    for one in styles.iterfind("{*}numFmts/{*}numFmt"):
        code = codes[one.get("numFmtId", "")] = one.get("formatCode", "")
        one.set("formatCode", UNSIGNED_NEGATIVE.sub(r"\1-", code))
    return {
        str(position)
        for position, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if set(LITERAL.sub("", codes.get(style.get("numFmtId", ""), "")).lower()) & set("ymdh")
        == {"y", "m"}
    }


def _mend_runs(part: Element) -> None:
    for look in part.iter("{*}rPr"):
        kind = SCRIPTS.get(attribute(look.find("{*}vertAlign")))
        for text in look.itersiblings("{*}t"):
            text.text = symbols.as_shown(text.text or "", attribute(look.find("{*}rFont")))
            text.text = marked(text.text, kind) if kind else text.text
            text.text = f"~~{text.text}~~" if _is_struck(look) else text.text


def _is_struck(font: Element) -> bool:
    return any(attribute(one) not in ("0", "false") for one in font.iterfind("{*}strike"))


def _struck_styles(styles: Element) -> set[str]:
    fonts = {str(at) for at, one in enumerate(styles.iterfind("{*}fonts/*")) if _is_struck(one)}
    cells = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(at) for at, style in cells if style.get("fontId") in fonts}


def _strike_out(sheet: Element, styles: set[str], strings: list[Element]) -> None:
    for cell in [one for one in sheet.iter("{*}c") if one.get("s") in styles] if styles else ():
        value = cell.findtext("{*}v") or ""
        holder = strings[int(value)] if value and cell.get("t") == "s" else cell
        if text := "".join(holder.itertext("{*}t")) or value:
            _write(cell, f"~~{text.replace('~~', '')}~~")


def _write(cell: Element, text: str) -> None:
    cell[:] = []
    cell.set("t", "inlineStr")
    add(add(cell, "is"), "t", text)


def _name_months(sheet: Element, styles: set[str], epoch: date) -> None:
    """anydoc writes every date in full, which would turn a month into its first day."""
    for cell in list(sheet.iter("{*}c")) if styles else ():
        if cell.get("s") in styles and cell.get("t", "n") == "n":
            days = float(cell.findtext("{*}v") or 0)
            if 0 < days < (date.max - epoch).days:
                _write(cell, f"{epoch + timedelta(days):%B %Y}")


def _uncalculated(sheet: Element) -> list[Element]:
    """A program that writes a formula may leave it to Excel to work out."""
    cells = (cell for formula in sheet.iter("{*}f") for cell in formula.iterancestors("{*}c"))
    return [cell for cell in cells if not cell.findtext("{*}v") and cell.get("t") != "str"]


def _add_text_boxes(drawing: Element, comments: list[Comment], sheet: str) -> None:
    """A box floats over the cells, as a remark on its sheet."""
    for shape in drawing.iter("{*}sp"):
        is_hidden = attribute(shape.find("*/{*}cNvPr"), "hidden") in ("1", "true")
        if not is_hidden and (text := words_in(shape, "{*}t")):
            comments.append(Comment(author="", text=text, anchor=sheet))


def _notes(part: Element, sheet: str) -> list[Comment]:
    authors = {str(at): one.text or "" for at, one in enumerate(part.iter("{*}author"))}
    return [
        Comment(
            author=authors.get(note.get("authorId", ""), ""),
            text=" ".join("".join(note.itertext("{*}t")).split()),
            anchor=f"{sheet}!{note.get('ref')}",
        )
        for note in part.iter("{*}comment")
    ]
