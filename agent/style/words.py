"""Words: their forms, and the ones that say what a text is about."""

from functools import lru_cache

import regex

# A word ends where these do. Chinese and Japanese have no spaces, so `\b` would not serve.
_LETTER = r"[^\W_\p{Han}\p{Hiragana}\p{Katakana}]"
_ENDINGS = ("s", "ed", "ing")
_IRREGULAR = regex.compile(
    r"be|begin|break|bring|build|buy|child|choose|come|cut|do|drive|feel|find|get|give|go|grow|have"
    r"|hold|keep|know|lead|leave|lose|make|man|mean|meet|pay|people|person|read|run|say|see|sell"
    r"|send|show|speak|spend|staff|take|teach|tell|think|understand|woman|write"
)
_EMPTY = regex.compile(
    r"a|about|again|all|also|always|an|and|any|are|articles?|as|at|avoid|be|but|by|can|do|does|don"
    r"|ever|for|from|future|have|i|if|in|instead|is|it|its|just|keep|like|make|me|more|my|never|no"
    r"|not|now|of|on|or|our|please|prefer|s|say|should|so|stop|t|than|that|the|them|they|this|to"
    r"|too|use|using|want|was|we|when|with|words?|write|you|your"
)
_ZH_EMPTY = r"不要|以后|今后|永远|总是|使用|文章|一律|一点|喜欢|[的了请别用我都要把再是在和写]"


def keywords(text: str) -> set[str]:
    """Rough stems of the words that carry meaning; for Chinese, pairs of characters."""
    text = regex.sub(_ZH_EMPTY, " ", text.casefold())
    words = (word for word in regex.findall(rf"{_LETTER}+", text) if not _EMPTY.fullmatch(word))
    stems = {regex.sub(r"(?<=...)(?:ing|ed|ies|es|er|[esy])$", "", word) for word in words}
    return stems | set(regex.findall(r"[\p{Han}\p{Katakana}]{2}", text, overlapped=True))


@lru_cache(maxsize=1024)
def forms_of(phrase: str) -> regex.Pattern[str]:
    """Match a word or phrase in any case and with any regular ending."""
    words = ("|".join(map(_spelled, _forms(word))) for word in phrase.split())
    source = r"(?:[^\S\n]+|-)".join(f"(?:{word})" for word in words)
    before = rf"(?<!{_LETTER})" if regex.match(_LETTER, phrase[0]) else ""
    after = rf"(?!{_LETTER})" if regex.match(_LETTER, phrase[-1]) else ""
    acronym = phrase.isupper() and len(phrase) <= 3  # "IT" is not "it"
    return regex.compile(before + source + after, 0 if acronym else regex.IGNORECASE)


def in_form_of(found: str, wrong: str, right: str, *, same_word: bool) -> str | None:
    """Give `right` the ending that `wrong` has in `found`; None if that would be a guess."""
    found, wrong = (regex.sub(r"[\s-]+", " ", text.casefold()) for text in (found, wrong))
    if found.replace("’", "'") == wrong.replace("’", "'"):
        return right
    ending = next((end for end in _ENDINGS if _inflect(wrong, end) == found), None)
    if ending is None or not regex.search(r"[a-z]$", right, regex.IGNORECASE):
        return None
    may_double = ending != "s" and regex.search(r"[^aeiou][aeiou][^aeiouwxy]$", right)
    if not same_word and (" " in right or may_double or _IRREGULAR.fullmatch(right)):
        return None
    return _inflect(right, ending)


def _spelled(word: str) -> str:
    return regex.sub("['’]", "['’]", regex.escape(word))


def _forms(word: str) -> list[str]:
    if not regex.search(r"[a-z]{3}$", word, regex.IGNORECASE):
        return [word]
    forms = [word, *(_inflect(word, ending) for ending in _ENDINGS)]
    if regex.search(r"[^aeiou][aeiou][^aeiouwxy]$", word):
        forms += [f"{word}{word[-1]}ed", f"{word}{word[-1]}ing"]
    if len(word) > 5:  # "seamlessly" is "seamless", but "hardly" is not "hard"
        forms.append(f"{word}ly")
    return sorted(forms, key=len, reverse=True)


def _inflect(word: str, ending: str) -> str:
    if ending != "ing" and regex.search(r"[^aeiou]y$", word):
        return word[:-1] + ("ies" if ending == "s" else "ied")
    if ending == "s":
        return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    silent_e = word.endswith("e") and not (ending == "ing" and word.endswith("ee"))
    return (word[:-1] if silent_e else word) + ending
