"""Putting a person's own words into a paragraph, or taking words out. The rest stays identical."""

import regex

from copydesk.agent.article.text import find_quote, is_unspaced, outside_code, whole_words

# Not words, though a word or figure may occur inside: citations, link targets and list numbers.
_NOT_PROSE = r"\[S\d+-\d+\]|\]\([^)\s]*\)|https?://[^\s)]+|^ *\d+[.)] "
_STOPS = ".!?。！？"
_SENTENCE_TAIL = regex.compile(rf"(?: ?\[S\d+-\d+\])*[{_STOPS}]+(?: ?\[S\d+-\d+\])*")
_SENTENCE_START = regex.compile(rf"(?:\A|\n|[{_STOPS}\]] ?)\Z")


def replace_words(text: str, old: str, new: str) -> str:
    """Replace whole words, outside code and addresses. Lower case matches capitals too."""
    return outside_code(text, lambda prose: _substituted(prose, old, new))


def _substituted(text: str, old: str, new: str) -> str:
    skipped = [] if "://" in old else [_NOT_PROSE]
    if old in new:  # text that already has the new words is left alone
        skipped.append(f"(?-i:{regex.escape(new)})")
    not_in_a_figure = r"(?!(?<=\d[.,])\d|(?<=\d)[.,]\d)"
    wanted = f"{not_in_a_figure}({whole_words(regex.escape(old))}){not_in_a_figure}"
    flags = regex.MULTILINE | (regex.IGNORECASE if old.islower() else 0)

    def substitute(match: regex.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        opens_sentence = old.islower() and new.islower() and match[1][0].isupper()
        return new[:1].upper() + new[1:] if opens_sentence else new

    return regex.sub("|".join([*skipped, wanted]), substitute, text, flags=flags)


def replace_quote(text: str, quote: str, new: str) -> str:
    """Replace words that were quoted as they look on screen, or from inside code."""
    found = _located(quote, text)
    if not found or new in text:
        return text
    ending = quote[len(quote.rstrip(_STOPS)) :]
    return _substituted(text, found + ending if found + ending in text else found, new)


def cut(text: str, quote: str) -> str:
    """Take the words out, with one space. A whole sentence takes its stop and citations along."""
    found = _located(quote.rstrip(_STOPS), text)
    places = list(regex.finditer(whole_words(regex.escape(found)), text)) if found else []
    for place in reversed(places):
        before, after = text[: place.start()], text[place.end() :]
        if not _SENTENCE_START.search(before):
            text = before.removesuffix(" ") + after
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
