"""An article's Markdown, changed only so that a site generator shows it and runs none of it."""

from collections.abc import Mapping
from urllib.parse import unquote

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from agent.document.markdown import line_starts, stretches
from bots.export.parsing import PARSER, printable
from bots.publishing.static_site import Generator

_ESCAPE = r"\\.(*SKIP)(*FAIL)"
_AUTOLINK = r"<(?:https?://|mailto:|[\w.+-]+@)[^\s<>]*>(*SKIP)(*FAIL)"
_TAG = regex.compile(rf"{_ESCAPE}|{_AUTOLINK}|<(?=[\w/!?])", regex.IGNORECASE)
# A link that runs a script, and kramdown's way to give any element an attribute.
_ACTIVE = regex.compile(
    rf"{_ESCAPE}|\](?=[(:]\s*<?(?:javascript:|vbscript:|data:|\w*&#?\w+;|\w+\\:))|\{{(?=:)",
    regex.IGNORECASE,
)
# Hugo and Astro strike out the middle of "3~5, 7~9", and Hugo reads `{…}` after a heading as its
# attributes. An anchor, `{#name}`, is left to the author.
_MISREAD = regex.compile(
    rf"{_ESCAPE}|{_AUTOLINK}|https?://[!-~]*(*SKIP)(*FAIL)|(?<=[^\s~])~(?!~)"
    r"|\{(?![{<%]|#[\w-]+\})(?=[^\n{]{0,200}[=.][^\n]{0,1000}\}[ \t#]*\r?$)",
    regex.MULTILINE,
)
_SCRIPT = regex.compile(r"\s*(?:javascript|vbscript|data):", regex.IGNORECASE)
_BOLD = regex.compile(r"\*\*([^*\s][^*\n]*)\*\*")
_WIDE_MARK = regex.compile(r"(?=\p{P})[^\x00-\x7f]")
_SHORTCODE = regex.compile(
    r"\{\{(?:(<)((?:(?!\{\{).)*?)(>)|(%)((?:(?!\{\{).)*?)(%))\}\}|\{\{(?=[<%])"
)

# As a generator reads, which knows no maths and follows any link.
_GENERATOR = MarkdownIt("commonmark").enable("table")
_GENERATOR.validateLink = lambda url: True  # type: ignore[method-assign]


def site_markdown(markdown: str, images: Mapping[str, str], generator: Generator | None) -> str:
    """`images` has the address of each, by its name."""
    text = f"\n{printable(markdown)}"  # so that an opening rule is not read as front matter
    text = "".join(a + _placed(b, images) for a, b in stretches(text, frozenset(["image"])))
    text = "".join(
        _prose(prose) + (regex.sub(r"<(?=[\w/!?])", "< ", kept) if kept[:1] == "$" else kept)
        for prose, kept in stretches(text, frozenset(["code", "maths"]))
    )
    while (safer := _escaped_again(text)) != text:
        text = safer
    if generator == "Hugo":
        text = _SHORTCODE.sub(_commented, text)
    elif generator in ("Jekyll", "Eleventy"):  # GitHub Pages' Jekyll has no `render_with_liquid`
        text = regex.sub(r"\{(?=[{%])", '{{ "{" }}', text)
    return text.strip("\n") + "\n"


def _placed(image: str, addresses: Mapping[str, str]) -> str:
    for token in PARSER.parseInline(image)[0].children or ():
        if address := addresses.get(unquote(str(token.attrs.get("src")))):
            return f"![{token.content}]({address})"
    return image


def _prose(text: str) -> str:
    return _BOLD.sub(_closable, _MISREAD.sub(r"\\\g<0>", _inert(text)))


def _inert(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", _TAG.sub("&lt;", text))


def _escaped_again(text: str) -> str:
    """What we took for code or maths is not always that to a generator, once HTML is escaped."""
    starts = line_starts(text)
    blocks = {tuple(one.map) for one in _GENERATOR.parse(text) if one.map and _is_active(one)}
    for first, after in sorted(blocks, reverse=True):
        start, end = starts[first], starts[after]
        text = text[:start] + _inert(text[start:end]) + text[end:]
    return text


def _is_active(token: Token) -> bool:
    is_script = _SCRIPT.match(str(token.attrs.get("href", "")))
    is_html = token.type in ("html_block", "html_inline")
    return bool(is_html or is_script or any(map(_is_active, token.children or ())))


def _closable(bold: regex.Match[str]) -> str:
    """CommonMark does not end the bold in `**注意：**正文`. A zero-width space lets it."""
    start, end = ("\u200b" if _WIDE_MARK.match(edge) else "" for edge in (bold[1][0], bold[1][-1]))
    return f"**{start}{bold[1]}{end}**"


def _commented(shortcode: regex.Match[str]) -> str:
    """Hugo prints a commented shortcode. One that never closes can only be broken up."""
    if not shortcode.lastindex:
        return "{\u2060{"
    opening, inner, closing = (part for part in shortcode.groups() if part is not None)
    return "{{" + f"{opening}/*{inner}*/{closing}" + "}}"
