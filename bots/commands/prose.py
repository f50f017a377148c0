"""Telling `house RULE` and `remember RULE` from sentences that open with the same word."""

import regex

# With no colon after "house", one of these tells a rule from "house prices are up".
RULE_WORDS = (
    r"use|no|never|always|avoid|don['’]?t|do not|write|prefer|keep|say|call|must|should|only|be"
    r"|end|start|open|put|skip|ask|ban|spell\w*|english|tone|voice|case|commas?|sentences?"
    r"|paragraphs?|headings?|titles?|words?|readers?"
)
# From 20 words up: "the 5 words to avoid" is no length, and "add 200 words" is only a difference.
_LENGTH = regex.compile(
    r"(?<!\b(?:(?<!make )this|add|cut|trim|remove|lose|by|another|extra) (?:about |around )?)"
    r"(?<!\d[.,]?)"
    r"(?:[2-9]\d|\d[\d,. ]{1,6}\d|\d{1,2}(?:\.\d)?[k千万]|[百千万][一二三四五六七八九十]{0,2})"
    r"\+?[\s-]*(?:words?\b(?! (?:longer|shorter|fewer))|wörter|mots\b|palabras"
    r"|[多余]?个?(?:汉?字(?![节段母符体典幕])|单?词))",
    regex.IGNORECASE,
)
_LIMITS = regex.compile(
    r"\b(?:keep|under|most|max\w*|usual\w*|always|never|default|length)\b", regex.IGNORECASE
)
_THIS_ARTICLE = regex.compile(
    r"\bsection \d|\bthis (?:article|draft|piece|post)\b|第 ?[\d一二三四五六七八九十]+ ?节|这篇",
    regex.IGNORECASE,
)


def is_prose(text: str) -> bool:
    """Whether it is a question, a note on one article, or a request for so many words."""
    is_request = _LENGTH.search(text) and not _LIMITS.search(text)
    return bool(text.endswith(("?", "？")) or _THIS_ARTICLE.search(text) or is_request)
