"""Finds what the rules ban, where that can be counted. Whether it is a fault is for a reader."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import regex

from agent.document.text import whole_words, without_markup
from memory.preferences import Reading

# In a reading, these two stand for a kind of mark and not for a word.
EMOJI, EM_DASH = "<emoji>", "<em dash>"
_MARKS = {
    # ©, ™ and arrows are pictographs too, but count only when they ask to be drawn as emoji.
    EMOJI: r"(?:(?=\p{Emoji_Presentation}|.\ufe0f|\d\u20e3"
    r"|(?![©®™‼⁉↔-↪▪-◼])\p{Extended_Pictographic})\X)+|(?<!\S):[a-z][a-z\d_+-]+:(?!\w)",
    EM_DASH: r"[—―]+|(?<=\w )--(?= \w)",
}
# Those that Markdown does not mark as such.
_BARE_ADDRESS = regex.compile(
    r"(?:https?://|www\.)[!-~]+|(?<![\w.+-])[A-Za-z\d.+_-]+@[a-z\d-]+(?:\.[a-z\d-]+)+"
)


@dataclass(frozen=True)
class Breach:
    found: str  # exactly as it stands in the text
    rule: str  # it may have been given in private


@dataclass(frozen=True)
class Ban:
    word: str
    forms: Sequence[str]
    wanted: Sequence[str]  # what the same rule asks for, which may contain the word
    rule: str


def bans_of(readings: Iterable[tuple[str, Reading]]) -> list[Ban]:
    """The bans that stand, given each rule's text and reading from the lowest precedence up."""
    bans: list[Ban] = []
    for rule, reading in readings:
        allowed = {word.casefold() for word in reading["allowed"]}
        bans = [ban for ban in bans if ban.word.casefold() not in allowed]
        bans += [Ban(w, forms, reading["allowed"], rule) for w, forms in reading["banned"].items()]
    return bans


def breaches(text: str, bans: Sequence[Ban]) -> list[Breach]:
    """Each different breach once, in the order of the text, outside code and addresses."""
    if not bans:
        return []
    prose = _BARE_ADDRESS.sub("\n", without_markup(text))
    hits = [(hit.start(), Breach(hit[0], ban.rule)) for ban in bans for hit in _hits(prose, ban)]
    return list(dict.fromkeys(breach for _, breach in sorted(hits, key=lambda hit: hit[0])))


def _hits(prose: str, ban: Ban) -> Iterator[regex.Match[str]]:
    if ban.word in _MARKS:
        return regex.finditer(_MARKS[ban.word], prose)
    # "Node.js" is no use of "Node", nor "GitHub" of "Github": the wanted spelling is passed over.
    wanted = (word for word in ban.wanted if ban.word.casefold() in word.casefold())
    skips = [f"{whole_words(regex.escape(word))}(*SKIP)(*FAIL)" for word in wanted]
    forms = sorted({ban.word, *ban.forms}, key=len, reverse=True)
    return regex.finditer("|".join([*skips, *map(_pattern, forms)]), prose)


def _pattern(form: str) -> str:
    words = (regex.sub("['’]", "['’]", regex.escape(word)) for word in form.split())
    is_acronym = form.isupper() and len(form) <= 3  # "IT" is not "it"
    spelled = whole_words(r"(?:[^\S\n]+|-)".join(words))
    return spelled if is_acronym else f"(?i:{spelled})"
