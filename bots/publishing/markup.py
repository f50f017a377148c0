"""An article as the HTML that a CMS is sent. Its own HTML is shown as code, and never runs."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from bots.export.parsing import PARSER, parse
from bots.publishing.destination import Post

LISTS = ("bullet_list", "ordered_list")


class Upload(NamedTuple):
    url: str
    id: int | None = None


class Article(NamedTuple):
    blocks: list[Node]
    notes: list[list[Node]]


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, options: object, env: object) -> str:
        image = tokens[idx]
        number = f' class="wp-image-{image.meta["id"]}"' if image.meta.get("id") else ""
        source = escape(str(image.attrs["src"]))
        return f'<img src="{source}" alt="{escape(image.content)}"{number}/>'

    def softbreak(self, tokens: Sequence[Token], idx: int, options: object, env: object) -> str:
        return "<br>"

    hardbreak = softbreak

    def maths(self, tokens: Sequence[Token], idx: int, options: object, env: object) -> str:
        """Both editors drop MathML."""
        return f"<code>${escape(' '.join(tokens[idx].content.split()))}$</code>"

    def footnote_ref(self, tokens: Sequence[Token], idx: int, options: object, env: object) -> str:
        number = tokens[idx].meta["number"]
        name = f' id="mark-{number}"' if tokens[idx].meta["is_first"] else ""
        return f'<sup><a href="#note-{number}"{name}>{number}</a></sup>'


def article(post: Post, uploads: Mapping[str, Upload]) -> Article:
    # The blank line keeps an opening rule from being read as front matter.
    body, notes = parse(f"\n{post.markdown}")
    alts = {image.name: image.alt for image in post.images}
    for block in (block for tokens in (body, *notes) for block in tokens):
        for image in (span for span in block.children or () if span.type == "image"):
            if upload := uploads.get(name := unquote(str(image.attrs["src"]))):
                image.attrs["src"], image.meta["id"] = upload
                image.content = alts[name] or image.content
    return Article(Node(body).children, [Node(note).children for note in notes])


def html(*nodes: Node) -> str:
    tokens = [token for node in nodes for token in node.to_tokens()]
    return str(_Renderer().render(tokens, PARSER.options, {})).strip()


def spans(block: Node) -> list[Node]:
    """Of a paragraph, a heading or a cell."""
    return [span for span in block.children[0].children if span.type != "text" or span.content]


def lone_image(block: Node) -> Node | None:
    found = spans(block) if block.type == "paragraph" else []
    return found[0] if [span.type for span in found] == ["image"] else None


def is_simple_list(block: Node) -> bool:
    """Whether each item is a line and at most a list below it, which is all the editors hold."""
    return block.type in LISTS and all(
        len(item.children) in (1, 2)
        and item.children[0].type == "paragraph"
        and all(map(is_simple_list, item.children[1:]))
        for item in block.children
    )


def note_html(note: Sequence[Node]) -> str:
    """A footnote, with a line break in place of each new paragraph."""
    return "<br>".join(html(*b.children) if b.type == "paragraph" else html(b) for b in note)
