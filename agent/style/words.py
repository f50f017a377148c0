"""Rough comparison of texts, and finding a person's own words."""

import regex

from agent.document.text import find_quote, length

_WORD = regex.compile(r"[^\W_\p{Han}\p{Hiragana}\p{Katakana}]+")
_STOP_WORDS = regex.compile(
    r"a|about|again|all|also|always|an|and|any|are|articles?|as|at|avoid|be|but|by|can|do|does|don"
    r"|ever|for|from|future|have|i|if|in|instead|is|it|its|just|keep|like|make|me|more|my|never|no"
    r"|not|now|of|on|or|our|please|prefer|s|say|should|so|stop|t|than|that|the|them|they|this|to"
    r"|too|use|using|want|was|we|when|with|words?|write|you|your"
)
_ZH_STOP_WORDS = r"不要|以后|今后|永远|总是|使用|文章|一律|一点|喜欢|[的了请别用我都要把再是在和写]"


def keywords(text: str) -> set[str]:
    """Rough stems of the words that carry meaning; for Chinese, pairs of characters."""
    text = regex.sub(_ZH_STOP_WORDS, " ", text.casefold())
    words = (word for word in _WORD.findall(text) if not _STOP_WORDS.fullmatch(word))
    stems = {regex.sub(r"(?<=...)(?:ing|ed|ies|es|er|[esy])$", "", word) for word in words}
    return stems | set(regex.findall(r"[\p{Han}\p{Katakana}]{2}", text, overlapped=True))


def evidence(quote: str, text: str) -> str:
    """A model's quote as the text has it, or "". A single word proves nothing."""
    quote = quote.strip()
    if length(quote) < 2:
        return ""
    return quote if quote in text else find_quote(quote, text)


def one_line(text: str) -> str:
    return " ".join(text.split())
