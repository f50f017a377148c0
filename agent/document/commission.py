"""What the words of a first message say for themselves, before a model reads it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent.document import languages, lengths
from agent.document.text import length

SHORTEST_DRAFT, LONGEST_INSTRUCTION = 30, 50  # words
WORDS_PER_CHARACTER = 1 / 7.5  # leaves a post some room under its limit
USUAL_POST = 200  # words


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# An order opens a clause. Elsewhere the same words are a subject: "how we review our code".
_CLAUSE_START = (
    r"(?:^|[,.;:!?(\n，。；：！（—]|\s-|\b(?:and|but|just|please|(?:can|could|would) you)\b"
    r"|请你?|帮我|帮忙|麻烦你?|直接) ?"
)
_CLAUSE_END = r"(?:,? please)? ?(?:$|[,.;:!)\n，。；：！）])"
_SKIP_PLAN = _pattern(
    r"(?<!n['’]t )(?<!not )(?<!never )(?<!to )\bskip (?:the )?plan\b"
    rf"|{_CLAUSE_START}(?:no|without an?) plan(?: needed)?{_CLAUSE_END}"
    r"|(?<!不要)(?<!别)(?:跳过|不用|不要|无需)(?:大纲|提纲|计划(?=\W|$|直接))"
)
# In the middle it is one of a list: "builds that are cheap, fast, and reliable".
_FAST = _pattern(
    rf"^fast{_CLAUSE_END}|快速模式"
    rf"|{_CLAUSE_START}(?:be|go|(?:make|write|do) it) fast{_CLAUSE_END}"
    r"|(?:[,.;(\n，。；（—]|\s-) ?fast(?:,? please)?\W*(?:skip (?:the )?plan\W*)?$"
)
_WRITES = _pattern(
    r"\b(?:write(?![- ]up\b|r)|draft an?\b|compose|turn .{1,30} into|make an? |based on)"
    r"|(?<![改重缩扩拼])写(?![的得作法好])"
)
_EDITS = _pattern(
    rf"{_CLAUSE_START}(?:"
    r"(?:review|tighten|proofread|polish|edit|shorten|simplify|translate|improve|check|critique)"
    r" (?:this|my|our|it|the (?:attached|following))\b"
    r"|(?:[把将]\w{1,10})?(?:审阅|审校|审一下|校对|润色|修改|精简|翻译))"
)
_ONLY_REVIEWS = _pattern(
    r"(?:please |can you |could you )?(?:review|check|critique|score|look at)"
    r"(?: (?:this|my|our|it|the|attached|following|draft|post|article|text|for me|please))*\W*"
    r"|(?:请|帮我)*(?:审阅?|看看|评审)(?:一下)?(?:这篇|我的)?(?:文章|稿子|草稿)?\W*|"
)
_HINTS_AT_LENGTH = _pattern(r"\b(?:words|pages?|paragraphs?|short|brief|long|in-depth)\b|[页短长]")
_FENCED = re.compile(r"```\w*\n(.*\n)```", re.DOTALL)


def skips_plan(request: str) -> bool:
    return bool(_SKIP_PLAN.search(request))


def asks_for_speed(request: str) -> bool:
    return bool(_FAST.search(request))


def asks_for_new_text(instruction: str) -> bool:
    return bool(_WRITES.search(instruction))


def asks_for_editing(instruction: str) -> bool:
    return bool(_EDITS.search(instruction))


def asks_only_for_review(instruction: str) -> bool:
    return bool(_ONLY_REVIEWS.fullmatch(instruction))


class Handover(NamedTuple):
    instruction: str
    draft: str  # what may be the sender's own text, or ""


def split_paste(message: str) -> Handover:
    """Tell pasted text from the line before or after it that says what to do with it."""
    splits = [
        Handover(instruction.strip(":： \n"), _unfenced(draft))
        for instruction, draft in _splits(message)
        if length(instruction) <= LONGEST_INSTRUCTION and length(_unfenced(draft)) >= SHORTEST_DRAFT
    ]
    if explicit := next((one for one in splits if asks_for_editing(one.instruction)), None):
        return explicit
    if message.startswith("# ") and length(message) >= SHORTEST_DRAFT:
        return Handover("", message)  # its first line is its title
    return splits[0] if splits else Handover(message, "")


def _splits(message: str) -> Iterator[tuple[str, str]]:
    """At the first line's colon, after the first line, and before a last line set apart."""
    first_line, _, rest = message.partition("\n")
    if not message.startswith("# "):
        if colon := re.search(r":(?!//|\d)|：", first_line):
            yield message[: colon.start()], message[colon.end() :].lstrip()
        yield first_line, rest.lstrip()
    body, _, last_line = message.rpartition("\n\n")
    if "\n" not in last_line:
        yield last_line, f"{body}\n"


def _unfenced(text: str) -> str:
    fenced = _FENCED.fullmatch(text.rstrip())
    return fenced[1] if fenced else text


class Size(NamedTuple):
    length: int  # 0 if nobody has said
    character_limit: int


def size_of(request: str, language: str, *, answer: str, guess: int) -> Size:
    """`answer` is the reply to "how long?". A model's `guess` counts only if the request hints."""
    in_characters = languages.counts_characters(language)
    is_hinted = guess >= lengths.SHORTEST and _HINTS_AT_LENGTH.search(request)
    wanted = (
        lengths.stated_length(request)
        or lengths.spoken_length(request, in_characters=in_characters)
        or lengths.first_number(answer)
        or (guess if is_hinted else 0)
    )
    limit = lengths.character_limit(request)
    if limit and in_characters:
        wanted, limit = wanted or limit, 0  # "800 characters" is how long a Chinese piece is to be
    elif limit:
        wanted = min(wanted or USUAL_POST, round(limit * WORDS_PER_CHARACTER))
    return Size(min(wanted, lengths.MAX_LENGTH), limit)
