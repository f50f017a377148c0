"""The one Markdown parser, and where in a text it finds what is not prose."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from agent.document.front_matter import FRONT_MATTER

Markup = Literal[
    "front matter", "code", "maths", "html", "shortcode", "image", "address", "footnote"
]
InlineRule = Callable[[StateInline, bool], bool]

# Hugo's and Jekyll's template tags. Only `highlight` is known to enclose code.
_SHORTCODE = re.compile(r"\{\{(?:(?!\{\{).)*?\}\}|\{%(?:(?!\{%).)*?%\}", re.DOTALL)
_HIGHLIGHT = re.compile(
    r"\{(?:\{<|%-?) *highlight\b(?:(?!\{(?:\{<|%-?) *highlight\b).)*?(?:/|end)highlight\b[^\n]*",
    re.DOTALL,
)
_FOOTNOTE_MARK = re.compile(r"\[\^[^\s\[\]]+\]")
# Most text has none of these, and need not be parsed.
_INLINE_HINT = re.compile(r"[`$<]|\{[{%]|\]\(|\]\[(?!S\d)|[!]\[|\[\^")
_HINT = re.compile(rf"{_INLINE_HINT.pattern}|\]:|~~~|---|\+\+\+|\t|    ")
_BLOCKS: dict[str, Markup] = {
    "front_matter": "front matter",
    "fence": "code",
    "code_block": "code",
    "math_block": "maths",
    "math_block_label": "maths",
    "html_block": "html",
    "shortcode_block": "shortcode",
    "definition": "address",
    "footnote_reference_open": "footnote",
}
_INLINE_RULES: dict[str, Markup] = {
    "backticks": "code",
    "math_inline": "maths",
    "html_inline": "html",
    "shortcode": "shortcode",
    "image": "image",
    "link": "address",
    "autolink": "address",
    "footnote_ref": "footnote",
}


class Span(NamedTuple):
    kind: Markup
    start: int
    end: int


def chat_parser() -> MarkdownIt:
    """For a message as a chat shows it, where HTML, maths and footnotes are mere text."""
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def document_parser() -> MarkdownIt:
    """For an article, which may be somebody's own post with all that a site generator reads."""
    parser = chat_parser()
    parser.options.update({"html": True, "inline_definitions": True})
    # Neither a space inside a dollar sign nor a digit outside it: "$5 and $10" is money.
    parser.use(
        dollarmath_plugin,
        allow_space=False,
        allow_digits=False,
        allow_blank_lines=False,
        double_inline=True,
    )
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.block.ruler.before("table", "front_matter", _front_matter)
    parser.block.ruler.after("fence", "shortcode_block", _highlight, {"alt": ["paragraph"]})
    parser.inline.ruler.before("escape", "shortcode", _inline("shortcode", _SHORTCODE))
    # The plugin's own rule takes 20 s over a message that is all "[^".
    parser.inline.ruler.at("footnote_ref", _inline("footnote_ref", _FOOTNOTE_MARK))
    return parser


def _front_matter(state: StateBlock, line: int, _last: int, silent: bool) -> bool:
    # The plugin for this knows no TOML, and takes any text between two rules for YAML.
    found = FRONT_MATTER.match(state.src) if line == state.level == 0 else None
    return _take_lines(state, "front_matter", line, found, silent)


def _highlight(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    found = _HIGHLIGHT.match(state.src, state.bMarks[line] + state.tShift[line], state.bMarks[last])
    return _take_lines(state, "shortcode_block", line, found, silent)


def _take_lines(
    state: StateBlock, kind: str, line: int, found: re.Match[str] | None, silent: bool
) -> bool:
    if found and not silent:
        token = state.push(kind, "", 0)
        token.content = found[0]
        state.line = line + found[0].count("\n") + 1
        token.map = [line, state.line]
    return bool(found)


def _inline(kind: str, pattern: re.Pattern[str]) -> InlineRule:
    def rule(state: StateInline, silent: bool) -> bool:
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(kind, "", 0).content = found[0]
            state.pos = found.end()
        return bool(found)

    return rule


def _recording(rule: InlineRule, kind: Markup) -> InlineRule:
    """The rule, noting where it matches: markdown-it keeps no positions within a line."""

    def recorded(state: StateInline, silent: bool) -> bool:
        start, tokens = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        # A lone backtick makes no token, and an image's description is parsed as another text.
        if len(state.tokens) > tokens and state.src is state.env["source"]:
            if state.src[start] == "[" and kind == "address":
                start = state.md.helpers.parseLinkLabel(state, start) + 1
            state.env["spans"].append(Span(kind, start, state.pos))
        return True

    return recorded


def _locator(parser: MarkdownIt) -> MarkdownIt:
    parser.disable("inline")
    rules = parser.inline.ruler
    for name, rule in zip(rules.get_active_rules(), rules.getRules(), strict=True):
        if name in _INLINE_RULES:
            rules.at(name, _recording(rule, _INLINE_RULES[name]))
    return parser


_LOCATOR = _locator(document_parser())
_CODE_LOCATOR = _locator(MarkdownIt("zero").enable(["fence", "backticks", "escape"]))
_CHAT = chat_parser()


def line_starts(text: str) -> list[int]:
    """Where each line begins, as a token's `map` counts lines, and then where the text ends."""
    return [0, *(line.end() for line in re.finditer(r"\r\n?|\n", text)), len(text)]


@lru_cache(maxsize=256)
def block_tokens(text: str) -> Sequence[Token]:
    """The tokens that open a block or are one, with their lines. They are shared: change none."""
    return [token for token in _LOCATOR.parse(text.removeprefix("\ufeff")) if token.map]


def unclosed_fence(text: str) -> int | None:
    """Where the code block begins that the text ends inside of, if it does."""
    for token in block_tokens(text)[-1:]:
        first, after = token.map or (0, 0)
        if token.type == "fence" and after - first == 1 + len(token.content.splitlines()):
            return line_starts(text)[first]
    return None


def plain(line: str) -> str:
    """A line's words, without emphasis, escapes or addresses."""
    return "".join(span.content for span in _CHAT.parseInline(line)[0].children or ())


def markup(text: str) -> Sequence[Span]:
    """All that is not prose, in order of its start. A footnote may hold further spans."""
    return _markup(text) if _HINT.search(text) else ()


@lru_cache(maxsize=2048)  # every step measures the same paragraphs again
def _markup(text: str) -> Sequence[Span]:
    lines, tokens = line_starts(text), block_tokens(text)
    references = {
        token.meta["id"]: {"href": "", "title": ""}
        for token in tokens
        if token.type == "definition"
    }
    spans: set[Span] = set()  # the cells of a row all name the same line
    for token in tokens:
        start, end = (lines[line] for line in token.map or ())
        if kind := _BLOCKS.get(token.type):
            spans.add(Span(kind, start, start + len(text[start:end].rstrip())))
        elif token.type == "inline" and _INLINE_HINT.search(token.content):
            found = _inline_markup(_LOCATOR, text[start:end], references)
            spans.update(Span(kind, start + a, start + b) for kind, a, b in found if a < b)
    return sorted(spans, key=lambda span: (span.start, -span.end))


def _inline_markup(locator: MarkdownIt, source: str, references: object = None) -> list[Span]:
    spans: list[Span] = []
    env = {"source": source, "spans": spans, "references": references}
    locator.inline.tokenize(StateInline(source, locator, env, []))
    return spans


def code_in_message(text: str) -> list[Span]:
    """In order. In a chat, backticks enclose code wherever they stand, and an indent makes none."""
    spans = _inline_markup(_CODE_LOCATOR, text) if "`" in text else []
    lines = line_starts(text)
    for token in _CODE_LOCATOR.parse(text) if "~" in text else ():
        if token.map and token.markup.startswith("~"):
            spans.append(Span("code", lines[token.map[0]], lines[token.map[1]]))
    return sorted(spans)


def stretches(text: str, kinds: frozenset[Markup]) -> Iterator[tuple[str, str]]:
    """The whole text, as pairs of what comes before markup of these kinds and that markup."""
    position = 0
    for kind, start, end in markup(text):
        if kind in kinds and start >= position:
            yield text[position:start], text[start:end]
            position = end
    yield text[position:], ""
