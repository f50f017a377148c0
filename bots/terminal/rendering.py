"""Markdown as a terminal shows it."""

from typing import ClassVar

import regex
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Heading, Markdown, MarkdownElement, TableElement
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from agent.document.markdown import chat_parser

MAX_WIDTH = 100  # longer lines are hard to read

# As in a chat, HTML is text and an image is a link.
_PARSER = chat_parser().disable("image")
# Controls that could drive the terminal, and overrides that could reorder what it shows.
_CONTROLS = regex.compile(r"[^\P{Cc}\n\t]|[\p{Cs}\u202a-\u202e\u2066-\u2069]")
_THEME = Theme({"markdown.s": "strike red", "markdown.code": "cyan"})  # not all can strike
_DIFF_MARKS = {"s_open", "s_close", "strong_open", "strong_close"}


def harmless(text: str) -> str:
    return _CONTROLS.sub("", text)


def plain(markdown: str) -> str:
    """The words alone, on one line."""
    spans = _PARSER.parseInline(" ".join(markdown.split()))[0].children or []
    return harmless("".join(span.content for span in spans))


def print_line(console: Console, text: str, style: str = "dim") -> None:
    """Print text as it is, unbroken, so that a path or a command can be copied."""
    console.print(Text(harmless(text), style), soft_wrap=True)


def print_markdown(console: Console, markdown: str) -> None:
    options = console.options.update_width(min(console.width, MAX_WIDTH))
    with console.use_theme(_THEME):
        page = _ChatMarkdown(markdown, styled=console.color_system is not None)
        lines = console.render_lines(page, options, pad=False)
    shown = [Text.assemble(*((part.text, part.style or "") for part in line)) for line in lines]
    for line in shown:
        line.rstrip()  # padding would end up in whatever is copied or piped
    console.print(Text("\n").join(shown), soft_wrap=True)


class _LeftHeading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _WholeTable(TableElement):
    """Wraps a long cell, where rich would cut it short."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                for column in table.columns:
                    column.overflow = "fold"
            yield table


class _ChatMarkdown(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": _LeftHeading,
        "table_open": _WholeTable,
    }

    def __init__(self, markdown: str, *, styled: bool) -> None:
        super().__init__("", code_theme="ansi_dark", hyperlinks=False)
        self.parsed = _PARSER.parse(markdown)
        for block in self.parsed:
            block.content = harmless(block.content)
            if block.children:
                block.children = [
                    _adapt(span, styled) for span in block.children if span.markup != "autolink"
                ]


def _adapt(span: Token, styled: bool) -> Token:
    if span.type == "softbreak":
        return Token("hardbreak", "br", 0)
    if span.type in _DIFF_MARKS and not styled:
        return Token("text", "", 0, content=span.markup)  # or a diff could not be read
    # Cleaned after parsing, which decodes entities and percent signs.
    return span.copy(content=harmless(span.content))
