"""Plain text, for wherever Markdown's marks would show: a social post, an email, a form."""

import textwrap
from collections.abc import Iterable

from markdown_it.tree import SyntaxTreeNode

from bots.export.parsing import parse


def as_text(markdown: str) -> str:
    """Without its images, which go beside it as files."""
    body, notes = parse(markdown)
    listed = (f"[{n}] {_block(SyntaxTreeNode(note))}" for n, note in enumerate(notes, 1))
    return _joined("\n\n", [_block(SyntaxTreeNode(body)), _joined("\n", listed)])


def _joined(separator: str, parts: Iterable[str]) -> str:
    return separator.join(filter(None, parts))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "inline":
            return _span(node).strip()
        case "fence" | "code_block":
            return node.content.rstrip("\n")
        case "hr":
            return "---"
        case "blockquote":
            return textwrap.indent(_joined("\n\n", map(_block, node.children)), "> ")
        case "bullet_list" | "ordered_list":
            items = enumerate(node.children, int(node.attrs.get("start", 1)))
            is_ordered = node.type == "ordered_list"
            return "\n".join(_item(f"{n}. " if is_ordered else "• ", item) for n, item in items)
        case "table" | "thead" | "tbody":
            return _joined("\n", map(_block, node.children))
        case "tr":
            return " | ".join(map(_block, node.children))
    return _joined("\n\n", map(_block, node.children))


def _item(marker: str, item: SyntaxTreeNode) -> str:
    text = _joined("\n", map(_block, item.children))
    return marker + textwrap.indent(text, " " * len(marker)).lstrip()


def _span(node: SyntaxTreeNode) -> str:
    words = "".join(map(_span, node.children))
    match node.type:
        case "text" | "code_inline":
            return node.content
        case "maths":
            return node.content.strip()
        case "softbreak" | "hardbreak":
            return "\n"
        case "footnote_ref":
            return f"[{node.meta['number']}]"
        case "s":  # without its marks, it would say the opposite
            return f"~{words}~"
        case "link":
            address = str(node.attrs["href"]).removeprefix("mailto:")
            is_spelled_out = node.markup == "autolink" or words == address
            return words if is_spelled_out else f"{words} ({address})".lstrip()
    return words
