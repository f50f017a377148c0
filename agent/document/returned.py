"""Taking back a copy of the article that a person has edited."""

import re

from markdown_it import MarkdownIt

from agent.document.citations import (
    MARK,
    REFERENCE_HEADINGS,
    numbering,
    source_of,
    with_numbers,
)
from agent.document.structure import (
    Block,
    blocks,
    heading_of,
    heading_words,
    parse,
    spaced,
    text_of,
    unused_id,
    with_known_ids,
)
from agent.document.text import length, outside_code, overlap, sentences, shingles
from memory.articles import Article, Draft, Passages, Section

SAME_ARTICLE = 0.4  # the share of phrases in common, both ways
SHORTEST_WORDING = 3  # words

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# A DOCX file does not keep a fence's language, a column's alignment or a list's spacing and start.
_NOT_CARRIED = re.compile(r' (?:class|style|start|title)="[^"]*"|</?p>|<br />|(?<=<h)\d|(?<=</h)\d')
_IMAGE = re.compile(r"!(?=\[[^\]]*\]\()")  # which is exported as a link
_COVER_NOTE = re.compile(
    r"\W*(?:here(?:['’]s| is| are| you go)\b|(?:see )?attached|(?:i|we)(?:['’]ve| have)? (?:\w+ed"
    r"|made|cut|rewrote|took|did|put|went)\b|(?:(?:please )?(?:use|take|with) )?(?:my|our|this|the"
    r"|these) (?:\w+ )?(?:edits|changes|version|copy|file|pass|one)\W*$|edited|updated|revised"
    r"|这是|附件|见附件|我们?已?经?\w*[了过]|修改稿|用这)",
    re.IGNORECASE,
)


def likeness(text: str, article: Article) -> float:
    original = text_of(article)
    return min(overlap(text, original), overlap(original, text))


def is_copy_of(text: str, article: Article) -> bool:
    return likeness(text, article) >= SAME_ARTICLE


def beyond_cover_note(text: str) -> str:
    """What a message says besides "here are my edits" or "I shortened the intro"."""
    clauses = re.split(r"(?<=[.!;,])\s+|(?<=[。！；，\n])", text)
    return " ".join(one.strip() for one in clauses if one.strip() and not _COVER_NOTE.match(one))


def take_back(text: str, base: Article, draft: Draft, passages: Passages) -> Draft:
    """The draft with the edits that were made in a copy of `base`, which may be an older text."""
    text, listed = _without_references(text, base, passages)
    numbers = listed or numbering(text_of(base), passages)
    copy = with_known_ids(parse(text), [(one["id"], heading_of(one)) for one in base[1:]])
    edited = [_restored(section, base, numbers, passages) for section in copy]
    sections = spaced(_merged(base, edited, draft["sections"]), like=draft["sections"])
    known = {*sentences(text_of(base)), *sentences(text_of(draft["sections"]))}
    typed = [one for one in sentences(text_of(sections)) if one not in known]
    wording = [*draft["verbatim"], *(one for one in typed if length(one) >= SHORTEST_WORDING)]
    kept = [one for one in wording if one in text_of(sections)]
    return draft | {"sections": sections, "verbatim": kept, "length": 0}


def _without_references(text: str, base: Article, passages: Passages) -> tuple[str, dict[str, int]]:
    """The copy without the reference list that code made, and the sources' numbers in that list."""
    *rest, last = parse(text)
    is_cited = bool(numbering(text_of(base), passages))
    if not is_cited or heading_of(last) not in REFERENCE_HEADINGS.values():
        return text, {}
    entries = re.findall(r"^\d+\. +(.*)", last["text"].replace("\\", ""), re.MULTILINE)
    numbers = {
        source_of(name): position
        for name, passage in passages.items()
        for position, entry in enumerate(entries, 1)
        if entry.strip() == passage["title"] or entry.startswith(f"[{passage['title']}]")
    }
    return text_of(rest), numbers


def _appearance(markdown: str) -> str:
    """The same for any two ways to write the same thing, such as `*a*` and `_a_`."""
    html = _NOT_CARRIED.sub("", _MARKDOWN.render(_IMAGE.sub("", markdown)))
    html = html.replace("<hr />", "* * *")  # as a DOCX file has it
    return re.sub(r" (?=<)|(?<=>) ", "", " ".join(html.split()))


def _restored(
    section: Section, base: Article, numbers: dict[str, int], passages: Passages
) -> Section:
    """A section of the copy, with citations as ids again and untouched text as it was."""
    old, new = blocks([one for one in base if one["id"] == section["id"]]), blocks([section])
    looks = [_appearance(with_numbers(block.text, numbers)) for block in old]
    if looks == [_appearance(block.text) for block in new]:
        return section | {"text": "".join(block.text + block.gap for block in old)}
    untouched, known = dict(zip(looks, old, strict=True)), sentences(text_of(base))

    def restore(block: Block) -> str:
        if same := untouched.get(_appearance(block.text)):
            return same.text
        text = _with_ids(block.text, numbers, known, passages)
        is_renamed = block is new[0] and block.level and old and old[0].level
        return old[0].marks + heading_words(text) if is_renamed else text

    text = "".join(restore(block) + block.gap for block in new)
    return section | {"text": text.rstrip() + old[-1].gap if old and new else text}


def _with_ids(text: str, numbers: dict[str, int], known: list[str], passages: Passages) -> str:
    """Turn [1] into the passage of that source which the most similar old sentence cited."""
    sources = {number: source for source, number in numbers.items()}

    def restore(mark: re.Match[str]) -> str:
        source = sources.get(int(mark[1]))
        if source is None:
            return mark[0]
        phrases = shingles("".join(sentences(mark.string[: mark.start()])[-1:]), 2)
        likeliest = sorted(known, key=lambda sentence: -len(phrases & shingles(sentence, 2)))
        names = [*MARK.findall("".join(likeliest)), *passages]
        return next(f"[{name}]" for name in names if source_of(name) == source)

    return outside_code(text, lambda prose: re.sub(r"\\?\[(\d+)\\?\](?!\()", restore, prose))


def _merged(base: Article, edited: Article, current: Article) -> Article:
    """Keep what others changed since `base`, in every section that the copy left alone."""
    was, now = ({one["id"]: one for one in side} for side in (base, current))
    taken, merged = [one["id"] for one in (*base, *edited, *current)], []
    for section in edited:
        name = section["id"]
        if name not in was and name in now:  # both sides added a section, and gave it this id
            taken.append(unused_id(taken))
            merged.append(Section(id=taken[-1], text=section["text"]))
        elif section != was.get(name):
            merged.append(section)
        elif name in now:
            merged.append(now[name])
    is_in_old_order = [one["id"] for one in edited] == list(was)
    if is_in_old_order and all(one["id"] in now for one in merged):
        return [next((one for one in merged if one["id"] == name), now[name]) for name in now]
    for position, section in enumerate(current):
        if section["id"] not in was:
            merged.insert(position, section)
    return merged
