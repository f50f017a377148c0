"""Hebrew and Arabic in the order in which they are read.

A PDF holds them in the order in which they are shown. PDFium's own guess goes wrong where a line
mixes directions, so such a line is put in order again from where its characters stand.
"""

import ctypes
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as api
import regex

Character = tuple[int, str]  # its place in the page's text, or NOT_DRAWN, and the character
NOT_DRAWN = -1

_RIGHT = r"[\p{bc=R}\p{bc=AL}]"
_NUMBER = r"[$€£₪]?\d+(?:[.,:/٫٬-]\d+)*%?"
_LEFT_SPAN = rf"\p{{bc=L}}(?:(?:(?!{_RIGHT}).)*[\p{{bc=L}}])?(?:[\d.]*\d)?"
RIGHT_TO_LEFT, LEFT_TO_RIGHT = regex.compile(_RIGHT), regex.compile(r"\p{bc=L}")
UNIT = regex.compile(rf"(?:{_NUMBER})?{_LEFT_SPAN}|{_NUMBER}|.")  # which keeps its own order
RIGHT_SPAN = regex.compile(rf"{_RIGHT}(?:\P{{bc=L}}*{_RIGHT})?")
OPENING, CLOSING = "([{", ")]}"
MIRRORED = str.maketrans(OPENING + CLOSING, CLOSING + OPENING)
WORD_SPACE, OTHER_LINE = 0.15, 0.5  # of a character's height


class _Glyph(NamedTuple):
    characters: list[Character]  # several for a ligature
    left: float
    right: float
    height: float


def in_reading_order(characters: list[Character], letters: pdfium.PdfTextPage) -> list[Character]:
    text = "".join(character for _, character in characters)
    if not RIGHT_TO_LEFT.search(text):
        return characters
    page_leans = _leaning(text)
    ordered: list[Character] = []
    for line in _lines(characters, letters):
        text = "".join(character for _, character in line)
        if RIGHT_TO_LEFT.search(text):
            leans = _leaning(text)
            is_from_right = leans > 0 or (page_leans > 0 and leans > -len(text) / 2)
            line = _read(_as_shown(line, letters), is_from_right=is_from_right)
        ordered += line
    return ordered


def _leaning(text: str) -> int:
    return len(RIGHT_TO_LEFT.findall(text)) - len(LEFT_TO_RIGHT.findall(text))


def _lines(characters: list[Character], letters: pdfium.PdfTextPage) -> Iterator[list[Character]]:
    """Lines, and the line ends between them. A superscript stays in its line."""
    line: list[Character] = []
    between: list[Character] = []
    level = height = 0.0
    for index, character in characters:
        if api.FPDFText_IsGenerated(letters, index):
            between.append((NOT_DRAWN, character))
            continue
        _, bottom, _, top = letters.get_charbox(index, loose=True)
        if abs(_origin(letters, index)[1] - level) > OTHER_LINE * max(height, top - bottom):
            yield from (line, between)
            line, between, level, height = [], [], _origin(letters, index)[1], top - bottom
        line += [*between, (index, character)]
        between = []
    yield line


def _origin(letters: pdfium.PdfTextPage, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    api.FPDFText_GetCharOrigin(letters, index, x, y)
    return x.value, y.value


def _as_shown(line: list[Character], letters: pdfium.PdfTextPage) -> list[_Glyph]:
    """The glyphs from left to right, with a space in each gap."""
    glyphs, marks = list[_Glyph](), list[_Glyph]()
    drawn = (one for one in line if one[0] != NOT_DRAWN)
    for _, group in groupby(drawn, lambda one: _origin(letters, one[0])):
        characters = list(group)
        left, bottom, right, top = letters.get_charbox(characters[0][0], loose=True)
        text = "".join(character for _, character in characters)
        # PDFium turns the letters of a ligature round with the rest, unless it is a standard one.
        if RIGHT_TO_LEFT.search(text) and text not in ("لا", "لأ", "لإ", "لآ"):
            characters.reverse()
        characters.sort(key=lambda one: bool(regex.match(r"\p{Mn}", one[1])))
        is_mark = regex.fullmatch(r"\p{Mn}+", text)  # a vowel sign, over or under its letter
        (marks if is_mark else glyphs).append(_Glyph(characters, left, right, top - bottom))
    glyphs.sort(key=_middle)
    for mark in marks if glyphs else ():
        nearest = min(glyphs, key=lambda glyph: abs(_middle(glyph) - _middle(mark)))
        nearest.characters.extend(mark.characters)
    spaced = glyphs[:1]
    for glyph in glyphs[1:]:
        is_apart = glyph.left - spaced[-1].right > WORD_SPACE * glyph.height
        if is_apart and " " not in (_first(glyph), _first(spaced[-1])):
            spaced.append(glyph._replace(characters=[(NOT_DRAWN, " ")]))
        spaced.append(glyph)
    return spaced


def _middle(glyph: _Glyph) -> float:
    return (glyph.left + glyph.right) / 2


def _first(glyph: _Glyph) -> str:
    return glyph.characters[0][1]


def _read(glyphs: list[_Glyph], *, is_from_right: bool) -> list[Character]:
    shown = "".join(map(_first, glyphs))
    spans = (
        [(0, len(shown))] if is_from_right else [one.span() for one in RIGHT_SPAN.finditer(shown)]
    )
    for start, end in spans:
        units = [glyphs[one.start() : one.end()] for one in UNIT.finditer(shown, start, end)]
        glyphs[start:end] = [glyph for unit in reversed(units) for glyph in unit]
    return _with_brackets_paired([one for glyph in glyphs for one in glyph.characters])


def _with_brackets_paired(line: list[Character]) -> list[Character]:
    """Programs differ on whether a mirrored bracket is stored as it looks, so its place decides."""
    paired = []
    for at, (index, character) in enumerate(line):
        if character in OPENING + CLOSING:
            before = line[at - 1][1] if at else " "
            after = line[at + 1][1] if at + 1 < len(line) else " "
            if before.isalnum() != after.isalnum() and after.isalnum() != (character in OPENING):
                character = character.translate(MIRRORED)
        paired.append((index, character))
    return paired
