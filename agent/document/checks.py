"""Faults that code finds more reliably than a model does."""

from collections.abc import Iterator, Mapping

import regex

from agent.document.citations import without_marks
from agent.document.languages import unit_of
from agent.document.lengths import miss, number
from agent.document.structure import Block, blocks, body_of, heading_of
from agent.document.text import length, sentences, shingles, shortened, without_code
from memory.articles import Article, Check, Draft, Issue, Severity

NOTICEABLE_MISS, SERIOUS_MISS = 1.15, 1.25
REPEATED_SHARE = 0.7  # of a sentence's phrases
PHRASE = 5  # words
LONGEST_SIGN_OFF = 12  # words; a line up to this long needs no full stop
_MARKED_LINE = regex.compile(r"\s*(?:[-*+|>#]|\d+[.)])")
_OPEN_ENDING = regex.compile(r"[\p{L},，、]$(?<![#/]\S*)")  # a hashtag or a link may end a text
_STOCK_PHRASE = regex.compile(
    r"in today['’]s (?:fast-paced|digital|ever-changing|modern) \w+|ever-evolving"
    r"|delv(?:e|es|ing) into"
    r"|it(?: is|['’]s) (?:important|worth) (?:to note|noting)|a testament to|(?:rich )?tapestry of"
    r"|game[- ]changer|unlock the (?:power|potential)|navigat\w+ the complexities|let['’]s dive in"
    r"|plays? a (?:crucial|pivotal|vital) role|in conclusion,|in the realm of|as an AI\b"
    r"|在当今.{0,10}的时代|综上所述|总而言之|值得注意的是|不可否认|扮演着.{0,4}重要的角色",
    regex.IGNORECASE,
)


def finding(check: Check, severity: Severity, subject: str, fix: str, quote: str = "") -> Issue:
    return Issue(found_by=check, severity=severity, quote=quote, subject=subject, fix=fix)


def check(draft: Draft, *, planned: Mapping[str, str], character_limit: int) -> list[Issue]:
    """`planned` holds headings by section id, while the outline still binds the draft."""
    prose = [block for block in blocks(draft["sections"]) if block.kind == "prose" and block.text]
    return [
        *_size(draft, character_limit),
        *_sections(draft["sections"], planned),
        *_repeats(prose),
        *_cut_offs(prose),
        *_stock_phrases(prose),
    ]


def _size(draft: Draft, limit: int) -> Iterator[Issue]:
    body = without_marks(body_of(draft["sections"])).strip()
    if limit and len(body) > limit:
        fix = f"Cut at least {len(body) - limit} characters: the destination allows {limit}."
        yield finding("limit", "high", f"{len(body):,} / {limit:,}", fix)
    written, asked = length(body), draft["length"]
    if asked and miss(written, asked) > NOTICEABLE_MISS and not (limit and written < asked):
        severity: Severity = "high" if miss(written, asked) > SERIOUS_MISS else "medium"
        verb = "Cut" if written > asked else "Add substance worth"
        fix = f"{verb} about {abs(written - asked)} {unit_of(draft['language'])}."
        yield finding("length", severity, f"{written:,} / {asked:,}", fix)


def size_miss(issue: Issue) -> float:
    """By what factor an issue says that the length or limit is missed. 1 for any other issue."""
    if issue["found_by"] not in ("length", "limit"):
        return 1
    written, wanted = map(number, issue["subject"].split("/"))
    return miss(written, wanted)


def _sections(article: Article, planned: Mapping[str, str]) -> Iterator[Issue]:
    if not planned:
        return
    written = {section["id"]: heading_of(section) for section in article[1:]}
    for name, heading in planned.items():
        if name not in written:
            yield finding("missing_section", "high", heading, "Write this section.")
    for name, heading in written.items():
        if name not in planned and heading:
            yield finding("extra_section", "low", heading, "The outline has no such section.")


def _repeats(prose: list[Block]) -> Iterator[Issue]:
    said: set[tuple[str, ...]] = set()
    for block in prose:
        repeated = []
        for sentence in sentences(block.text):
            phrases = shingles(sentence, PHRASE)
            if len(phrases) > PHRASE and len(phrases & said) > REPEATED_SHARE * len(phrases):
                repeated.append(sentence)
            said |= phrases
        if repeated:
            fix = "This repeats an earlier passage. Cut it, or say something new."
            yield finding("repeated", "medium", shortened(repeated[0], 60), fix, repeated[0])


def _cut_offs(prose: list[Block]) -> Iterator[Issue]:
    last_blocks = {block.section: block for block in prose}
    for block in last_blocks.values():
        last_line = without_marks(block.text).split("\n")[-1]
        is_paragraph = length(last_line) > LONGEST_SIGN_OFF and not _MARKED_LINE.match(last_line)
        if is_paragraph and _OPEN_ENDING.search(last_line):
            ending = sentences(block.text)[-1]
            yield finding("cut_off", "high", ending[-40:], "Finish this sentence.", ending)


def _stock_phrases(prose: list[Block]) -> Iterator[Issue]:
    for block in prose:
        for phrase in dict.fromkeys(_STOCK_PHRASE.findall(without_code(block.text))):
            quote = next((s for s in sentences(block.text) if phrase in s), phrase)
            fix = f'Say it plainly, without "{phrase}".'
            yield finding("stock_phrase", "low", phrase, fix, quote)
