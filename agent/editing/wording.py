"""Putting a person's own words into a paragraph, or taking words out. The rest stays identical."""

import regex

from agent.document.markdown import markup
from agent.document.text import find_quote, in_prose, is_unspaced, whole_words

# Not words, though a word or figure may occur inside: citations, link targets and list numbers.
_NOT_PROSE = r"\[S\d+-\d+\]|\]\([^)\]\s]*\)|https?://[^\s)]+|^ *\d+[.)] "
_WITHIN_A_TERM = r"(?<=\d[.,])\d|(?<=\d)[.,]\d|(?<=\w)(?:\+\+|#)"  # 1.5, C++ or C#
_STOPS = ".!?。！？"
_COMMAS = (",", "，", "、")
_SENTENCE_TAIL = regex.compile(rf"(?: ?\[S\d+-\d+\])*[{_STOPS}]+(?: ?\[S\d+-\d+\])*")
_SENTENCE_START = regex.compile(rf"(?:\A|\n|[{_STOPS}\]] ?)\Z", regex.REVERSE)


def replace_words(text: str, old: str, new: str) -> str:
    """Replace whole words, in prose only. Lower case also matches a capital."""
    return in_prose(text, lambda prose: _substituted(prose, old, new))


def _standing_alone(words: str, *, but_not_in: str = "") -> str:
    """A pattern whose group 1 is the words. It also matches, without that group, what to skip."""
    skipped = [] if regex.search(_NOT_PROSE, words) else [_NOT_PROSE]
    if but_not_in:
        skipped.append(f"(?-i:{regex.escape(but_not_in)})")
    wanted = f"(?!{_WITHIN_A_TERM})({whole_words(regex.escape(words))})(?!{_WITHIN_A_TERM})"
    return "(?m)" + "|".join([*skipped, wanted])


def _is_prose(match: regex.Match[str]) -> bool:
    """The words may have code or a link among them, but not lie within one."""
    within = (
        start <= match.start() and match.end() <= end for _, start, end in markup(match.string)
    )
    return match[1] is not None and not any(within)


def _substituted(text: str, old: str, new: str) -> str:
    # Text that already has the new words is left alone.
    pattern = _standing_alone(old, but_not_in=new if old in new else "")

    def substitute(match: regex.Match[str]) -> str:
        is_acronym = old.islower() and len(old) > 1 and match[0].isupper()  # "US" is not "us"
        if not _is_prose(match) or is_acronym:
            return match[0]
        opens_sentence = old.islower() and new.islower() and match[1][0].isupper()
        return new[:1].upper() + new[1:] if opens_sentence else new

    return regex.sub(pattern, substitute, text, flags=regex.IGNORECASE if old.islower() else 0)


def replace_quote(text: str, quote: str, new: str) -> str:
    """Replace words that were quoted as they look on screen, without their markup."""
    found = _located(quote, text)
    if not found or new in text:
        return text
    ending = quote[len(quote.rstrip(_STOPS)) :]
    return _substituted(text, found + ending if found + ending in text else found, new)


def cut(text: str, quote: str) -> str:
    """Take the words out, with one space. A whole sentence takes its stop and citations along."""
    found = _located(quote.rstrip(_STOPS), text)
    matches = regex.finditer(_standing_alone(found), text) if found else ()
    for place in reversed([match for match in matches if _is_prose(match)]):
        before, after = text[: place.start()], text[place.end() :]
        if not _SENTENCE_START.search(before):
            before = before.removesuffix(" ")
            is_doubled = before.endswith(_COMMAS) and after.startswith((*_COMMAS, *_STOPS))
            text = (before[:-1] if is_doubled else before) + after
        elif tail := _SENTENCE_TAIL.match(after):
            rest = after[tail.end() :]
            text = before + rest[1:] if rest.startswith(" ") else before.removesuffix(" ") + rest
        else:
            rest = after.lstrip(",， ")
            text = before + (rest[:1].upper() + rest[1:] if found[0].isupper() else rest)
    return text


def insert_after(text: str, quote: str, new: str) -> str:
    """Add words after a quote, and after the punctuation and citations that close it."""
    found = _located(quote, text)
    if not found:
        return text
    space = "" if is_unspaced(new) else " "
    anchor = regex.compile(regex.escape(found) + r"(?: ?\[S\d+-\d+\]|[^\w\s])*")
    return anchor.sub(lambda match: match[0] + space + new, text, count=1)


def _located(quote: str, text: str) -> str:
    """The quote as the text has it, with both marks of any emphasis or link that it cuts into."""
    found = find_quote(quote, text)
    if not found:
        return ""
    before, _, after = text.partition(found)
    for opening, closing in (("**", "**"), ("`", "`"), ("[", "]")):
        first = regex.search(f"{regex.escape(opening)}|{regex.escape(closing)}", found)
        if first and first[0] == closing and before.endswith(opening):
            found = opening + found
        if found.count(opening) % 2 and opening == closing and after.startswith(closing):
            found += closing
    link = regex.match(r"\]\([^)\s]*\)", after)
    return found + link[0] if link and found.count("[") > found.count("]") else found
