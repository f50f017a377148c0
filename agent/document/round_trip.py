"""Find what a person changed in an exported copy, and change only that in the source.

No export is read back as it was written. So the copy is compared, not with the source, but with
what an untouched copy reads as. A block that is the same in both keeps its source, byte for byte.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from rapidfuzz.distance import LCSseq, Levenshtein

from agent.document import footnotes
from agent.document.diffs import tokens
from agent.document.front_matter import retitled
from agent.document.markdown import block_tokens, plain
from agent.document.resaving import as_exported
from agent.document.rewording import appearance, reworded
from agent.document.structure import cut_into_blocks, heading_words, title_outside_body
from agent.document.text import words

_NOT_SHOWN = ("front_matter", "definition", "footnote_reference_open")  # in their place
_BOUNDARY = "\n"

Finish = Callable[[str], str]


@dataclass
class _Unit:
    """Blocks of the source, and those that they are read back as. Mostly one of each."""

    source: str
    exported: Sequence[str]
    hidden: list[str] = field(default_factory=list)  # the blocks after it that a copy lacks


def from_markdown(source: str, exported: str, edited: str, finish: Finish) -> str:
    """The source with the edits of a copy that shows all of it. `finish` sees each edited block."""
    return _joined(_edit(_units(source, exported, hidden=()), edited, finish), source)


def from_document(source: str, exported: str, edited: str, finish: Finish) -> str:
    """The same for a Word file or a page, which has no front matter and numbers its own notes."""
    exported, edited = footnotes.relabelled(source, exported, as_exported(edited, exported))
    (exported, old_notes), (edited, new_notes) = map(footnotes.set_apart, (exported, edited))
    if title_outside_body(source):
        (old_title, exported), (title, edited) = map(_without_title, (exported, edited))
        source = retitled(source, title) if title and title != old_title else source
    units = _units(source, exported, hidden=_NOT_SHOWN)
    for unit in units:
        unit.hidden = [_note(block, old_notes, new_notes, finish) for block in unit.hidden]
    added = [f"{finish(note)}\n\n" for mark, note in new_notes.items() if mark not in old_notes]
    return _joined([*_edit(units, edited, finish), *added], source)


def _without_title(text: str) -> tuple[str, str]:
    first, *rest = cut_into_blocks(text) or [""]
    return (plain(heading_words(first)), "".join(rest)) if first.startswith("# ") else ("", text)


def _note(block: str, old: dict[str, str], new: dict[str, str], finish: Finish) -> str:
    mark = footnotes.mark_of(block)
    if mark not in old or appearance(old[mark]) == appearance(new.get(mark, "")):
        return block
    return _changed(block, old[mark], new[mark], finish) if mark in new else ""


def _changed(source: str, exported: str, edited: str, finish: Finish) -> str:
    text = finish(reworded(source.rstrip(), exported.rstrip(), edited.rstrip()))
    return text + (source[len(source.rstrip()) :] if source else "\n\n")


def _units(source: str, exported: str, hidden: Sequence[str]) -> list[_Unit]:
    """Cut both texts wherever their words show a block ending in both. The first unit is empty."""
    shown: list[str] = []
    after: list[list[str]] = [[]]
    for block in cut_into_blocks(source.rstrip() + "\n\n"):  # as more may come to follow it
        if any(token.type in hidden for token in block_tokens(block)[:1]):
            after[-1].append(block)
        else:
            shown.append(block)
            after.append([])
    copies = cut_into_blocks(exported)
    units = [_Unit("", [], after[0])]
    for (a, b), (c, d) in pairwise(_common_boundaries(shown, copies)):
        tail = [block for blocks in after[a + 1 : c + 1] for block in blocks]
        units.append(_Unit("".join(shown[a:c]), copies[b:d], tail))
    return units


def _common_boundaries(left: Sequence[str], right: Sequence[str]) -> list[tuple[int, int]]:
    (a, a_ends), (b, b_ends) = _flattened(left), _flattened(right)
    inner = [
        (a_ends[at], b_ends[at - block.a + block.b])
        for block in Levenshtein.opcodes(a, b).as_matching_blocks()
        for at in range(block.a, block.a + block.size)
        if at in a_ends
    ]
    return [(0, 0), *inner, (len(left), len(right))]


def _flattened(blocks: Sequence[str]) -> tuple[list[str], dict[int, int]]:
    """The blocks' words in one run, and at each boundary in it, how many blocks have ended."""
    run: list[str] = []
    ends = {}
    for number, block in enumerate(blocks):
        if number:
            ends[len(run)] = number
            run.append(_BOUNDARY)
        run += [token for token in tokens(block) if token[0].isalnum()]
    return run, ends


def _edit(units: Sequence[_Unit], edited: str, finish: Finish) -> Iterator[str]:
    """The new source, in pieces."""
    blocks = cut_into_blocks(edited)
    owners = _untouched(units, [appearance(block) for block in blocks])
    # In the copy's order: each untouched unit's number, or None, with its stretch of the copy.
    stretches = [
        (owner, [blocks[at] for at in positions])
        for owner, positions in groupby(range(len(blocks)), key=owners.get)
    ]
    stretches.insert(0, (0, []))
    for (owner, stretch), placed in zip(stretches, _placed(units, stretches), strict=True):
        if owner is not None:
            yield from (units[owner].source, *units[owner].hidden)
            continue
        exported = ["".join(unit.exported).rstrip() for unit in placed]
        for (a, b), (c, d) in pairwise(_common_boundaries(exported, stretch)):
            source = "".join(unit.source for unit in placed[a:c])
            yield _changed(source, "\n\n".join(exported[a:c]), "".join(stretch[b:d]), finish)
            yield from (block for unit in placed[a:c] for block in unit.hidden)


def _untouched(units: Sequence[_Unit], looks: Sequence[str]) -> dict[int, int]:
    """By each untouched block's position in the copy, the number of its unit. It may have moved."""
    exported = [[appearance(block) for block in unit.exported] for unit in units]
    every = [look for unit in exported for look in unit]
    in_place = {
        block.a + step: block.b + step
        for block in LCSseq.opcodes(every, looks).as_matching_blocks()
        for step in range(block.size)
    }
    owners: dict[int, int] = {}
    found = set()
    for may_have_moved in (False, True):
        first = 0
        for number, wanted in enumerate(exported):
            starts = range(len(looks)) if may_have_moved else [in_place.get(first, len(looks))]
            first += len(wanted)
            for start in starts if wanted and number not in found else ():
                span = range(start, start + len(wanted))
                if looks[start : span.stop] == wanted and owners.keys().isdisjoint(span):
                    owners |= dict.fromkeys(span, number)
                    found.add(number)
                    break
    return owners


def _placed(
    units: Sequence[_Unit], stretches: Sequence[tuple[int | None, list[str]]]
) -> list[list[_Unit]]:
    """For each stretch of the copy, the units that were edited into it."""
    untouched = {owner: at for at, (owner, _) in enumerate(stretches) if owner is not None}
    fresh = {
        at: set(words("".join(blocks)))
        for at, (owner, blocks) in enumerate(stretches)
        if owner is None
    }
    placed: list[list[_Unit]] = [[] for _ in stretches]
    anchor, survivor = 0, units[0]
    for number, unit in enumerate(units):
        if number in untouched:
            anchor, survivor = untouched[number], unit
        elif (position := _likeliest(unit, fresh, beside=anchor + 1)) is not None:
            placed[position].append(survivor := unit)
        else:
            survivor.hidden += unit.hidden
    return placed


def _likeliest(unit: _Unit, fresh: dict[int, set[str]], beside: int) -> int | None:
    """The new stretch in the unit's place, unless it has moved to another. None if it is gone."""
    own = set(words("".join(unit.exported)))
    shares = {at: len(own & other) / len(own) for at, other in fresh.items() if own}
    best = max(shares, key=lambda at: (shares[at], at == beside), default=beside)
    if shares.get(best, 0) > max(0.6, 2 * shares.get(beside, 0)):
        return best
    return beside if beside in fresh else None


def _joined(pieces: Iterable[str], source: str) -> str:
    """With a blank line between blocks that would run together, and the source's own ending."""
    text = ""
    for piece, following in pairwise([*filter(None, pieces), ""]):
        blocks = len(cut_into_blocks(piece)) + len(cut_into_blocks(following))
        is_apart = piece.endswith("\n\n") or len(cut_into_blocks(piece + following)) == blocks
        text += piece if is_apart else piece.rstrip() + "\n\n"
    return text.rstrip() + source[len(source.rstrip()) :]
