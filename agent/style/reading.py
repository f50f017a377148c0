"""Reads checks and habits out of a rule, as a person typed it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

import regex

from agent.style import phrases
from agent.style.demands import HABITS, Demand
from memory.preferences import Rule

_QUOTATION = regex.compile(
    r"""["“„][^"“”]*["”“]|「[^」]*」|『[^』]*』|«[^»]*»|`[^`\n]+`"""
    r"|(?<![\p{Latin}\d])['‘](?:[^'‘’\n]|(?<=\p{Latin})['’](?=\p{Latin})){1,200}+['’](?![\p{Latin}\d])"
    r"|(?<![\w*])\*[^*\s]+\*(?![\w*])|(?<!\w)_[^_\s]+_(?!\w)"
)
# 'Say "use" instead' belongs to the sentence before it.
_SENTENCE = regex.compile(
    r'\S.*?(?:(?:[.!?]+"?(?=\s|$)|[;；。！？])(?! *\w+ "_+" instead(?! of))|$)', regex.MULTILINE
)
_SAME_WORD = 0.75  # how alike two spellings of one word are, at the least


@dataclass(frozen=True)
class Statement:
    """A clause that code understands."""

    text: str
    demands: tuple[Demand, ...]


@dataclass(frozen=True)
class Reading:
    statements: tuple[Statement, ...]
    complete: bool  # whether the demands are all that the rule says

    @property
    def demands(self) -> list[Demand]:
        return [demand for statement in self.statements for demand in statement.demands]

    def is_contradicted_by(self, newer: Sequence[Demand]) -> bool:
        """Whether none of the demands can stand beside the newer ones."""
        return all(any(new.contradicts(old) for new in newer) for old in self.demands)


def mask_quotations(text: str) -> str:
    """Turn each quotation into `"___"` of the same length, and make apostrophes plain."""

    def mask(found: regex.Match[str]) -> str:
        closing = '."' if found[0][-2] == "." else '"'
        return '"'.ljust(len(found[0]) - len(closing), "_") + closing

    return _QUOTATION.sub(mask, text).replace("’", "'")


def sentences(text: str) -> list[str]:
    """Split at sentence ends and semicolons, but never inside a quotation."""
    found = _SENTENCE.finditer(mask_quotations(text))
    return [" ".join(text[match.start() : match.end()].split()) for match in found]


@lru_cache(maxsize=1024)
def read(text: str) -> Reading:
    """Find all that code can act on."""
    statements: list[Statement] = []
    complete = True
    for sentence in sentences(text):
        masked = rest = mask_quotations(sentence)
        for match, phrase in _matches(masked):
            start, end = match.span()
            if demands := _demands(phrase, match, sentence):
                statements.append(Statement(sentence[start:end], demands))
                rest = rest[:start] + " " * (end - start) + rest[end:]
        if regex.search(r"\w", phrases.ASIDE.sub("", rest)) or phrases.UNREAD_ITEM.search(masked):
            complete = False
    return Reading(tuple(statements), complete and bool(statements))


def read_rule(rule: Rule) -> Reading:
    """Read a saved rule. A voice only describes, and a document can set no habit."""
    reading = read(rule["text"])
    has_habit = any(demand.kind in HABITS for demand in reading.demands)
    if rule["source"] == "voice" or (rule["source"] == "guide" and has_habit):
        return Reading((), complete=False)
    return reading


def _matches(sentence: str) -> list[tuple[regex.Match[str], phrases.Phrase]]:
    if phrases.CONDITION.search(sentence):
        return []
    taken: list[tuple[regex.Match[str], phrases.Phrase]] = []
    for phrase in phrases.PHRASES:
        for match in phrase.pattern.finditer(sentence):
            if all(match.end() <= old.start() or old.end() <= match.start() for old, _ in taken):
                taken.append((match, phrase))
    return sorted(taken, key=lambda pair: pair[0].start())


def _demands(phrase: phrases.Phrase, match: regex.Match[str], sentence: str) -> tuple[Demand, ...]:
    def typed(group: str) -> Iterator[str]:
        for start, end in match.spans(group) if group in match.re.groupindex else ():
            quoted = regex.fullmatch(phrases.QUOTED, match.string[start:end])
            # American punctuation puts the sentence's comma or full stop inside the marks.
            yield (sentence[start + 1 : end - 1] if quoted else sentence[start:end]).strip(
                " ,.，。"
            )

    value = next(typed("value"), "")
    match phrase.kind:
        case "word":
            return tuple(_about_word(word, value, phrase.on) for word in typed("subject") if word)
        case "spelling":
            # Unquoted, only likeness tells "colour, not color" from "prose, not poems".
            demand = _about_word(next(typed("subject"), value), value, phrase.on)
            return (demand,) if value and demand.kind == "spelling" else ()
        case kind:
            return (Demand(kind, next(typed("subject"), ""), value.replace(",", ""), phrase.on),)


def _about_word(word: str, instead: str, on: bool) -> Demand:
    if not instead and regex.fullmatch(phrases.EMOJI_NAME, word, regex.IGNORECASE):
        return Demand("emoji", on=on)
    if not instead and regex.fullmatch(rf"{phrases.DASH_NAME}|—+", word, regex.IGNORECASE):
        return Demand("dash", on=on)
    alike = SequenceMatcher(None, word.casefold(), instead.casefold()).ratio() >= _SAME_WORD
    return Demand("spelling" if alike else "word", word, instead, on)
