"""How every reader writes what plain text cannot hold, and keeps plain text from being markup."""

import re
from typing import Literal

from agent.document.markdown import document_parser

Script = Literal["super", "sub"]

SCRIPTS: dict[Script, tuple[str, dict[str, str]]] = {
    "super": ("^", dict(zip("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ", strict=True))),
    "sub": ("_", dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))),
}
# What means the same on the line: the end of 21st, a mark such as ® or †, and [1].
SAME_ON_THE_LINE = re.compile(r"st|nd|rd|th|[^\w+\-−–]*|\[.*\]")

INLINE_MARKUP = re.compile(r"[\\`*_~<&]|(?<=\])\(")
BLOCK_MARKUP = re.compile(r"^(?=#{1,6} |>)", re.MULTILINE)
MARKDOWN = document_parser()


def scripted(text: str, script: Script) -> str:
    """Raised or lowered text: 10⁶ where Unicode has the characters, or else x^(1.5)."""
    core, (sign, characters) = text.strip(), SCRIPTS[script]
    if SAME_ON_THE_LINE.fullmatch(core):
        return text
    if all(character in characters for character in core):
        return text.replace(core, "".join(characters[character] for character in core))
    return text.replace(core, f"{sign}({core})")


def checkbox(is_checked: bool) -> str:
    return "☒" if is_checked else "☐"


def formula(latex: str, *, is_block: bool = False) -> str:
    return f"$$\n{latex.strip()}\n$$" if is_block else f"${' '.join(latex.split())}$"


def escaped(text: str) -> str:
    """Escapes only text that would otherwise turn into markup, so `[1]` and `a_b` stay as typed."""
    if not INLINE_MARKUP.search(text):
        return text
    line = " ".join(text.split())
    tokens = MARKDOWN.parseInline(line)[0].children or []
    is_plain = [(token.type, token.content) for token in tokens] == [("text", line)]
    return text if is_plain else INLINE_MARKUP.sub(r"\\\g<0>", text)


def paragraph(text: str) -> str:
    return BLOCK_MARKUP.sub(r"\\", text.strip())


def table_in_cell(rows: list[list[str]]) -> str:
    """Markdown has no table inside a table."""
    return "; ".join(", ".join(cell.strip() for cell in row) for row in rows)


def table(rows: list[list[str]]) -> str:
    """Cells that are already Markdown, under the first row as the header."""
    width = max(map(len, rows), default=0)
    lines = [
        [" ".join(cell.split()).replace("|", r"\|") for cell in row] + [""] * (width - len(row))
        for row in rows
    ]
    if not any(map(any, lines)):
        return ""
    lines.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
