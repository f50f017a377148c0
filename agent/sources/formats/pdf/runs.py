"""A page's characters, in the pieces in which they were drawn."""

import ctypes
import math
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as api

from agent.sources.formats import symbols
from agent.sources.formats.pdf.direction import NOT_DRAWN, Character, in_reading_order
from agent.sources.formats.pdf.hyphens import BREAK
from agent.sources.formats.pdf.rules import Rules

PRIVATE = re.compile("[\uf000-\uf0ff]")
STRUCK_BETWEEN = 0.15, 0.5  # above the baseline, in shares of the size


class Run(NamedTuple):
    gap: str  # the spaces and line ends before it
    text: str
    baseline: float
    size: float
    left: float
    right: float

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, self.baseline + self.size / 3


def runs_of(letters: pdfium.PdfTextPage, unseen: set[int], rules: Rules) -> Iterator[Run]:
    handle, gap = letters.raw, ""

    def drawn_by(character: Character) -> int:
        source = api.FPDFText_GetTextObject(handle, character[0])
        return ctypes.addressof(source.contents) if source and character[0] != NOT_DRAWN else 0

    characters = [
        (at, chr(api.FPDFText_GetUnicode(handle, at))) for at in range(letters.count_chars())
    ]
    for source, group in groupby(in_reading_order(characters, letters), drawn_by):
        if source in unseen:
            gap = gap.replace("\r\n", " ")  # or an empty line would stand for it
            continue
        some = list(group)
        text = "".join([character for _, character in some])
        if not source or not text.strip():
            gap += text
            continue
        start, end = len(text) - len(text.lstrip()), len(text.rstrip())
        run = _run(gap + text[:start], some[start:end], letters)
        yield _with_strikes(run, some[start:end], letters, rules)
        gap = text[end:]


def _run(gap: str, characters: list[Character], letters: pdfium.PdfTextPage) -> Run:
    text = "".join([character for _, character in characters])
    first, last = characters[0][0], characters[-1][0]
    if "\2" in text and api.FPDFText_IsHyphen(letters, characters[text.rindex("\2")][0]):
        text = text.replace("\2", BREAK)
    if PRIVATE.search(text):
        font = ctypes.create_string_buffer(128)
        api.FPDFText_GetFontInfo(letters, first, font, len(font), None)
        text = symbols.as_shown(text, font.value.decode(errors="replace"), only_private=True)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), api.FS_MATRIX()
    api.FPDFText_GetCharOrigin(letters, first, x, y)
    api.FPDFText_GetMatrix(letters, first, matrix)
    size = abs(api.FPDFText_GetFontSize(letters, first)) * math.hypot(matrix.c, matrix.d)
    # Measured along and across the line, which need not be level.
    angle = math.atan2(matrix.b, matrix.a)
    cos, sin = math.cos(angle), math.sin(angle)
    boxes = [letters.get_charbox(index, loose=True) for index in (first, last)]
    edges = [box[at] * cos + box[at + 1] * sin for box in boxes for at in (0, 2)]
    return Run(gap, text, y.value * cos - x.value * sin, size, min(edges), max(edges))


def _with_strikes(
    run: Run, characters: list[Character], letters: pdfium.PdfTextPage, rules: Rules
) -> Run:
    """A printed tracked change is a line through the old text. A longer line is a drawing's."""
    low, high = (run.baseline + share * run.size for share in STRUCK_BETWEEN)
    strikes = [
        rule
        for rule in rules.level_between(low, high)
        if rule.start < run.right and rule.end > run.left and not rules.is_in_grid(rule)
    ]
    if not strikes:
        return run

    def is_struck(position: int) -> bool:
        left, _, right, _ = letters.get_charbox(characters[position][0], loose=True)
        return any(rule.start <= (left + right) / 2 <= rule.end for rule in strikes)

    text = ""
    for struck, positions in groupby(range(len(characters)), is_struck):
        piece = "".join(run.text[position] for position in positions)
        core = piece.strip()
        text += piece.replace(core, f"~~{core}~~") if struck and core else piece
    return run._replace(text=text)
