"""Rewrite a page so that its plain text means what a browser would show."""

from copy import deepcopy

from lxml import etree
from lxml.html import HtmlElement

from agent.sources.documents import MAX_ELEMENTS, Unreadable
from agent.sources.formats import notation
from agent.sources.formats.office.package import convert
from agent.sources.formats.web import css

SCRIPTS: dict[str, notation.Script] = {"sup": "super", "super": "super", "sub": "sub"}
NO_VALUE = ("hidden", "password", "submit", "button", "reset", "image", "search")
MAX_SPAN = 1000

# The least that makes a page a book, which is the only way into anydoc's reader of MathML.
EPUB = {
    "META-INF/container.xml": b'<container><rootfiles><rootfile full-path="a"/></rootfiles>'
    b"</container>",
    "a": b'<package><manifest><item id="b" href="b" media-type="application/xhtml+xml"/>'
    b'</manifest><spine><itemref idref="b"/></spine></package>',
}


def simplify(page: HtmlElement) -> None:
    styles = css.styles_of(page)
    _write_formulas(page)
    for table in list(page.iter("table")):
        _unmerge_cells(table, styles)
    _drop_hidden(page, styles)
    _write_form_values(page)
    for element, style in styles.items():
        if element.tag == "span":
            if script := SCRIPTS.get(style.get("vertical-align", "")):
                element.tag = script[:3]
            elif any("line-through" in value for value in style.values()):
                element.tag = "del"
    for element in list(page.iter("strike")):
        element.tag = "del"
    for element in list(page.iter("summary", "legend", "address")):  # or it runs into what follows
        element.tag = "div"
    for element in reversed(list(page.iter("sup", "sub"))):
        text = notation.scripted(element.text_content(), SCRIPTS[str(element.tag)])
        link = element.find(".//a[@href]")
        address = "" if link is None else link.get("href", "")
        _become_text(element, text)
        if "://" in address:
            element.tag, element.attrib["href"] = "a", address


def _become_text(element: HtmlElement, text: str, tag: str = "span") -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def _write_formulas(page: HtmlElement) -> None:
    for script in list(page.iter("script")):
        if (kind := script.get("type", "")).startswith("math/tex"):
            _become_text(script, notation.formula(script.text or "", is_block="display" in kind))
            script.set("data-formula")
    for maths in list(page.iter("math")):
        latex = maths.findtext(".//annotation[@encoding='application/x-tex']")
        latex = latex or maths.get("alttext") or _latex_of(maths)
        is_block = maths.get("display") == "block"
        # KaTeX and MediaWiki hide the MathML, beside a drawing of it that gives no sound text.
        wrappers = (one for one in maths.iterancestors() if _is_formula_wrapper(one))
        holder = next(wrappers, maths)
        _become_text(holder, notation.formula(latex, is_block=is_block) if latex else "")
        holder.set("data-formula")


def _is_formula_wrapper(element: HtmlElement) -> bool:
    classes = element.get("class", "").split()
    return element.tag == "mjx-container" or "katex" in classes or "mwe-math-element" in classes


def _latex_of(maths: HtmlElement) -> str:
    markup = etree.tostring(maths, with_tail=False)
    book = convert(EPUB | {"b": b"<html><body><p>%b</p></body></html>" % markup}, "epub")
    inlines = [inline.text for block in book.blocks for inline in block.content or ()]
    return "".join(filter(None, [*inlines, *(block.text for block in book.blocks)]))


def _drop_hidden(page: HtmlElement, styles: dict[HtmlElement, css.Style]) -> None:
    for element in list(page.iter("*")):
        style = styles.get(element, {})
        is_marked = element.get("hidden", "until-found") != "until-found"
        is_closed = element.tag == "dialog" and element.get("open") is None
        is_unseen = is_marked or is_closed or element.tag in ("template", "rp", "rt")
        # A whole page is hidden only until its scripts have run.
        if (is_unseen or (style and css.is_hidden(style))) and element.tag not in ("html", "body"):
            if element.tag in ("td", "th"):
                _become_text(element, "", str(element.tag))
            elif element.getparent() is not None:
                element.drop_tree()
    for element, style in styles.items():
        if element.tag not in ("html", "body") and css.has_unseen_text(style):
            _drop_text(element, style, styles)


def _drop_text(
    element: HtmlElement, style: css.Style, styles: dict[HtmlElement, css.Style]
) -> None:
    element.text = None
    for child in element:
        child.tail = None
        if css.has_unseen_text(inherited := style | styles.get(child, {})):
            _drop_text(child, inherited, styles)


def _write_form_values(page: HtmlElement) -> None:
    for field in list(page.iter("input", "select", "textarea")):
        kind = field.get("type", "").lower()
        if field.tag == "select":
            value = ", ".join(one.text_content() for one in field.iterfind(".//option[@selected]"))
        elif kind in ("checkbox", "radio"):
            value = notation.checkbox(field.get("checked") is not None)
        else:
            value = "" if kind in NO_VALUE else field.get("value") or field.text or ""
        _become_text(field, value and f" {value} ")


def _unmerge_cells(table: HtmlElement, styles: dict[HtmlElement, css.Style]) -> None:
    """Every place that a merged cell covers gets a copy of it, so that each row stands alone."""
    if not table.xpath("boolean(.//*[@rowspan or @colspan])"):
        return
    above: dict[int, tuple[HtmlElement, int]] = {}  # by column: a cell, and the row after its last
    rows, size = table.xpath("tr | */tr"), 0
    for number, row in enumerate(rows):
        own, cells = list(row.iterchildren("td", "th")), list[HtmlElement]()
        above = {at: held for at, held in above.items() if held[1] > number}
        is_title = len(own) == 1 and not above
        while own or any(at >= len(cells) for at in above):
            if len(cells) in above:
                cells.append(_copy(above[len(cells)][0], styles))
                continue
            cell = own.pop(0) if own else row.makeelement("td")
            across, down = _span(cell, "colspan", 1), _span(cell, "rowspan", len(rows))
            for copy in range(1 if is_title and down == 1 else across):
                above[len(cells)] = (cell, number + down)
                cells.append(_copy(cell, styles) if copy else cell)
        row.extend(cells)
        if (size := size + len(cells)) > MAX_ELEMENTS:
            raise Unreadable("too_many_elements")


def _span(cell: HtmlElement, name: str, if_zero: int) -> int:
    span = cell.attrib.pop(name, "1").strip()
    return (min(int(span), MAX_SPAN) or if_zero) if span.isdecimal() else 1


def _copy(cell: HtmlElement, styles: dict[HtmlElement, css.Style]) -> HtmlElement:
    if cell.find(".//table") is not None:  # it lays the page out, and holds no value
        return cell.makeelement("td")
    copy = deepcopy(cell)
    for original, twin in zip(cell.iter(), copy.iter(), strict=True):
        if original in styles:
            styles[twin] = styles[original]
    return copy
