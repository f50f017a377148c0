"""The few plain phrases that code reads in people's messages, since a tiny model cannot."""

import regex

from agent.document.languages import tag_of
from agent.document.text import quotations, sentences

_UNITS = {"word": "words", "字": "words", "词": "words", "character": "characters"}
_UNITS |= {"second": "seconds", "秒": "seconds"}
_LENGTH = regex.compile(
    r"(?:(?P<least>at least|no (?:less|fewer) than|more than|over|至少|不少于)"
    r"|(?P<most>at most|no more than|up to|under|less than|最多|不超过))?"
    r" ?(?:(?P<low>\d[\d,]{0,8}) ?(?:[-–到至]|to) ?)?(?P<amount>\d[\d,]{0,8})"
    r"[- ]?个?(?P<unit>\L<units>)",
    regex.IGNORECASE,
    units=list(_UNITS),
)
_BAN = regex.compile(
    r"(?:\b(?:never|don['’]t|do not|stop) (?:say|use|write|saying|using)"
    r"|\bavoid|不要[说用]|别[说用])"
    r"(?: the (?:words?|phrases?))? ?(?P<rest>[^\n.。]+)",
    regex.IGNORECASE,
)
_LASTING = regex.compile(
    r"(?:^|, (?:and )?)((?:never|always|from now on)\b.+|以后.+)", regex.IGNORECASE
)
_TITLE = regex.compile(r"(?:\btitled?|\bcall(?:ed| it)|标题)(?: to| is|:|：|改?为)? ?(.+)", regex.I)


def length_in(text: str) -> dict[str, str | int]:
    """The last length that is stated, as the fields of a limit; or nothing."""
    if not (found := list(_LENGTH.finditer(text))):
        return {}
    last = found[-1]
    low, amount = (int((last[name] or "0").replace(",", "")) for name in ("low", "amount"))
    bound = "least" if last["least"] else "most" if last["most"] or low else "target"
    return {"unit": _UNITS[last["unit"].lower()], "least": low, bound: amount}


def language_in(text: str) -> str:
    names = regex.findall(r"\b(?:in|into|to) (\p{Lu}\p{Ll}+)", text)
    return next((name for name in reversed(names) if tag_of(name) != "und"), "")


def title_in(text: str) -> str:
    found = _TITLE.search(text)
    return next(iter(quotations(found[1])), "") if found else ""


def banned_in(text: str) -> list[str]:
    """What follows "never say" and the like: the words in quotation marks, or a single word."""
    rests = (found["rest"].strip() for found in _BAN.finditer(text))
    return [word for rest in rests for word in quotations(rest) or [rest] * rest.isalpha()]


def rules_in(text: str) -> list[str]:
    """The clauses that begin with "never", "always" or "from now on"."""
    return [found[1] for sentence in sentences(text) if (found := _LASTING.search(sentence))]


def has(text: str, pattern: str) -> bool:
    return bool(regex.search(pattern, text, regex.IGNORECASE))
