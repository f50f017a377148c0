"""An article's Markdown, changed only so that a site generator shows it and runs none of it."""

from collections.abc import Mapping
from urllib.parse import unquote

import regex

from agent.document.markdown import stretches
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
_BOLD = regex.compile(r"\*\*([^*\s][^*\n]*)\*\*")
_WIDE_MARK = regex.compile(r"(?=\p{P})[^\x00-\x7f]")
_SHORTCODE = regex.compile(
    r"\{\{(?:(<)((?:(?!\{\{).)*?)(>)|(%)((?:(?!\{\{).)*?)(%))\}\}|\{\{(?=[<%])"
)


def site_markdown(markdown: str, images: Mapping[str, str], generator: Generator | None) -> str:
    """`images` has the address of each, by its name."""
    text = f"\n{printable(markdown)}"  # so that an opening rule is not read as front matter
    text = "".join(a + _placed(b, images) for a, b in stretches(text, frozenset(["image"])))
    text = "".join(
        _prose(prose) + (regex.sub(r"<(?=[\w/!?])", "< ", kept) if kept[:1] == "$" else kept)
        for prose, kept in stretches(text, frozenset(["code", "maths"]))
    )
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
    return _BOLD.sub(_closable, _ACTIVE.sub(r"\\\g<0>", _TAG.sub("&lt;", text)))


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
