"""A Word document as the Markdown that its author would have typed."""

from collections import defaultdict

from lxml import etree

from agent.sources.documents import Contents, Gap
from agent.sources.formats import notation, symbols
from agent.sources.formats.file import File
from agent.sources.formats.office.docx_styles import Styles, is_on
from agent.sources.formats.office.package import (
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
from agent.sources.formats.office.rendering import described, plain, render
from memory.comments import Comment

SCRIPTS = {"superscript": "super", "subscript": "sub"}
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def read_docx(file: File) -> Contents:
    package = Package(file.data)
    comments, has_headers = _mend(package)
    contents = render(package.convert("docx"))
    gaps = (*contents.gaps, *[Gap("page_headers")] * has_headers)
    return Contents(contents.text, gaps, comments)


def _mend(package: Package) -> tuple[tuple[Comment, ...], bool]:
    main = package.main_part()
    styles = Styles(next(package.related_xml(main, "styles"), None))
    stories = [package.xml(main), *package.related_xml(main, "footnotes", "endnotes")]
    for story in stories:
        _accept_changes(story)
        _fill_forms(story)
        _mend_runs(story, styles)
        _unwrap_rows_and_cells(story)
        for picture in story.iter("{*}docPr"):
            picture.set("descr", described(picture.get("name", ""), picture.get("descr", "")))
    comments = _comments(package, main, stories)
    _join_list_paragraphs(stories[0], styles)
    styles.adapt(stories[0], next(package.related_xml(main, "numbering"), None))
    margins = package.related_xml(main, "header", "footer")
    return comments, any(says_something(words_in(margin, "{*}t")) for margin in margins)


def _accept_changes(story: Element) -> None:
    for change in list(story.iter("{*}del", "{*}moveFrom", "{*}cellDel")):
        properties = change.getparent()
        owner = None if properties is None else properties.getparent()
        if owner is not None and local(properties) in ("trPr", "tcPr"):
            remove(owner)
        elif owner is not None and local(owner) == "pPr":
            _join_to_next(owner.getparent())  # the paragraph's end was deleted
        else:
            remove(change)


def _join_to_next(paragraph: Element | None) -> None:
    following = None if paragraph is None else next(paragraph.itersiblings("{*}p", "{*}tbl"), None)
    if paragraph is not None and following is not None and local(following) == "p":
        start = int(following.find("{*}pPr") is not None)
        following[start:start] = [child for child in paragraph if local(child) != "pPr"]
        remove(paragraph)


def _fill_forms(story: Element) -> None:
    for prompt in list(story.iter("{*}showingPlcHdr")):  # "Click here to enter text"
        control = next(prompt.iterancestors("{*}sdt"))
        for text in control.iter("{*}t") if is_on(prompt) else ():
            text.text = ""
    for field in list(story.iter("{*}ffData")):
        if (box := field.find("{*}checkBox")) is not None:
            state = box.find("{*}checked")
            value = notation.checkbox(is_on(box.find("{*}default") if state is None else state))
        elif (menu := field.find("{*}ddList")) is not None:
            chosen = attribute(menu.find("{*}result")) or attribute(menu.find("{*}default")) or 0
            value = "".join(map(attribute, menu.findall("{*}listEntry")[int(chosen) :][:1]))
        else:
            continue
        _replace_field(next(field.iterancestors("{*}r")), value)


def _replace_field(first_run: Element, value: str) -> None:
    for run in [first_run, *first_run.itersiblings("{*}r")]:
        ends = any(attribute(one, "fldCharType") == "end" for one in run.iter("{*}fldChar"))
        run[:] = run.findall("{*}rPr")
        if ends:
            break
    add(first_run, "t", value).set(XML_SPACE, "preserve")


def _mend_runs(story: Element, styles: Styles) -> None:
    """Take out what is hidden, and mark what is raised, lowered or code."""
    is_plain_paper = next(story.iter("{*}background", "{*}anchor", "{*}pict"), None) is None
    _spell_out(story)
    for paragraph in list(story.iter("{*}p")):
        inherited = styles.of_paragraph(paragraph)
        for run in list(paragraph.iter("{*}r")):
            look = styles.of_run(run, inherited)
            if not look:
                continue
            if symbols.is_symbol_font(font := look.get("font", "")):
                for text in run.iterfind("{*}t"):
                    text.text = symbols.as_shown(text.text or "", font)
            is_white = is_plain_paper and look.get("color", "").upper() == "FFFFFF"
            if look.get("vanish") == "on" or (is_white and _is_on_paper(paragraph, look)):
                # A field's own marks stay, or the text after them would be taken for its code.
                run[:] = run.findall("{*}fldChar")
            elif kind := SCRIPTS.get(look.get("vertAlign", "")) or look.get("code"):
                for text in run.findall("{*}t"):
                    text.text = marked(text.text, kind)


def _spell_out(story: Element) -> None:
    """Make text of the characters that Word keeps as elements."""
    for element in list(story.iter("{*}noBreakHyphen", "{*}sym", "{*}ruby")):
        match local(element):
            case "sym":
                character = chr(int(attribute(element, "char"), 16))
                text = symbols.as_shown(character, attribute(element, "font"))
            case "ruby":  # characters, with their pronunciation above
                text = "".join(one.text or "" for one in element.iterfind("{*}rubyBase//{*}t"))
            case _:
                text = "-"
        element.clear()
        element.tag, element.text = etree.QName(element, "t").text, text


def _is_on_paper(paragraph: Element, look: dict[str, str]) -> bool:
    is_shaded = "shd" in look or "highlight" in look or paragraph.find("*/{*}shd") is not None
    return local(paragraph.getparent()) == "body" and not is_shaded


def _unwrap_rows_and_cells(story: Element) -> None:
    """A form may put a control around a row or a cell."""
    for control in list(story.iter("{*}sdt")):
        if local(control.getparent()) in ("tbl", "tr"):
            for child in control.findall("{*}sdtContent/*"):
                control.addprevious(child)
            remove(control)


def _join_list_paragraphs(body: Element, styles: Styles) -> None:
    """A later paragraph of a list item is tied to it by its style alone."""
    for style in list(body.iter("{*}pStyle")) if styles.has("list continue") else ():
        paragraph = next(style.iterancestors("{*}p"))
        item = paragraph.getprevious()
        is_continued = styles.name(attribute(style)).startswith("list continue")
        if is_continued and item is not None and local(item) == "p" and styles.is_item(item):
            add(add(item, "r"), "t", NEW_PARAGRAPH)
            item.extend(child for child in paragraph if local(child) != "pPr")
            remove(paragraph)


def _comments(package: Package, main: str, stories: list[Element]) -> tuple[Comment, ...]:
    """Those that are still open, in the order of the text."""
    found = {
        attribute(comment, "id"): comment
        for part in package.related_xml(main, "comments")
        for comment in part.iter("{*}comment")
    }
    states = [one for part in package.related_xml(main, "commentsExtended") for one in part]
    resolved = {attribute(one, "paraId") for one in states if attribute(one, "done") == "1"}
    resolved |= {attribute(s, "paraId") for s in states if attribute(s, "paraIdParent") in resolved}
    comments = []
    for name, anchor in _anchors(stories).items() if found else ():
        comment = found.get(name)
        if comment is None or resolved & {attribute(p, "paraId") for p in comment.iter("{*}p")}:
            continue
        if text := words_in(comment, "{*}t"):
            comments.append(Comment(author=attribute(comment, "author"), text=text, anchor=anchor))
    return tuple(comments)


def _anchors(stories: list[Element]) -> dict[str, str]:
    """The text in each comment's range or, for a comment at one point, its paragraph."""
    ranges: dict[str, list[str]] = defaultdict(list)
    anchors, unclosed = {}, set[str]()
    tags = ("commentRangeStart", "commentRangeEnd", "commentReference", "p", "t", "br", "tab")
    for element in (one for story in stories for one in story.iter(*(f"{{*}}{t}" for t in tags))):
        match local(element):
            case "commentRangeStart":
                unclosed.add(attribute(element, "id"))
            case "commentRangeEnd":
                unclosed.discard(attribute(element, "id"))
            case "commentReference":
                name, paragraph = attribute(element, "id"), next(element.iterancestors("{*}p"))
                anchors[name] = "".join(ranges[name]).strip() or words_in(paragraph, "{*}t")
            case tag:
                for name in unclosed:
                    ranges[name].append(element.text or "" if tag == "t" else " ")
    return {name: plain(anchor) for name, anchor in anchors.items()}
