"""reStructuredText, by way of the HTML that docutils makes of it."""

from html import escape

from docutils import nodes
from docutils.core import publish_doctree, publish_from_doctree

from agent.sources.documents import Contents, Gap
from agent.sources.formats.file import File
from agent.sources.formats.web.html import parse, to_markdown
from agent.sources.formats.web.simplifying import simplify

SETTINGS = {
    "file_insertion_enabled": False,  # or `include` would read this machine's files
    "raw_enabled": False,
    "_disable_config": True,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "initial_header_level": 1,
    "syntax_highlight": "none",
    "math_output": "MathJax none",
    "embed_stylesheet": False,
    "toc_backlinks": False,
    "footnote_backlinks": False,
    "line_length_limit": 1_000_000,
    "output_encoding": "unicode",
}


def read_rst(file: File) -> Contents:
    tree = publish_doctree(
        file.text(), settings_overrides=SETTINGS | {"report_level": 2, "warning_stream": False}
    )
    for message in list(tree.findall(nodes.system_message)):
        # Sphinx's directives are unknown here. What they hold is kept as it was typed.
        message.parent.replace(message, list(message.findall(nodes.literal_block)))
    for role in list(tree.findall(nodes.problematic)):
        role.replace_self(nodes.inline("", role.astext()))
    for section in list(tree.findall(nodes.section)):
        if "system-messages" in section["classes"]:
            section.parent.remove(section)
    pictures = list(tree.findall(nodes.image))
    for picture in pictures:  # the writer would open the files that they name
        picture.parent.remove(picture)
    for maths in [*tree.findall(nodes.math), *tree.findall(nodes.math_block)]:
        display = "block" if isinstance(maths, nodes.math_block) else "inline"
        tag = f'<math display="{display}" alttext="{escape(maths.astext())}"></math>'
        maths.replace_self(nodes.raw("", tag, format="html"))
    for note in [*tree.findall(nodes.footnote_reference), *tree.findall(nodes.footnote)]:
        _write_as_markdown(note)
    page = parse(publish_from_doctree(tree, writer="html5", settings_overrides=SETTINGS))
    simplify(page)
    for literal in page.find_class("literal"):
        literal.tag = "code" if literal.tag == "span" else literal.tag
    gaps = (Gap("pictures", str(len(pictures))),) if pictures else ()
    return Contents(to_markdown(next(page.iter("body"))), gaps)


def _write_as_markdown(note: nodes.Element) -> None:
    """A footnote or its mark. A bare `[1]` would pass for a citation."""
    label, *blocks = note.children
    text = f"[^{label.astext()}]" + ":" * bool(blocks)
    text += "".join(f" {' '.join(block.astext().split())}" for block in blocks)
    note.replace_self(nodes.paragraph("", text) if blocks else nodes.inline("", text))
