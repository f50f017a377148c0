"""A PDF page's characters as text. A PDF only says where each one stands, and how large it is."""

import ctypes
import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as api
from spellchecker import SpellChecker

from agent.sources.formats import notation

BREAK = "\ufffe"  # stands for a hyphen at the end of a line
BROKEN_WORD = re.compile(rf"(?<!\w)(\w*){BREAK}\s*(\w*)")
WORD = re.compile(r"\w+(?:-\w+)*")
# In shares of the size of the text that a superscript or a subscript belongs to.
SMALLER, RAISED, LOWERED, OTHER_LINE, WORD_SPACE = 0.9, 0.15, -0.07, 0.7, 0.2
LIGHT, CONTRAST = 240, 16  # of 255


class _Run(NamedTuple):
    """Characters that were drawn together, with the spaces and line ends that PDFium put first."""

    gap: str
    text: str
    baseline: float
    size: float
    left: float
    right: float


def text_of(page: pdfium.PdfPage, letters: pdfium.PdfTextPage, objects: list[Any]) -> str:
    runs = list(_runs(letters, _unseen(page, objects)))
    pieces: list[tuple[notation.Script | None, str]] = []
    base: _Run | None = None  # the latest run on the line itself
    for at, run in enumerate(runs):
        script, gap = _script(run, base, runs[at - 1]), run.gap
        if not script:
            # At the start of a line, a footnote's number belongs to what follows.
            following = runs[at + 1 : at + 2]
            if following and _script(run, following[0], following[0]) == "super":
                pieces += [(None, gap), ("super", run.text)]
                base = following[0]
                continue
        if base and (script or (pieces and pieces[-1][0] and _is_on_line(run, base))):
            # PDFium takes a change of baseline for a new line.
            gap = " " * (_distance(run, runs[at - 1]) > WORD_SPACE * base.size)
        pieces += [(None, gap)] * bool(gap) + [(script, run.text)]
        base = base if script else run
    joined = ((key, "".join(text for _, text in some)) for key, some in groupby(pieces, _first))
    text = "".join(notation.scripted(text, script) if script else text for script, text in joined)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return re.sub(r" *\r?\n", "\n", text).strip()


def _first(piece: tuple[notation.Script | None, str]) -> notation.Script | None:
    return piece[0]


def _is_on_line(run: _Run, base: _Run) -> bool:
    return abs(run.baseline - base.baseline) < OTHER_LINE * base.size


def _distance(one: _Run, other: _Run) -> float:
    return max(one.left - other.right, other.left - one.right)


def _script(run: _Run, base: _Run | None, neighbour: _Run) -> notation.Script | None:
    if not base or run.size >= SMALLER * base.size or not _is_on_line(run, base):
        return None
    if _distance(run, neighbour) > base.size / 2 or len(run.text) > 20:  # another column
        return None
    shift = (run.baseline - base.baseline) / base.size
    return "super" if shift > RAISED else "sub" if shift < LOWERED else None


def _runs(letters: pdfium.PdfTextPage, unseen: set[int]) -> Iterator[_Run]:
    handle, gap = letters.raw, ""

    def drawn_by(index: int) -> int:
        source = api.FPDFText_GetTextObject(handle, index)
        return ctypes.addressof(source.contents) if source else 0

    for source, group in groupby(range(letters.count_chars()), drawn_by):
        indexes = list(group)
        text = "".join([chr(api.FPDFText_GetUnicode(handle, index)) for index in indexes])
        if source in unseen:
            continue
        if not source or not text.strip():
            gap += text
            continue
        if "\2" in text and api.FPDFText_IsHyphen(handle, indexes[text.rindex("\2")]):
            text = text.replace("\2", BREAK)
        start, end = len(text) - len(text.lstrip()), len(text.rstrip())
        first, last = indexes[start], indexes[end - 1]
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), api.FS_MATRIX()
        api.FPDFText_GetCharOrigin(handle, first, x, y)
        api.FPDFText_GetMatrix(handle, first, matrix)
        size = abs(api.FPDFText_GetFontSize(handle, first)) * math.hypot(matrix.c, matrix.d)
        # Measured along and across the line, which need not be level.
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        boxes = [letters.get_charbox(index, loose=True) for index in (first, last)]
        edges = [box[at] * cos + box[at + 1] * sin for box in boxes for at in (0, 2)]
        baseline = y.value * cos - x.value * sin
        yield _Run(gap + text[:start], text[start:end], baseline, size, min(edges), max(edges))
        gap = text[end:]


def _unseen(page: pdfium.PdfPage, objects: list[Any]) -> set[int]:
    """Text that leaves no trace on the page: white on white, or invisible with no scan under it."""
    left, bottom, right, top = page.get_bbox()
    unseen, doubtful = set(), []
    for text in (one for one in objects if one.type == api.FPDF_PAGEOBJ_TEXT):
        box = _bounds_on_page(text)
        is_outside = box[2] < left or box[0] > right or box[3] < bottom or box[1] > top
        if is_outside:
            unseen.add(ctypes.addressof(text.raw.contents))
        elif _may_be_unseen(text):
            doubtful.append((text, box))
    if doubtful:
        picture = page.render(min(2, 2000 / max(page.get_size())), grayscale=True)
        pixels, place = bytes(picture.buffer), picture.get_posconv(page).to_bitmap
        for text, box in doubtful:
            (x0, x1), (y0, y1) = map(sorted, zip(place(*box[:2]), place(*box[2:]), strict=True))
            x0, x1 = max(x0, 0), min(x1 + 1, picture.width)
            starts = (y * picture.stride for y in range(max(y0, 0), min(y1 + 1, picture.height)))
            shades = set(b"".join(pixels[start + x0 : start + x1] for start in starts))
            if not shades or max(shades) - min(shades) < CONTRAST:
                unseen.add(ctypes.addressof(text.raw.contents))
    return unseen


def _bounds_on_page(text: Any) -> tuple[float, ...]:
    box, holder = text.get_bounds(), text.container
    while holder:
        box, holder = holder.get_matrix().on_rect(*box), holder.container
    return tuple(box)


def _may_be_unseen(text: Any) -> bool:
    *colour, alpha = channels = [ctypes.c_uint() for _ in range(4)]
    has_colour = api.FPDFPageObj_GetFillColor(text, *channels)
    is_faint = has_colour and (min(one.value for one in colour) > LIGHT or not alpha.value)
    is_invisible = api.FPDFTextObj_GetTextRenderMode(text) == api.FPDF_TEXTRENDERMODE_INVISIBLE
    return bool(is_faint or is_invisible or _is_in_layer(text))


def _is_in_layer(text: Any) -> bool:
    name, size = (ctypes.c_ushort * 3)(), ctypes.c_ulong()
    for position in range(api.FPDFPageObj_CountMarks(text)):
        api.FPDFPageObjMark_GetName(api.FPDFPageObj_GetMark(text, position), name, 6, size)
        if size.value == 6 and bytes(name).decode("utf-16-le") == "OC\0":
            return True
    return False


def mend_hyphens(text: str) -> str:
    """Join reim-bursement, but not part-time: as the document has it, or else as English does."""
    if BREAK not in text:
        return text
    known = set(WORD.findall(BROKEN_WORD.sub(" ", text).lower()))

    def mend(word: re.Match[str]) -> str:
        head, tail = word.groups()
        whole, compound = head + tail, f"{head}-{tail}"
        if whole.lower() in known or compound.lower() in known:
            return compound if compound.lower() in known else whole
        if not whole.isalpha() or (tail[:1].isupper() != head[-1:].isupper()):
            return compound
        english = _english()
        return compound if whole not in english and head in english and tail in english else whole

    return BROKEN_WORD.sub(mend, text).replace(BREAK, "-")


@cache
def _english() -> SpellChecker:
    return SpellChecker()
