"""Two sets of changes to one sequence, made together: a three-way merge."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein


class Hunk(NamedTuple):
    """The items from `start` to `end` give way to `new`."""

    start: int
    end: int
    new: Sequence[str]


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """The changes that make `old` into `new`, each as small as can be."""
    found = []
    for tag, start, end, first, last in Levenshtein.opcodes(old, new).as_list():
        if tag == "replace":  # always one for one
            found += [
                Hunk(start + i, start + i + 1, [one]) for i, one in enumerate(new[first:last])
            ]
        elif tag != "equal":
            found.append(Hunk(start, end, new[first:last]))
    return found


def merge(base: Sequence[str], strong: Sequence[Hunk], weak: Iterable[Hunk]) -> list[str]:
    """Make the strong changes, and those of the weak that they leave room for."""
    ends = [hunk.end for hunk in strong]

    def is_overruled(hunk: Hunk) -> bool:
        near = bisect_left(ends, hunk.start)
        return any(
            (one.start < hunk.end and hunk.start < one.end) or one == hunk
            for one in strong[near : near + 3]
        )

    merged: list[str] = []
    position = 0
    every = [*strong, *(hunk for hunk in weak if not is_overruled(hunk))]
    for start, end, new in sorted(every, key=lambda hunk: (hunk.start, hunk.end)):
        merged += [*base[position:start], *new]
        position = end
    return [*merged, *base[position:]]
