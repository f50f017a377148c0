"""An article as the tokens that every format draws."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from agent.document.markdown import document_parser
from agent.document.structure import title_outside_body
from bots.export.maths import formula

_UNPRINTABLE = regex.compile(r"[^\P{Cc}\n\t]|[\p{Cs}\ufeff\ufffe\uffff]")
# The web, mail, or a path beside the file. Two slashes would name another machine's drive.
_SAFE_LINK = regex.compile(
    r"(?:https?://|mailto:|(?![^/?#]*:|/?%5C|//))\S{1,4000}", regex.IGNORECASE
)
_GAP = regex.compile(r"(\[TK[:：][^\]]*\])")
_BOLD = regex.compile(r"\*\*[^*\s][^*\n]*\*\*")
_WIDE = regex.compile(r"\p{East_Asian_Width=Wide}|\p{East_Asian_Width=Fullwidth}")
_RIGHT_TO_LEFT = {"ar", "fa", "he", "ps", "ur", "yi"}

PARSER = document_parser()
PARSER.options["breaks"] = True
PARSER.validateLink = lambda url: bool(_SAFE_LINK.fullmatch(url))  # type: ignore[method-assign]
# Word files from the first release are still sent back. They show all other marks as typed.
_BASIC = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_BASIC_LINK = regex.compile(r"(?:https?://|mailto:)\S{1,4000}", regex.IGNORECASE)
_BASIC.validateLink = lambda url: bool(_BASIC_LINK.fullmatch(url))  # type: ignore[method-assign]


class Parsed(NamedTuple):
    """HTML and shortcodes have become code, and unsafe links text. Gaps are marked."""

    body: list[Token]
    notes: list[
        list[Token]
    ]  # in the order of their marks, whose `meta` has `number` and `is_first`


def parse(markdown: str, *, is_basic: bool = False) -> Parsed:
    markdown = markdown.removeprefix("\ufeff")
    title = "" if is_basic else title_outside_body(markdown)
    heading = [_text(title)]
    body = [*_wrapped("heading", "h1", Token("inline", "", 0, children=heading))] if title else []
    notes: dict[str, list[Token]] = {}
    stack = [body]
    for token in (_BASIC if is_basic else PARSER).parse(_BOLD.sub(_set_apart, markdown)):
        if token.type == "footnote_reference_open":
            stack.append([])
            notes.setdefault(f"[^{token.meta['label']}]", stack[-1])
        elif token.type == "footnote_reference_close":
            stack.pop()
        else:
            stack[-1] += _block(token)
    cited = _number_marks(body, notes)
    for mark in cited:
        _number_marks(notes[mark], {})  # a note cannot have notes in Word
    return Parsed(body, [notes[mark] for mark in cited])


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


def _block(token: Token) -> list[Token]:
    content = printable(token.content)
    match token.type:
        case "front_matter" | "definition":
            return []
        case "html_block" | "shortcode_block":
            return [Token("code_block", "code", 0, content=content, block=True)]
        case "math_block" | "math_block_label":
            label = [_text(f"\u2003({token.info})")] if token.info else []
            line = Token("inline", "", 0, children=[_maths(content, is_block=True), *label])
            return _wrapped("paragraph", "p", line)
    return [token.copy(content=content, children=token.children and list(_spans(token.children)))]


def _spans(tokens: list[Token]) -> Iterator[Token]:
    depths = Counter[str]()
    for token in tokens:
        depths[token.tag] += token.nesting
        if token.nesting and depths[token.tag] > (token.nesting == 1):
            continue  # bold within bold adds nothing, and can nest deeper than a writer can go
        content = printable(token.content)
        if token.type == "image":
            source = str(token.attrs["src"])
            label = "".join(child.content for child in token.children or ()) or source
            attributes: dict[str, str | int | float] = {"src": source, "is_linked": depths["a"]}
            yield Token("image", "img", 0, attrs=attributes, content=printable(label))
        elif token.type == "text":
            for part in filter(None, _GAP.split(token.content)):
                text = _text(part)
                yield from _wrapped("mark", "mark", text) if _GAP.match(part) else [text]
        elif token.type.startswith("math_"):
            yield _maths(content, is_block=token.markup == "$$")
        elif token.type in ("html_inline", "shortcode"):
            yield _code(content)
        else:
            yield token.copy(content=content)


def _maths(latex: str, *, is_block: bool) -> Token:
    if not (tree := formula(latex, is_block=is_block)):
        return _code(f"${latex.strip()}$")
    return Token("maths", "math", 0, content=latex, meta={"formula": tree, "is_block": is_block})


def _number_marks(tokens: Sequence[Token], notes: dict[str, list[Token]]) -> list[str]:
    """Number the marks that have a note, and make text of the others."""
    numbers: dict[str, int] = {}
    for token in (span for block in tokens for span in block.children or ()):
        if token.type == "footnote_ref" and token.content in notes:
            token.meta["is_first"] = token.content not in numbers
            token.meta["number"] = numbers.setdefault(token.content, len(numbers) + 1)
        elif token.type == "footnote_ref":
            token.type = "text"
    return list(numbers)


def _text(content: str) -> Token:
    return Token("text", "", 0, content=printable(content))


def _code(content: str) -> Token:
    return Token("code_inline", "code", 0, content=content.replace("\n", " "))


def _wrapped(kind: str, tag: str, inner: Token) -> list[Token]:
    is_block = inner.type == "inline"
    opening = Token(f"{kind}_open", tag, 1, block=is_block)
    return [opening, inner, Token(f"{kind}_close", tag, -1, block=is_block)]
