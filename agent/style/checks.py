"""Finds where a text breaks the checkable rules, and fixes what code safely can."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from agent.style.demands import Check, Demand
from agent.style.words import forms_of, in_form_of

_HIDDEN = "\ue000"  # stands in for each character that must not be read or changed
_NOT_PROSE = regex.compile(
    r"^[ \t>]*(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^[ \t>]*(?P=fence)|\Z)"
    r"|(?P<ticks>`+)[^`\n].*?(?P=ticks)"
    r"|(?<=\]\()[^)\s]+(?=[)\s])"
    r"|(?:https?://|www\.)[^\s<>()\[\]—，。；！？]*[^\s<>()\[\]—，。；！？.,;:!?]"
    r"|(?<![\w.+-])[a-z\d.+_-]+@[a-z\d-]+(?:\.[a-z\d-]+)+"
    r"|\[S\d+(?:[-,; ]+S?\d+)*\]",
    regex.MULTILINE,
)
# ©, ™ and arrows are pictographs too, but count only when they ask to be drawn as emoji.
_EMOJI = regex.compile(
    r"(?:(?=\p{Emoji_Presentation}|.\ufe0f|\d\u20e3|(?![©®™‼⁉↔-↪▪-◼])\p{Extended_Pictographic})\X)+"
    r"|(?<!\S):[a-z][a-z\d_+-]+:(?!\w)"
)
_DASH = regex.compile(r"[—―]+|(?<=\w )--(?= \w)")
_CJK = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_MARKER = r"[ \t]*(?:(?:#{1,6}|[-*+>]|\d+[.)])[ \t]+)*"
_OPENS_LINE = regex.compile(rf"(?<=(?:^|\n){_MARKER}[*_]*)")
_OPENS_SENTENCE = regex.compile(rf"(?<=(?:(?:^|\n){_MARKER}|[.!?][\"”)]?\s+)[*_\"“(\[]*)")
_IN_HEADING = regex.compile(r"(?<=(?:^|\n)#{1,6} .*)")
_VOWEL_SOUND = regex.compile(r"[aio]|e(?!u)|u(?![^aeiou][aeiou])|hour|honest", regex.IGNORECASE)
_BLOCK = regex.compile(
    rf"^[#|].*|^{_MARKER}\K\S.*(?:\n(?![ \t]*(?:[-*+>#|]|\d+[.)]|$)).+)*", regex.MULTILINE
)
_SENTENCE = regex.compile(
    r"(?s)\S.*?(?:(?<!\b(?:e\.g|i\.e|vs|Mrs?|Ms|Dr|[A-Z]))[.!?]+[\"”’)*_]*(?=\s|$)"
    rf"(?: ?{_HIDDEN}+(?=\s+\p{{Lu}}|$))?|[。！？]+[”’」]*|$)\s*"
)


@dataclass(frozen=True)
class Breach:
    found: str  # exactly as it stands in the text
    fix: str  # an instruction for the writer
    kind: Check


@dataclass(frozen=True)
class _Edit:
    start: int
    end: int
    text: str = ""


@dataclass(frozen=True)
class _Hit:
    start: int
    end: int
    breach: Breach
    edit: _Edit | None  # None where only a writer can fix it


def breaches(text: str, demands: Sequence[Demand]) -> list[Breach]:
    """Each different breach once, in the order of the text."""
    return list(dict.fromkeys(hit.breach for hit in _hits(text, demands, keep=())))


def mend(text: str, demands: Sequence[Demand], keep: Sequence[str]) -> str:
    """Make the safe fixes."""
    # One demand at a time, since a fix looks at its neighbours: an emoji beside a dash.
    for demand in demands:
        text = _apply(text, [hit.edit for hit in _hits(text, [demand], keep) if hit.edit])
    return text


def scrub(text: str, demands: Sequence[Demand], keep: Sequence[str]) -> str:
    """Mend, then cut out the banned words that are left."""
    text = mend(text, demands, keep)
    bans = [demand for demand in demands if demand.kind == "word"]
    while hits := _hits(text, bans, keep):
        text = _apply(text, [_cut(text, hits[0], keep)])
    return text


def _hide(text: str, keep: Sequence[str]) -> str:
    hidden = list(_NOT_PROSE.sub(lambda found: _HIDDEN * len(found[0]), text))
    for start, end in _kept_spans(text, keep):
        hidden[start:end] = _HIDDEN * (end - start)
    return "".join(hidden)


def _kept_spans(text: str, keep: Sequence[str]) -> Iterator[tuple[int, int]]:
    for kept in filter(None, keep):
        yield from (found.span() for found in regex.finditer(regex.escape(kept), text))


def _hits(text: str, demands: Sequence[Demand], keep: Sequence[str]) -> list[_Hit]:
    prose = _hide(text, keep)
    hits: dict[int, _Hit] = {}
    # Of two rules about one word, the one that names a replacement is the more useful.
    for demand in sorted(demands, key=lambda demand: bool(demand.value)):
        if demand.on:
            hits |= {hit.start: hit for hit in _find(prose, demand)}
    return [hits[start] for start in sorted(hits)]


def _find(prose: str, demand: Demand) -> Iterator[_Hit]:
    match demand.kind:
        case "emoji":
            for found in _EMOJI.finditer(prose):
                breach = Breach(found[0], "Remove the emoji.", "emoji")
                yield _Hit(*found.span(), breach, _removal(prose, *found.span()))
        case "dash":
            fix = "Replace the em dash with a comma, a colon or a full stop."
            for found in _DASH.finditer(prose):
                yield _Hit(*found.span(), Breach(found[0], fix, "dash"), _undash(prose, found))
        case "word" | "spelling":
            yield from _find_word(prose, demand, demand.kind)


def _find_word(prose: str, demand: Demand, kind: Check) -> Iterator[_Hit]:
    wrong, right = demand.subject, demand.value
    fix = f'Write "{right}", not "{wrong}".' if right else f'Reword without "{wrong}" in any form.'
    if right and right.casefold() != wrong.casefold() and forms_of(wrong).search(right):
        # The "Node" in "Node.js" is no mistake.
        prose = forms_of(right).sub(lambda found: _HIDDEN * len(found[0]), prose)
    for found in forms_of(wrong).finditer(prose):
        better = right and in_form_of(found[0], wrong, right, same_word=kind == "spelling")
        edit = _swap(prose, found, better, wrong) if better else None
        if edit is None or edit.text != prose[edit.start : edit.end]:
            yield _Hit(*found.span(), Breach(found[0], fix, kind), edit)


def _swap(prose: str, found: regex.Match[str], better: str, wrong: str) -> _Edit:
    """Put in the better word, with the capitals and the article that its place needs."""
    start, end = found.span()
    if better.islower() and found[0][0].isupper():
        if found[0].isupper() and not wrong.isupper():
            better = better.upper()
        elif wrong.islower() or _OPENS_SENTENCE.match(prose, start):
            better = better[0].upper() + better[1:]
    article = regex.compile(r"(?<=\b(?P<a>[Aa]n?) )").match(prose, start)
    if article and better[0].lower() != found[0][0].lower():
        needed = article["a"][0] + ("n " if _VOWEL_SOUND.match(better) else " ")
        return _Edit(article.start("a"), end, needed + better)
    return _Edit(start, end, better)


def _spaces_around(prose: str, start: int, end: int) -> tuple[int, int]:
    return len(prose[:start].rstrip(" \t")), len(prose) - len(prose[end:].lstrip(" \t"))


def _removal(prose: str, start: int, end: int) -> _Edit:
    """Take out a stretch of text, leaving no doubled or stranded space."""
    left, right = _spaces_around(prose, start, end)
    before, after = prose[left - 1 : left], prose[right : right + 1]
    if _OPENS_LINE.match(prose, start) or (left == start and before in "([“*_"):
        return _Edit(start, right)
    closes = after in "\n.,;:!?)]”，。；：！？" or (right == end and after in "*_")
    unspaced = regex.search(rf"{_CJK}|[，。！？]", before + after)
    return _Edit(left, right, "" if closes or unspaced else " ")


def _undash(prose: str, found: regex.Match[str]) -> _Edit:
    left, right = _spaces_around(prose, *found.span())
    before, after = prose[left - 1 : left], prose[right : right + 1]
    if before == "|" or (before.isdigit() and after.isdigit() and (left, right) == found.span()):
        return _Edit(*found.span(), "–")  # an empty cell, or a range
    if _OPENS_LINE.match(prose, found.start()) or regex.search(
        r"^[,.;:!?，。]|^.[\n,.;:!?)”，。]|^.$", before + after
    ):
        return _removal(prose, *found.span())
    heading = _IN_HEADING.match(prose, left)
    if regex.search(_CJK, before + after):
        return _Edit(left, right, "：" if heading else "，")
    return _Edit(left, right, ": " if heading else ", ")


def _cut(text: str, hit: _Hit, keep: Sequence[str]) -> _Edit:
    """Remove the sentence of a hit; only the word, where the sentence cannot be spared."""
    prose = _hide(text, keep=())
    block = next(block for block in _BLOCK.finditer(prose) if block.end() > hit.start)
    spans = [found.span() for found in _SENTENCE.finditer(prose, block.start(), block.end())]
    if len(spans) > 1 and not block[0].startswith(("#", "|")):
        start, end = next(span for span in spans if span[1] > hit.start)
        touches_kept = any(a < end and start < b for a, b in _kept_spans(text, keep))
        splits_bold = prose.count("**", start, end) % 2
        holds_code_block = prose.count("\n", start, end) < text.count("\n", start, end)
        if start <= hit.start and not (touches_kept or splits_bold or holds_code_block):
            return _Edit(len(text[:start].rstrip()) if end == block.end() else start, end)
    if _OPENS_SENTENCE.match(prose, hit.start) and text[hit.start].isupper():
        following = regex.compile(r",? +(\p{Ll})").match(_hide(text, keep), hit.end)
        if following:
            return _Edit(hit.start, following.end(), following[1].upper())
    return _removal(_hide(text, keep), hit.start, hit.end)


def _apply(text: str, edits: Sequence[_Edit]) -> str:
    parts: list[str] = []
    position = 0
    for edit in edits:
        # Neighbouring removals both claim the space between them: the later one decides.
        if edit.start <= position and parts and parts[-1] == " ":
            parts.pop()
        parts += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(parts) + text[position:]
