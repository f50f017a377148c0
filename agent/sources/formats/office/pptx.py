"""PowerPoint slides, each under its title and with its speaker's notes."""

from lxml import etree

from agent.sources.documents import Contents
from agent.sources.formats import symbols
from agent.sources.formats.file import File
from agent.sources.formats.office.package import (
    Element,
    Package,
    add,
    attribute,
    local,
    marked,
    relation_id,
    remove,
    words_in,
)
from agent.sources.formats.office.rendering import plain, render
from memory.comments import Comment

NOTES = "Speaker's notes: "
TITLES = ("title", "ctrTitle")


def read_pptx(file: File) -> Contents:
    package = Package(file.data)
    main = package.main_part()
    slides = package.related(main, "slide")
    authors = {
        author.get("id"): author.get("name", "")
        for part in package.related_xml(main, "commentAuthors", "authors")
        for author in part
    }
    comments = []
    for number, entry in enumerate(package.xml(main).findall("{*}sldIdLst/{*}sldId"), 1):
        name = slides[relation_id(entry)]
        slide = package.xml(name)
        if slide.get("show") in ("0", "false"):
            remove(entry)
            continue
        for part in (slide, *package.related_xml(name, "notesSlide", "diagramData", "chart")):
            _mend(part)
        for notes in package.related_xml(name, "notesSlide"):
            _label(notes)
        title = _title(slide, number)
        comments += [
            Comment(author=authors.get(remark.get("authorId"), ""), text=text, anchor=title)
            for part in package.related_xml(name, "comments")
            for remark in part.iter("{*}cm", "{*}reply")
            if (text := _text_of(remark))
        ]
    return render(package.convert("pptx"))._replace(comments=tuple(comments))


def _mend(part: Element) -> None:
    for properties in list(part.iter("{*}cNvPr")):
        if properties.get("hidden") in ("1", "true"):
            remove(list(properties.iterancestors())[1])
    for run in part.iter("{*}r"):
        for font in run.iterfind("{*}rPr/*[@typeface]"):
            for text in run.iterfind("{*}t") if local(font) in ("latin", "sym") else ():
                name, is_spare = attribute(font, "typeface"), local(font) == "sym"
                text.text = symbols.as_shown(text.text or "", name, only_private=is_spare)
        # In thousandths of a percent, or as a percentage in a strict file.
        if baseline := float(attribute(run.find("{*}rPr"), "baseline").rstrip("%") or 0):
            for text in run.iterfind("{*}t"):
                text.text = marked(text.text, "super" if baseline > 0 else "sub")


def _placeholders(part: Element, *kinds: str) -> list[Element]:
    shapes = part.iter("{*}sp")
    return [shape for shape in shapes if attribute(shape.find("*/*/{*}ph"), "type") in kinds]


def _label(notes: Element) -> None:
    shapes = _placeholders(notes, "body") or _placeholders(notes, "")
    for text in (text for shape in shapes for text in shape.iter("{*}t")):
        if text.text and text.text.strip():
            text.text = NOTES + text.text
            return


def _title(slide: Element, number: int) -> str:
    """Put the title first. A slide that has none gets one, or it would run on from the last."""
    tree = next(slide.iter("{*}spTree"))
    for shape in _placeholders(slide, *TITLES):
        if title := plain(words_in(shape, "{*}t")):
            tree.insert(0, shape)
            return title
    shape, title = add(tree, "sp"), f"Slide {number}"
    add(add(add(shape, "nvSpPr"), "nvPr"), "ph", type="title")
    drawing = etree.QName(slide).namespace or ""
    paragraph = f"{{{drawing.replace('presentationml', 'drawingml')}}}p"
    add(add(etree.SubElement(add(shape, "txBody"), paragraph), "r"), "t", title)
    tree.insert(0, shape)
    return title


def _text_of(remark: Element) -> str:
    if any(one.get("status") == "resolved" for one in (remark, *remark.iterancestors())):
        return ""
    return " ".join(
        words_in(child, "{*}t") if local(child) == "txBody" else child.text or ""
        for child in remark.iterchildren("{*}text", "{*}txBody")
    )
