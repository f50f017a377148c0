"""How long a piece is to be."""

from collections.abc import Sequence

import regex

MAX_LENGTH = 20_000
SPOKEN_WORDS_A_MINUTE = 150
SPOKEN_CHARACTERS_A_MINUTE = 250

# The characters that a post may have, where the request names its destination.
_DESTINATIONS = {
    r"\ba tweet\b|\b(?:post|one) (?:for|on) (?:X|twitter)\b|\b(?:X|twitter) post\b|推文": 280,
    r"\bbluesky post\b|\bpost (?:for|on) bluesky\b": 300,
    r"\bmastodon post\b|\bpost (?:for|on) mastodon\b": 500,
    r"\binstagram (?:post|caption)\b": 2200,
    r"\blinkedin post\b|\bpost (?:for|on) linkedin\b": 3000,
}
_NUMBER = r"\d{1,3}(?:[,. ]\d{3})+|\d+(?:\.\d+)?\s?[k千万]?|[一二两三四五六七八九十百千万]+"
_LENGTH = regex.compile(
    rf"(?<![\d.,])(?:({_NUMBER})\s*(?:-|–|~|to|and|至|到)\s*)?({_NUMBER})\+?[\s-]*"
    r"(?:words?\b|wörter|mots\b|palabras|多?个?(?:汉?字|单?词|文字))",
    regex.IGNORECASE,
)
_MINUTES = regex.compile(r"(\d+)[\s-]*(?:(minute|min\b|分钟)|second|秒)", regex.IGNORECASE)
_SPOKEN = regex.compile(r"script|speech|talk|video|podcast|toast|脚本|演讲|口播|视频", regex.I)
_CHARACTERS = regex.compile(r"(\d[\d,]*)[\s-]*(?:characters?|chars)\b", regex.IGNORECASE)
_SCALES = {"k": 1000, "十": 10, "百": 100, "千": 1000, "万": 10_000}
_DIGITS = {digit: value for value, digit in enumerate("一二三四五六七八九", 1)} | {"两": 2}
SHORTEST = 20  # below this, "the 5 words to avoid" is a subject and not a length


def number(text: str) -> int:
    """Read 1,200, 1.5k, 2千 or 一千五百."""
    text = text.casefold().replace(" ", "")
    if text[0].isdigit():
        if text[-1] in _SCALES:
            return round(float(text[:-1]) * _SCALES[text[-1]])
        return round(float(regex.sub(r"[,.](?=\d{3})", "", text)))
    total, digit, scale = 0, 0, 10
    for character in text:
        if character in _DIGITS:
            digit = _DIGITS[character]
            continue
        scale = _SCALES[character]
        total = (
            ((total + digit) or 1) * scale if character == "万" else total + (digit or 1) * scale
        )
        digit = 0
    return total + digit * scale // 10  # 一千五 is 1,500


def stated_length(text: str) -> int:
    """The longest length that a text names, else 0. Shorter ones are those of its parts."""
    lengths = [
        (number(low or high) + number(high)) // 2
        if not low or number(low) >= SHORTEST
        else number(high)
        for low, high in _LENGTH.findall(text)
    ]
    return max((length for length in lengths if length >= SHORTEST), default=0)


def spoken_length(text: str, *, in_characters: bool) -> int:
    """How much fits into the minutes of a script or speech, else 0."""
    time = _MINUTES.search(text)
    if not time or not _SPOKEN.search(text):
        return 0
    minutes = int(time[1]) / (1 if time[2] else 60)
    return round(minutes * (SPOKEN_CHARACTERS_A_MINUTE if in_characters else SPOKEN_WORDS_A_MINUTE))


def character_limit(text: str) -> int:
    """The limit that the request states or its destination imposes, else 0."""
    stated = _CHARACTERS.search(text)
    if stated and (limit := int(stated[1].replace(",", ""))) >= 2 * SHORTEST:
        return limit
    limits = (n for name, n in _DESTINATIONS.items() if regex.search(name, text, regex.IGNORECASE))
    return next(limits, 0)


def share_out(total: int, weights: Sequence[int]) -> list[int]:
    """Divide a total in proportion, exactly."""
    weights = [max(weight, 1) for weight in weights]
    edges = [round(total * sum(weights[:i]) / sum(weights)) for i in range(len(weights) + 1)]
    return [edges[i + 1] - edges[i] for i in range(len(weights))]


def miss(written: int, asked: int) -> float:
    """By what factor a length is off, in either direction: 1 is exact."""
    return max(written, asked) / max(min(written, asked), 1)
