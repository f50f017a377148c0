"""What differs between two versions."""

from copydesk.agent.article.citations import numbering, with_numbers
from copydesk.agent.article.structure import blocks, heading_of, text_of, title_of
from copydesk.agent.article.text import shortened
from copydesk.bots.desk.cards.pieces import amount, file_name, markdown_of, size_of
from copydesk.bots.desk.diffs import redline, word_diff
from copydesk.bots.desk.platform import File
from copydesk.bots.desk.words import Markdown, Words, joined, paragraphs
from copydesk.memory.shapes import Article, Version

LONGEST_DIFF = 3500  # characters, beyond which a file is easier to read than a chat


def summary(old: Version, new: Version, words: Words) -> Markdown:
    """Such as "only section 2 changed (−90 words)"."""
    before, after = _texts(old), _texts(new)
    article = new["draft"]["sections"]
    changed = [
        _name(position, old["draft"]["sections"], article, words)
        for position, (name, text) in enumerate(after.items())
        if before.get(name, text) != text
    ]
    added = [
        _titled(position, article, words) for position, n in enumerate(after) if n not in before
    ]
    dropped = [
        _titled(position, old["draft"]["sections"], words)
        for position, name in enumerate(before)
        if name not in after
    ]
    is_reordered = _is_reordered(old, new)
    is_alone = len(changed) == 1 and len(after) > 2 and not (added or dropped or is_reordered)
    parts = [
        *(
            [
                words(
                    "version.only_changed" if is_alone else "version.changed",
                    sections=words.listed(changed),
                )
            ]
            if changed
            else []
        ),
        *([words("version.added", sections=words.listed(added))] if added else []),
        *([words("version.dropped", sections=words.listed(dropped))] if dropped else []),
        *([words("version.reordered")] if is_reordered else []),
    ]
    growth, language = size_of(new["draft"]) - size_of(old["draft"]), new["draft"]["language"]
    text = joined("; ", parts) or words("version.spacing")
    if not growth or language != old["draft"]["language"]:
        return text
    return Markdown(f"{text} ({'+' if growth > 0 else '−'}{amount(abs(growth), language, words)})")


def details(old: Version, new: Version, words: Words) -> tuple[Markdown, tuple[File, ...]]:
    """The word-level diff or, if that is too long for a chat, a redline file."""
    before, after = _texts(old), _texts(new)
    numbers = numbering(
        text_of([*new["draft"]["sections"], *old["draft"]["sections"]]),
        old["passages"] | new["passages"],
    )
    diffs = [
        Markdown(
            word_diff(*(with_numbers(side.get(name, ""), numbers) for side in (before, after)))
        )
        for name in after | before
    ]
    headings = (
        f"{number}. {heading_of(section) or shortened(section['text'], 30)}"
        for number, section in enumerate(new["draft"]["sections"][1:], 1)
    )
    order = (
        words("version.order", headings=words.listed(headings)) if _is_reordered(old, new) else ""
    )
    text = paragraphs(order, *diffs)
    if len(text) <= LONGEST_DIFF:
        return text, ()
    page = redline(markdown_of(old), markdown_of(new), title_of(new["draft"]["sections"]))
    name = file_name(new, f"-v{old['number']}-to-v{new['number']}.html")
    return words("version.too_large"), (File(name, page),)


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
