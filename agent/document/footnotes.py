"""Knowing footnotes again in a copy, where they are numbered anew and stand at the end."""

from collections.abc import Iterator, Mapping
from itertools import count

from agent.document.diffs import paired
from agent.document.markdown import block_tokens, markup
from agent.document.structure import cut_into_blocks


def mark_of(block: str) -> str:
    """Such as `[^rate]` for that footnote's own block, and nothing for any other."""
    notes = (one for one in block_tokens(block)[:1] if one.type == "footnote_reference_open")
    return next((f"[^{note.meta['label']}]" for note in notes), "")


def set_apart(text: str) -> tuple[str, dict[str, str]]:
    """The text without its footnotes, and those by their marks."""
    blocks = [(mark_of(block), block) for block in cut_into_blocks(text)]
    body = "".join(block for mark, block in blocks if not mark)
    return body, {mark: block.rstrip() for mark, block in blocks if mark}


def relabelled(source: str, exported: str, edited: str) -> tuple[str, str]:
    """The untouched and the edited copy, with the source's labels on their footnotes."""
    (body, notes), (_, old), (_, new) = map(set_apart, (source, exported, edited))
    in_order = dict.fromkeys(mark for _, mark in _marks(body) if mark in notes)
    labels = dict(zip(old, in_order, strict=False))
    was, now = ({mark: note.removeprefix(mark) for mark, note in one.items()} for one in (old, new))
    same: dict[str, str] = {}
    for mark, note in now.items():  # untouched, though it may have moved
        same[mark] = next((one for one in was if was[one] == note and one not in same.values()), "")
    gone, fresh = [m for m in was if m not in same.values()], [m for m in now if not same[m]]
    for a, b in paired([was[mark] for mark in gone], [now[mark] for mark in fresh]):
        if a is not None and b is not None:
            same[fresh[b]] = gone[a]
    unused = (f"[^{number}]" for number in count(1) if f"[^{number}]" not in source)
    new_labels = {mark: labels.get(known) or next(unused) for mark, known in same.items()}
    return _renamed(exported, labels), _renamed(edited, new_labels)


def _marks(text: str) -> Iterator[tuple[int, str]]:
    """Each mark and where it is, be it in a sentence or at the head of its note."""
    for kind, start, _ in markup(text):
        if kind == "footnote":
            start = text.index("[^", start)
            yield start, text[start : text.index("]", start) + 1]


def _renamed(text: str, labels: Mapping[str, str]) -> str:
    for start, mark in reversed(list(_marks(text))):
        text = text[:start] + labels.get(mark, mark) + text[start + len(mark) :]
    return text
