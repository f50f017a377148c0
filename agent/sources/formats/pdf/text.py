"""A page's text, with the superscripts, fractions and ruled tables that its layout shows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, groupby, pairwise, takewhile
from operator import itemgetter
from typing import Any

import pypdfium2 as pdfium

from agent.sources.formats import notation
from agent.sources.formats.pdf.hidden import unseen_text
from agent.sources.formats.pdf.rules import NEAR, Box, Rule, Rules
from agent.sources.formats.pdf.runs import Run, runs_of

# In shares of the size of the text that a superscript or a subscript belongs to.
SMALLER, RAISED, LOWERED, OTHER_LINE, WORD_SPACE = 0.9, 0.15, -0.07, 0.7, 0.2
LONGEST_SCRIPT = 20  # characters
LONGEST_CELL = 2000  # characters; a larger box is a frame around prose


def text_of(page: pdfium.PdfPage, letters: pdfium.PdfTextPage, objects: list[Any]) -> str:
    rules = Rules(objects)
    runs = _with_fractions(list(runs_of(letters, unseen_text(page, objects), rules)), rules)
    placed = [(rules.cell_around(*run.middle), run) for run in runs]
    blocks, prose = [], list[Run]()
    for is_boxed, group in groupby(placed, lambda pair: pair[0] is not None):
        some = list(group)
        if table := is_boxed and _tables([(box, run) for box, run in some if box]):
            blocks += [_prose(prose), table]
            prose = []
        else:
            prose += [run for _, run in some]
    text = "\n\n".join(filter(None, [*blocks, _prose(prose)]))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _tables(placed: list[tuple[Box, Run]]) -> str:
    """Empty if the boxes are no table. A merged cell fills every place that it covers."""
    contents: dict[Box, list[Run]] = defaultdict(list)
    for box, run in placed:
        contents[box].append(run)
    cells = {box: _prose(runs) for box, runs in contents.items()}
    if len(cells) < 4 or max(map(len, cells.values())) > LONGEST_CELL:
        return ""
    stacks: list[list[Box]] = []
    floor = float("inf")
    for box in sorted(cells, key=lambda box: -box.top):
        if box.top < floor - NEAR:  # nothing joins it to the cells above
            stacks.append([])
        stacks[-1].append(box)
        floor = min(floor, box.bottom)
    tables = [_table({box: cells[box] for box in stack}) for stack in stacks]
    return "\n\n".join(tables) if all(tables) else ""


def _table(cells: dict[Box, str]) -> str:
    xs = sorted({edge for box in cells for edge in (box.left, box.right)})
    ys = sorted({edge for box in cells for edge in (box.bottom, box.top)}, reverse=True)
    if len(xs) < 3 or len(ys) < 3:
        return "\n".join(cells.values())
    rows = [["" for _ in pairwise(xs)] for _ in pairwise(ys)]
    for box, text in cells.items():
        left, right = xs.index(box.left), xs.index(box.right)
        is_title = right - left == len(xs) - 1
        for row in rows[ys.index(box.top) : ys.index(box.bottom)]:
            for column in range(left, left + 1 if is_title else right):
                if row[column]:  # boxes that overlap are a diagram's
                    return ""
                row[column] = text
    # A double border, or a gap between cells, makes a row or a column of no size.
    wide = [right - left > 2 * NEAR for left, right in pairwise(xs)]
    return notation.table([list(compress(row, wide)) for row in rows if any(row)])


def _with_fractions(runs: list[Run], rules: Rules) -> Iterator[Run]:
    at = 0
    while at < len(runs):
        run = runs[at]
        bars = rules.level_between(run.baseline - 0.6 * run.size, run.baseline)
        fractions = (_fraction(runs[at : at + LONGEST_SCRIPT], bar) for bar in bars)
        run, used = next(filter(None, fractions), (run, 1))
        if used > 1 and at + used < len(runs) and _is_on_line(runs[at + used], run):
            following = runs[at + used]
            runs[at + used] = following._replace(gap=_space_between(following, run, run))
        if used > 1 and at and _is_on_line(runs[at - 1], run):
            run = run._replace(gap=" ")
        yield run
        at += used


def _fraction(runs: list[Run], bar: Rule) -> tuple[Run, int] | None:
    """The runs at the start that stand centred over and under a bar no wider than they are."""
    size = runs[0].size

    def is_near(run: Run) -> bool:
        is_within = bar.start - NEAR <= run.left and run.right <= bar.end + NEAR
        return is_within and abs(run.baseline - bar.at) < 1.3 * size

    near = list(takewhile(is_near, runs))
    over = list(takewhile(lambda run: run.baseline > bar.at, near))
    parts = [over, list(takewhile(lambda run: run.baseline < bar.at, near[len(over) :]))]
    if not all(parts) or bar.end - bar.start > 12 * size:
        return None
    margins = [(part[0].left - bar.start, bar.end - part[-1].right) for part in parts]
    if any(abs(left - right) > size / 4 for left, right in margins) or min(margins)[0] > size / 3:
        return None
    texts = map(_prose, parts)
    text = "/".join(one if re.fullmatch(r"[\w.,]+", one) else f"({one})" for one in texts)
    fraction = Run(runs[0].gap, text, bar.at - size / 4, size, bar.start, bar.end)
    return fraction, sum(map(len, parts))


def _prose(runs: list[Run]) -> str:
    pieces: list[tuple[notation.Script | None, str]] = []
    base: Run | None = None  # the latest run on the line itself
    for at, run in enumerate(runs):
        script, gap = _script(run, base, runs[at - 1]), run.gap
        following = runs[at + 1] if at + 1 < len(runs) else None
        # At the start of a line, a footnote's number belongs to what follows.
        if not script and following and _script(run, following, following) == "super":
            pieces += [(None, gap), ("super", run.text)]
            base = following
            continue
        if base and (script or (pieces[-1][0] and _is_on_line(run, base))):
            gap = _space_between(run, runs[at - 1], base)
        pieces += [(None, gap)] * bool(gap) + [(script, run.text)]
        base = base if script else run
    groups = groupby(pieces, itemgetter(0))
    joined = ((script, "".join(text for _, text in some)) for script, some in groups)
    text = "".join(notation.scripted(text, script) if script else text for script, text in joined)
    return re.sub(r" *\r?\n", "\n", text.replace("~~~~", "")).strip()


def _is_on_line(run: Run, base: Run) -> bool:
    return abs(run.baseline - base.baseline) < OTHER_LINE * base.size


def _distance(one: Run, other: Run) -> float:
    return max(one.left - other.right, other.left - one.right)


def _space_between(run: Run, before: Run, base: Run) -> str:
    """In place of PDFium's, which takes a change of baseline for a new line."""
    return " " * (_distance(run, before) > WORD_SPACE * base.size)


def _script(run: Run, base: Run | None, neighbour: Run) -> notation.Script | None:
    if not base or run.size >= SMALLER * base.size or not _is_on_line(run, base):
        return None
    if _distance(run, neighbour) > base.size / 2 or len(run.text) > LONGEST_SCRIPT:
        return None
    shift = (run.baseline - base.baseline) / base.size
    return "super" if shift > RAISED else "sub" if shift < LOWERED else None
