"""The comments of an OpenDocument file, which stand in the middle of its text."""

from agent.sources.formats.office.package import Element, attribute, local, remove, words_in
from agent.sources.formats.office.rendering import plain
from memory.comments import Comment


def take_comments(body: Element) -> tuple[Comment, ...]:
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
