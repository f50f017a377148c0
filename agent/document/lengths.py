"""How long a piece is to be."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import regex

MAX_LENGTH = 20_000
SHORTEST = 20  # below this, "the 5 words to avoid" is a subject and not a length
SPOKEN_WORDS_A_MINUTE = 150
SPOKEN_CHARACTERS_A_MINUTE = 250

# The characters that a post may have, where the request names its destination.
_DESTINATIONS = {
    r"\ba tweet\b|\b(?:post|one) (?:for|on) (?:X|twitter)\b|\b(?:X|twitter) post\b": 280,
    r"[条个]推特|发[到在]?推特": 280,
    r"\bbluesky post\b|\bpost (?:for|on) bluesky\b": 300,
    r"\bmastodon post\b|\bpost (?:for|on) mastodon\b": 500,
    r"\binstagram (?:post|caption)\b": 2200,
    r"\blinkedin post\b|\bpost (?:for|on) linkedin\b": 3000,
}
_AS_A_SUBJECT = r"\b(?:about|on|of|why|how|from) (?:(?:an?|the|this|my|our) )?"
_COUNTS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "ten": 10, "thirty": 30}
_AFTER_A_NAME = r"(?-i:\w \p{Lu}\w{0,20}) \d{1,3}"  # "on Windows 11 800 words" has two numbers
_NUMBER = (
    rf"\d{{1,3}}(?:(?:[,.，]|(?<!{_AFTER_A_NAME}) )\d{{3}}){{1,2}}(?!\d)"
    r"|\d{1,9}(?:\.\d{1,2})?\s?[k千万]?|[一二两三四五六七八九十百千万]{1,9}"
)
_LENGTH = regex.compile(
    rf"(?<!\d[.,]?)(?:({_NUMBER})\s*(?:-|–|—|~|～|to|and|至|到)\s*)?({_NUMBER})\+?[\s-]*"
    r"(?:words?\b|wörter|mots\b|palabras|[多余]?个?(?:汉?字(?![节段母符体典幕])|单?词|文字))",
    regex.IGNORECASE,
)
# "This 3,000-word report" is some other text, and "add 200 words" is only a difference.
_BEFORE_ANOTHER_LENGTH = regex.compile(
    r"(?:\b(?:(?<!(?:make|keep|want) )this|attached|add|cut|trim|remove|lose|by|another|extra) "
    r"(?:about |around )?|(?:这[篇份]|增加|再加|删掉|删去|减少) ?)\Z",
    regex.IGNORECASE | regex.REVERSE,
)
_AFTER_A_DIFFERENCE = regex.compile(r" (?:longer|shorter|fewer|more(?! or))\W*(?:$|than)", regex.I)
_SPOKEN = r"\b(?:script|speech|talk|video|podcast|toast)\b|脚本|演讲|口播|视频"
_TIME = (
    rf"(?<!\d[.,]?)(?P<count>{_NUMBER}|\b(?:{'|'.join(_COUNTS)}))[\s-]*"
    r"(?:(?P<minutes>min(?:ute)?s?\b|分钟)|seconds?|秒)"
)
# The time must be that of the speaking: "a talk on how we saved 10 minutes" names none.
_SPEAKING_TIME = regex.compile(
    rf"{_TIME}(?:[\s-]+(?:(?!about |on )[\w'-]+ ){{0,2}}|\p{{Han}}{{0,12}})(?:{_SPOKEN})"
    rf"|(?:{_SPOKEN})(?: of| for|.{{0,200}}(?:[,.;(，。（]|lasting|时长))?\s?"
    rf"(?:about |around |under |大?约 ?)?{_TIME}",
    regex.IGNORECASE,
)
_CHARACTERS = regex.compile(
    r"(?<!\d,?|\bwith )(\d[\d,]{0,8})[\s-]*(?:(?:characters?|chars)\b|个?字符)", regex.IGNORECASE
)
_SCALES = {"k": 1000, "十": 10, "百": 100, "千": 1000, "万": 10_000}
_DIGITS = {digit: value for value, digit in enumerate("一二三四五六七八九", 1)} | {"两": 2}


def number(text: str) -> int:
    """Read 1,200, 1.5k, 2千 or 一千五百."""
    return round(_value(text))


def first_number(text: str) -> int:
    """The first that is large enough to be a length, else 0."""
    numbers = map(number, regex.findall(_NUMBER, text, regex.IGNORECASE))
    return next((one for one in numbers if one >= SHORTEST), 0)


def _value(text: str) -> float:
    text = "".join(text.casefold().split())
    if text in _COUNTS:
        return _COUNTS[text]
    if not text[0].isdigit():
        return _chinese_value(text)
    if text[-1] in _SCALES:
        return _value(text[:-1]) * _SCALES[text[-1]]
    return float(regex.sub(r"[,，]|\.(?=\d{3})", "", text))


def _chinese_value(text: str) -> int:
    total, digit, scale = 0, 0, 10
    for character in text:
        if character in _DIGITS:
            digit = _DIGITS[character]
            continue
        scale = _SCALES[character]
        if character == "万":  # multiplies all that precedes it
            total = (total + digit or 1) * scale
        else:
            total += (digit or 1) * scale
        digit = 0
    return total + digit * scale // 10  # 一千五 is 1,500


def stated_length(text: str) -> int:
    """The longest length that a text names, else 0. Shorter ones are those of its parts."""
    named = (found.groups() for found in _LENGTH.finditer(text) if _is_wanted(found))
    lengths = (_middle(number(low or high), number(high)) for low, high in named)
    return max((length for length in lengths if length >= SHORTEST), default=0)


def _is_wanted(length: regex.Match[str]) -> bool:
    text, (start, end) = length.string, length.span()
    return not (
        _BEFORE_ANOTHER_LENGTH.match(text, 0, start) or _AFTER_A_DIFFERENCE.match(text, end)
    )


def _middle(low: int, high: int) -> int:
    """Of a range. "Section 2 to 300 words" and "from 900 to 600 words" name none."""
    return (low + high) // 2 if max(SHORTEST, high / 3) <= low <= high else high


def spoken_length(text: str, *, in_characters: bool) -> int:
    """How much fits into the minutes of a script or speech, else 0."""
    time = _SPEAKING_TIME.search(text)
    if not time:
        return 0
    minutes = _value(time["count"]) / (1 if time["minutes"] else 60)
    return round(minutes * (SPOKEN_CHARACTERS_A_MINUTE if in_characters else SPOKEN_WORDS_A_MINUTE))


def character_limit(text: str) -> int:
    """The limit that the request states or its destination imposes, else 0."""
    stated = _CHARACTERS.search(text)
    if stated and (limit := number(stated[1])) >= 2 * SHORTEST:
        return limit
    for destination, limit in _DESTINATIONS.items():
        if regex.search(f"(?<!{_AS_A_SUBJECT})(?:{destination})", text, regex.IGNORECASE):
            return limit
    return 0


def share_out(total: int, weights: Sequence[int]) -> list[int]:
    """Divide a total in proportion, exactly."""
    weights = [max(weight, 1) for weight in weights]
    edges = [round(total * part / sum(weights)) for part in accumulate(weights)]
    return [end - start for start, end in pairwise([0, *edges])]


def miss(written: int, asked: int) -> float:
    """By what factor a length is off, in either direction: 1 is exact."""
    return max(written, asked) / max(min(written, asked), 1)
