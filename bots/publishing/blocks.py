"""WordPress's block markup. Its editor flags a block that it would have written otherwise."""

import json
import re
from html import escape
from typing import Any

import lxml.html
from markdown_it.tree import SyntaxTreeNode as Node

from bots.publishing.markup import Article, html, is_simple_list, lone_image, note_html

_BRACKET = re.compile(r"(<pre.*?</pre>|<[^>]*>)|\[(?=[^\W\d])", re.DOTALL)


def blocks(article: Article, stamp: str) -> str:
    """The stamp is a class of the first block: a bare comment would open as a Classic block."""
    parts = [_block(node, "" if place else stamp) for place, node in enumerate(article.blocks)]
    if article.notes:
        items = [
            _wrap(
                "list-item", f'<li><a href="#mark-{n}" id="note-{n}">↑</a> {note_html(note)}</li>'
            )
            for n, note in enumerate(article.notes, 1)
        ]
        parts += [_separator(""), _element("list", "ol", "\n\n".join(items), ordered=True)]
    markup = "\n\n".join(parts or [_element("paragraph", "p", "", stamp)])
    # Outside code blocks, the editor writes an entity back as a bracket. But it keeps a span.
    return _inert(_BRACKET.sub(lambda found: found[1] or "<span>[</span>", markup))


def meaning(markup: str) -> list[object]:
    """The same after the editor has written it anew, as it does when somebody presses Publish."""
    # It leaves out a setting that is its default, and newer editors add two classes.
    markup = markup.replace('"hasFixedLayout":false,', "").replace('{"hasFixedLayout":false} ', "")
    parts: list[object] = []
    for node in lxml.html.document_fromstring(f"<body>{markup}").iter():
        attributes = dict(node.items())
        classes = set(attributes.pop("class", "").split()) - {"wp-block-heading", "wp-block-list"}
        name = node.tag if isinstance(node.tag, str) else "comment"
        parts.append([name, attributes, sorted(classes), node.text, node.tail])
    return parts


def text(words: str) -> str:
    """For a title, an excerpt or a tag, which WordPress reads as HTML too."""
    return _inert(escape(words, quote=False))


def _inert(markup: str) -> str:
    """An address on a line of its own would be embedded, and a shortcode runs even in code."""
    # Not `&#91;`, which one pass over shortcodes turns back into a bracket for the next.
    markup = re.sub(
        r"(^|>)(\s*https?:)//", r"\1\2&#047;&#047;", markup, flags=re.MULTILINE | re.IGNORECASE
    )
    # For an Author, WordPress turns `&amp;#60;` into the character that it spells.
    return markup.replace("[", "&#091;").replace("&amp;#", "&amp;&#035;")


def _block(node: Node, stamp: str = "") -> str:
    if image := lone_image(node):
        number = {"id": image.meta["id"]} if image.meta.get("id") else {}
        return _element("image", "figure", html(image), stamp, "wp-block-image", **number)
    match node.type:
        case "paragraph":
            return _element("paragraph", "p", html(*node.children), stamp)
        case "heading":
            level = {} if node.tag == "h2" else {"level": int(node.tag[1])}
            return _element("heading", node.tag, html(*node.children), stamp, **level)
        case "fence" | "code_block":
            language = [f"language-{name}" for name in re.findall(r"\A\w+", node.info, re.ASCII)]
            code = f"<code>{escape(node.content.rstrip(), quote=False)}</code>"
            return _element("code", "pre", code, _classes(*language, stamp), "wp-block-code")
        case "blockquote":
            inner = "\n\n".join(map(_block, node.children))
            return _element("quote", "blockquote", inner, stamp, "wp-block-quote")
        case "table":
            rows = _table(node)
            return _element("table", "figure", rows, stamp, "wp-block-table", hasFixedLayout=False)
        case "hr":
            return _separator(stamp)
    if is_simple_list(node):
        return _list(node, stamp)
    return _wrap("html", f'<div class="{stamp}">{html(node)}</div>' if stamp else html(node))


def _list(node: Node, stamp: str = "") -> str:
    items = [
        _wrap("list-item", f"<li>{html(*line.children)}{''.join(map(_list, below))}</li>")
        for line, *below in (item.children for item in node.children)
    ]
    order = {"ordered": True, **node.attrs} if node.tag == "ol" else {}
    return _element("list", node.tag, "\n\n".join(items), stamp, "", **order)


def _table(node: Node) -> str:
    if node.tag in ("th", "td"):
        side = str(node.attrs.get("style", "")).removeprefix("text-align:")
        aligned = f' class="has-text-align-{side}" data-align="{side}"' if side else ""
        return f"<{node.tag}{aligned}>{html(*node.children)}</{node.tag}>"
    return f"<{node.tag}>{''.join(map(_table, node.children))}</{node.tag}>"


def _separator(stamp: str) -> str:
    classes = _classes("wp-block-separator has-alpha-channel-opacity", stamp)
    return _wrap("separator", f'<hr class="{classes}"/>', **({"className": stamp} if stamp else {}))


def _element(
    name: str, tag: str, inner: str, custom: str = "", own: str = "", /, **settings: Any
) -> str:
    """`own` is the class that the block always has, and `custom` is what was added to it."""
    attributes = f' class="{_classes(own, custom)}"' if own or custom else ""
    if "start" in settings:
        attributes += f' start="{settings["start"]}"'
    if custom:
        settings["className"] = custom
    return _wrap(name, f"<{tag}{attributes}>{inner}</{tag}>", **settings)


def _wrap(name: str, markup: str, **settings: Any) -> str:
    encoded = f"{json.dumps(settings, separators=(',', ':'))} " if settings else ""
    return f"<!-- wp:{name} {encoded}-->\n{markup}\n<!-- /wp:{name} -->"


def _classes(*names: str) -> str:
    return " ".join(filter(None, names))
