"""The straight lines on a page: a table's borders, a fraction's bar, a stroke through a word."""

import ctypes
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

import pypdfium2.raw as api

from agent.sources.formats.pdf.hidden import to_page

MAX_SEGMENTS = 20_000  # a page with more is a drawing
THIN, NEAR = 3.0, 2.0  # points


class Rule(NamedTuple):
    at: float
    start: float
    end: float


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class Rules:
    def __init__(self, objects: list[Any]) -> None:
        paths = [one for one in objects if one.type == api.FPDF_PAGEOBJ_PATH]
        is_drawing = sum(map(api.FPDFPath_CountSegments, paths)) > MAX_SEGMENTS
        lines = [] if is_drawing else [line for path in paths for line in _lines(path)]
        level = [Rule(fmean(box[1::2]), *box[::2]) for box in lines if _is_level(box)]
        upright = [Rule(fmean(box[::2]), *box[1::2]) for box in lines if not _is_level(box)]
        self._level, self._upright = _joined(level), _joined(upright)
        # A border meets another. A line under or through a word does not.
        self._borders = list(filter(self.is_in_grid, self._level))

    def level_between(self, low: float, high: float) -> list[Rule]:
        return self._level[bisect(self._level, (low,)) : bisect(self._level, (high,))]

    def is_in_grid(self, level: Rule) -> bool:
        """Whether it meets an upright line."""
        return any(_spans(level, rule.at) and _spans(rule, level.at) for rule in self._upright)

    def cell_around(self, x: float, y: float) -> Box | None:
        left, right = _either_side(self._upright, x, y)
        bottom, top = _either_side(self._borders, y, x)
        if left is None or right is None or bottom is None or top is None:
            return None
        return Box(left, bottom, right, top)


def _is_level(line: Box) -> bool:
    return line.right - line.left > line.top - line.bottom


def _spans(rule: Rule, point: float) -> bool:
    return rule.start - NEAR <= point <= rule.end + NEAR


def _either_side(rules: list[Rule], at: float, along: float) -> tuple[float | None, float | None]:
    split = bisect(rules, (at,))
    before = (rule.at for rule in reversed(rules[:split]) if _spans(rule, along))
    after = (rule.at for rule in rules[split:] if _spans(rule, along))
    return next(before, None), next(after, None)


def _lines(path: Any) -> Iterator[Box]:
    """A line is drawn as a stroke, or as a thin shape that is filled."""
    is_filled, is_stroked = ctypes.c_int(), ctypes.c_int()
    api.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
    matrix = path.get_matrix().multiply(to_page(path))
    shapes: list[list[tuple[float, float]]] = [[]]
    for position in range(api.FPDFPath_CountSegments(path)):
        segment = api.FPDFPath_GetPathSegment(path, position)
        x, y = ctypes.c_float(), ctypes.c_float()
        api.FPDFPathSegment_GetPoint(segment, x, y)
        if api.FPDFPathSegment_GetType(segment) != api.FPDF_SEGMENT_LINETO:
            shapes.append([])
        shapes[-1].append(matrix.on_point(x.value, y.value))
    for shape in filter(None, shapes):
        for points in pairwise(shape) if is_stroked else [shape] * bool(is_filled):
            xs, ys = zip(*points, strict=True)
            short, long = sorted((max(xs) - min(xs), max(ys) - min(ys)))
            if short < (1 if is_stroked else THIN) and long > THIN:
                yield Box(min(xs), min(ys), max(xs), max(ys))


def _joined(rules: list[Rule]) -> list[Rule]:
    """A border may be drawn a cell at a time, and twice where cells meet."""
    snapped: list[Rule] = []
    for rule in sorted(rules):
        is_same_line = snapped and rule.at - snapped[-1].at < NEAR / 2
        snapped.append(rule._replace(at=snapped[-1].at) if is_same_line else rule)
    joined: list[Rule] = []
    for rule in sorted(snapped):
        if joined and joined[-1].at == rule.at and rule.start <= joined[-1].end + NEAR:
            joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
        else:
            joined.append(rule)
    return joined
