"""What differs between two versions."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from rapidfuzz.distance import LCSseq

from agent.document.citations import numbering, with_numbers
from agent.document.lengths import size_of
from agent.document.structure import blocks, heading_of, text_of, title_of
from agent.document.text import overlap
from bots.cards.common import file_name, markdown_of
from bots.cards.diffs import excerpt, redline, reformatted, word_diff
from bots.cards.lengths import amount
from bots.messages import Markdown, Words, as_markdown, joined, paragraphs
from bots.platform import File
from memory.articles import Article, Draft, Section, Version

LONGEST_DIFF = 3500  # bytes, as Chinese is denser; beyond it, a file is easier to read than a chat
LONGEST_OPENING = 60  # characters, of a paragraph that was moved
MOSTLY = 0.5  # of its phrases outlive a section that was merged into another


def summary(old: Version, new: Version, words: Words, *, is_set: bool = False) -> Markdown:
    """Such as "only section 2 changed (−90 words)". A set's items go by their labels."""
    before, after = _texts(old), _texts(new)
    was, now = old["draft"]["sections"], new["draft"]["sections"]
    changed = [
        as_markdown(heading_of(now[position]) if is_set and position else "")
        or _name(position, was, now, words)
        for position, (name, text) in enumerate(after.items())
        if before.get(name, text) != text
    ]
    added = [_titled(n, now, words) for n, name in enumerate(after) if name not in before]
    gone = [n for n, name in enumerate(before) if name not in after]
    absorbed = [n for n in gone if overlap(was[n]["text"], text_of(now)) > MOSTLY]
    merged = [_titled(n, was, words) for n in absorbed]
    dropped = [_titled(n, was, words) for n in gone if n not in absorbed]
    is_alone = len(changed) == 1 and len(now) > 2 and list(before) == list(after)
    kinds = {"only_changed" if is_alone else "changed": changed, "added": added}
    kinds |= {"merged": merged, "dropped": dropped}
    parts = [
        words(f"version.{k}", sections=words.listed(some)) for k, some in kinds.items() if some
    ]
    if _is_reordered(old, new):
        parts.append(words("version.reordered"))
    text = joined(" · ", parts)
    return _with_growth(text or words("version.spacing"), old["draft"], new["draft"], words)


def _with_growth(what: Markdown, old: Draft, new: Draft, words: Words) -> Markdown:
    growth = size_of(new) - size_of(old)
    if not growth or new["language"] != old["language"]:
        return what
    key = "version.longer" if growth > 0 else "version.shorter"
    return words(key, what=what, amount=amount(abs(growth), new["language"], words))


def details(old: Version, new: Version, words: Words) -> tuple[Markdown, tuple[File, ...]]:
    """The word-level diff or, if that is too long for a chat, a redline file."""
    before, after, sections = _texts(old), _texts(new), new["draft"]["sections"]
    both = text_of([*sections, *old["draft"]["sections"]])
    numbers = numbering(both, old["passages"] | new["passages"])

    moved = _moved_blocks(old, new)

    def shown(texts: Iterable[str]) -> str:
        every = blocks([Section(id="", text=text) for text in texts])
        return with_numbers("\n\n".join(b.text for b in every if b.text not in moved), numbers)

    # Compared in the new order, so that only the words that changed stand out.
    staying = iter(before[name] for name in after if name in before)
    was = [next(staying) if name in after else text for name, text in before.items()]
    texts = shown(was), shown(after.values())
    text = paragraphs(
        _order(sections, words) if _is_reordered(old, new) else "",
        *(_move(one, sections, words) for one in moved),
        *(words("version.reformatted", text=_opening(one)) for one in reformatted(*texts)),
        Markdown(word_diff(*texts)),
    )
    if len(text.encode()) <= LONGEST_DIFF:
        return text, ()
    page = redline(markdown_of(old), markdown_of(new), title_of(sections))
    name = file_name(new, f"-v{old['number']}-to-v{new['number']}.html")
    return words("version.too_large"), (File(name, page),)


def _move(text: str, article: Article, words: Words) -> Markdown:
    """Its new neighbour is named, since of two that swapped places either may count as moved."""
    following = dict(pairwise(block.text for block in blocks(article))).get(text, "")
    key = "version.moved" if following else "version.moved_last"
    return words(key, text=_opening(text), next=_opening(following.lstrip("# ")))


def _opening(text: str) -> str:
    return excerpt(text, LONGEST_OPENING)


def _moved_blocks(old: Version, new: Version) -> list[str]:
    """The paragraphs that have changed places within the sections that both versions have."""
    before, after = _texts(old), _texts(new)
    was, now = (
        {
            name: [b.text for b in blocks([Section(id=name, text=text)])]
            for name, text in side.items()
        }
        for side in (before, after)
    )
    shared = [name for name in after if name in before]
    arrivals = (
        now[name][change.dest_pos]
        for name in shared
        for change in LCSseq.editops(was[name], now[name])
        if change.tag == "insert"
    )
    old_texts, new_texts = (
        Counter(t for name in shared for t in side[name]) for side in (was, now)
    )
    return [text for text in arrivals if old_texts[text] == new_texts[text] == 1]


def _order(article: Article, words: Words) -> Markdown:
    headings = (
        f"{number}. {heading_of(section) or excerpt(section['text'], 30)}"
        for number, section in enumerate(article[1:], 1)
    )
    return words("version.order", headings=words.listed(headings))


def _texts(version: Version) -> dict[str, str]:
    return {section["id"]: section["text"].strip() for section in version["draft"]["sections"]}


def _is_reordered(old: Version, new: Version) -> bool:
    before, after = _texts(old), _texts(new)
    return [name for name in before if name in after] != [name for name in after if name in before]


def _name(position: int, old: Article, new: Article, words: Words) -> Markdown:
    leads = [[b.text for b in blocks(side[:1]) if b.label != "title"] for side in (old, new)]
    if position:
        is_whole_text = len(new) <= 2 and not leads[1]
        return words("version.text") if is_whole_text else words("version.section", number=position)
    names = [
        words("version.title") if heading_of(old[0]) != heading_of(new[0]) else "",
        words("version.opening") if leads[0] != leads[1] else "",
    ]
    return words.listed(names) or words("version.title")


def _titled(position: int, article: Article, words: Words) -> Markdown:
    heading = heading_of(article[position])
    return joined(" ", [words("version.section", number=position), heading and f"“{heading}”"])
