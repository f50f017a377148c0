"""The one reading of Markdown that every format shares."""

from collections import Counter
from collections.abc import Iterator

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

_UNPRINTABLE = regex.compile(r"[^\P{Cc}\n\t]|[\p{Cs}\ufeff\ufffe\uffff]")
_SAFE_LINK = regex.compile(r"(?:https?://|mailto:)\S{1,4000}", regex.IGNORECASE)
_GAP = regex.compile(r"(\[TK[:：][^\]]*\])")
_BOLD = regex.compile(r"\*\*[^*\s][^*\n]*\*\*")
_WIDE = regex.compile(r"\p{East_Asian_Width=Wide}|\p{East_Asian_Width=Fullwidth}")
_RIGHT_TO_LEFT = {"ar", "fa", "he", "ps", "ur", "yi"}


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return bool(_SAFE_LINK.fullmatch(url))


PARSER = _Parser("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])


def parse(markdown: str) -> list[Token]:
    """Tokens in which HTML and unsafe links are text, images are links and gaps are marked."""
    blocks = PARSER.parse(_BOLD.sub(_set_apart, markdown.removeprefix("\ufeff")))
    for block in blocks:
        block.content = printable(block.content)
        if block.children:
            block.children = list(_spans(block.children))
    return blocks


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def primary_language(tag: str) -> str:
    """Such as `zh` for `zh-TW`, or `und` (undetermined) for what is not a language tag."""
    match = regex.match(r"[a-z]{2,3}(?![a-z])", tag.lower())
    return match[0] if match else "und"


def is_right_to_left(language: str) -> bool:
    return primary_language(language) in _RIGHT_TO_LEFT


def _set_apart(bold: regex.Match[str]) -> str:
    """CommonMark needs a space after `**注意：**`. Lend it one that `printable` takes away."""
    return f"\v{bold[0]}\v" if _WIDE.search(bold[0]) else bold[0]


def _spans(tokens: list[Token]) -> Iterator[Token]:
    depths = Counter[str]()
    for token in tokens:
        depths[token.tag] += token.nesting
        if token.nesting and depths[token.tag] > (token.nesting == 1):
            continue  # bold within bold adds nothing, and can nest deeper than a writer can go
        if token.type == "image":
            label = _text(token.content or str(token.attrs["src"]))
            href = token.attrs["src"]
            yield from [label] if depths["a"] else _wrapped("link", "a", label, href=href)
        elif token.type == "text":
            for part in filter(None, _GAP.split(token.content)):
                text = _text(part)
                yield from _wrapped("mark", "mark", text) if _GAP.match(part) else [text]
        else:
            yield token.copy(content=printable(token.content))


def _text(content: str) -> Token:
    return Token("text", "", 0, content=printable(content))


def _wrapped(kind: str, tag: str, inner: Token, **attrs: str | int | float) -> list[Token]:
    return [Token(f"{kind}_open", tag, 1, attrs=attrs), inner, Token(f"{kind}_close", tag, -1)]
