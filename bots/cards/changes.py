"""What differs between two versions."""

from agent.document.citations import numbering, with_numbers
from agent.document.lengths import size_of
from agent.document.structure import blocks, heading_of, text_of, title_of
from agent.document.text import shortened
from bots.cards.common import file_name, markdown_of
from bots.cards.diffs import redline, word_diff
from bots.cards.lengths import amount
from bots.messages import Markdown, Words, joined, paragraphs
from bots.platform import File
from memory.articles import Article, Draft, Version

LONGEST_DIFF = 3500  # bytes, as Chinese is denser; beyond it, a file is easier to read than a chat


def summary(old: Version, new: Version, words: Words) -> Markdown:
    """Such as "only section 2 changed (−90 words)"."""
    before, after = _texts(old), _texts(new)
    was, now = old["draft"]["sections"], new["draft"]["sections"]
    changed = [
        _name(position, was, now, words)
        for position, (name, text) in enumerate(after.items())
        if before.get(name, text) != text
    ]
    added = [_titled(n, now, words) for n, name in enumerate(after) if name not in before]
    dropped = [_titled(n, was, words) for n, name in enumerate(before) if name not in after]
    is_alone = len(changed) == 1 and len(now) > 2 and list(before) == list(after)
    kinds = {"only_changed" if is_alone else "changed": changed, "added": added, "dropped": dropped}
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

    def diff(name: str) -> Markdown:
        was, now = (with_numbers(side.get(name, ""), numbers) for side in (before, after))
        return Markdown(word_diff(was, now))

    order = _order(sections, words) if _is_reordered(old, new) else ""
    text = paragraphs(order, *map(diff, after | before))
    if len(text.encode()) <= LONGEST_DIFF:
        return text, ()
    page = redline(markdown_of(old), markdown_of(new), title_of(sections))
    name = file_name(new, f"-v{old['number']}-to-v{new['number']}.html")
    return words("version.too_large"), (File(name, page),)


def _order(article: Article, words: Words) -> Markdown:
    headings = (
        f"{number}. {heading_of(section) or shortened(section['text'], 30)}"
        for number, section in enumerate(article[1:], 1)
    )
    return words("version.order", headings=words.listed(headings))


def _texts(version: Version) -> dict[str, str]:
    return {section["id"]: section["text"].strip() for section in version["draft"]["sections"]}


def _is_reordered(old: Version, new: Version) -> bool:
    before, after = _texts(old), _texts(new)
    return [name for name in before if name in after] != [name for name in after if name in before]


def _name(position: int, old: Article, new: Article, words: Words) -> Markdown:
    if position:
        return words("version.section", number=position) if len(new) > 2 else words("version.text")
    leads = [[b.text for b in blocks(side[:1]) if b.label != "title"] for side in (old, new)]
    names = [
        words("version.title") if heading_of(old[0]) != heading_of(new[0]) else "",
        words("version.opening") if leads[0] != leads[1] else "",
    ]
    return words.listed(names) or words("version.title")


def _titled(position: int, article: Article, words: Words) -> Markdown:
    heading = heading_of(article[position])
    return joined(" ", [words("version.section", number=position), heading and f"“{heading}”"])
