"""Words, sentences and quotations, in spaced and unspaced scripts alike."""

from collections.abc import Callable
from itertools import pairwise
from typing import get_args

import regex
from icu4py.breakers import WordBreaker

from agent.document.front_matter import retitled, title_in
from agent.document.markdown import Markup, stretches

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
RUN_ON = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"  # only a dictionary can tell these words apart
_LETTER = rf"[^\W_{UNSPACED}{RUN_ON}]"
_RUN_OF_WORDS = regex.compile(rf"[{RUN_ON}]+")
_WORD = regex.compile(rf"[{UNSPACED}]|(?V1)[\w--[{UNSPACED}]]+(?:['’.,-][\w--[{UNSPACED}]]+)*")
_MARKS = r"\[S\d+-\d+\]|^[ \t]*\d+[.)] "  # citations and the numbers of a list
_ADDRESS = r"https?://[!#-'*-;=?-Z^-~]+"
_NOT_READ = regex.compile(rf"{_MARKS}|{_ADDRESS}", regex.MULTILINE)
# What must be alike in a quote and its text. "$5", "5%", "1.5" and "C#" are not "5" or "C".
_TOKEN = regex.compile(
    rf"{_MARKS}|(?<=\])\([^)\]\s]*\)|\[\d+\]|\[\^[\w-]+\]"
    rf"|(?P<token>[{UNSPACED}{RUN_ON}]|{_LETTER}+(?:(?<=\d)[.,]\d+)*|[\p{{Sc}}%]|(?<=[\w+])[+#])",
    regex.MULTILINE,
)
_NOT_PROSE: frozenset[Markup] = frozenset(get_args(Markup))
_CODE = _NOT_PROSE - {"image", "address", "footnote"}
_SENTENCE_END = regex.compile(
    r"""(?: (?=[.!?]) (?<![.!?]) (?<!\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e|\p{Lu})|^[ \t>]*\d+)
            [.!?]+ ["”’)*_~]* (?:\ ?\[S\d+-\d+\]|\[\^[\w-]+\])* (?=\s+\P{Ll}|\s*\Z)
          | [。！？।॥؟۔።။។]+ [”’」』）*_~]* (?:\ ?\[S\d+-\d+\]|\[\^[\w-]+\])*
          | \n )""",
    regex.VERBOSE | regex.MULTILINE,
)
_QUOTED = regex.compile(
    r'"([^"\n]+)"|“([^“”\n]+)”|「([^「」\n]+)」'
    r"|(?<!\w)['‘](\S(?:(?!\W['‘]\w)[^\n‘])*?)['’](?!\w)"
)
_GAP = regex.compile(r"\[TK[:：]\s*([^\]]*)\]")


def words(text: str) -> list[str]:
    """The words of the prose. In Chinese and Japanese, each character is one."""
    prose = _NOT_READ.sub("", without_markup(text))
    return _WORD.findall(_RUN_OF_WORDS.sub(lambda run: _spaced(run[0]), prose))


def _spaced(run: str) -> str:
    return " ".join(["", *WordBreaker(run, "und"), ""])


def length(text: str) -> int:
    return len(words(text))


def is_unspaced(text: str) -> bool:
    """Whether the text is mainly Chinese or Japanese."""
    return 2 * len(regex.findall(f"[{UNSPACED}]", text)) > length(text)


def sentences(text: str) -> list[str]:
    """Each sentence exactly as written, with the citations that follow it."""
    pieces = (text[a:b].strip() for a, b in pairwise([0, *sentence_ends(text), len(text)]))
    return [piece for piece in pieces if piece]


def sentence_ends(text: str) -> list[int]:
    """The position after each sentence and after each line."""
    return [match.end() for match in _SENTENCE_END.finditer(text)]


def quotations(text: str) -> list[str]:
    return [match[match.lastindex or 0] for match in _QUOTED.finditer(text)]


def gaps(text: str) -> list[str]:
    """What each `[TK: …]` asks for, once each."""
    return list(dict.fromkeys(gap.strip() for gap in _GAP.findall(text)))


def without_gaps(text: str) -> str:
    return _GAP.sub("", text)


def without_addresses(text: str) -> str:
    return regex.sub(_ADDRESS, "", text)


def find_quote(quote: str, text: str) -> str:
    """The quote as the text has it, whatever its case, spacing, emphasis and punctuation."""
    wanted = _tokens(quote)
    if len(wanted) > 3 and quote.strip() in text:
        return quote.strip()
    tokens = _tokens(text)
    before, found, _ = _spelled(tokens).partition(_spelled(wanted))
    if not wanted or not found:
        return ""
    first = before.count(" ")
    return text[tokens[first].start() : tokens[first + len(wanted) - 1].end()]


def _tokens(text: str) -> list[regex.Match[str]]:
    return [match for match in _TOKEN.finditer(text) if match["token"]]


def _spelled(tokens: list[regex.Match[str]]) -> str:
    """With a space on both sides of each, so that only whole tokens can match."""
    return " ".join(["", *(token[0].casefold() for token in tokens), ""])


def whole_words(pattern: str) -> str:
    """Keep a pattern from matching inside a longer word of a spaced script."""
    return rf"(?!(?<={_LETTER}){_LETTER})(?:{pattern})(?!(?<={_LETTER}){_LETTER})"


def outside_code(text: str, change: Callable[[str], str]) -> str:
    """Apply a change to all but code, front matter, maths, HTML and shortcodes."""
    return "".join(change(rest) + code for rest, code in stretches(text, _CODE))


def without_code(text: str) -> str:
    return " ".join(rest for rest, _ in stretches(text, _CODE))


def in_prose(text: str, change: Callable[[str], str]) -> str:
    """Like `outside_code`, but spare images, addresses and footnotes too, and reach the title."""
    changed = ""
    for rest, markup in stretches(text, _NOT_PROSE):
        parts = regex.split(f"({_ADDRESS})", rest)
        parts[::2] = map(change, parts[::2])
        changed += "".join(parts) + markup
    return retitled(changed, change(title)) if (title := title_in(text)) else changed


def without_markup(text: str) -> str:
    return " ".join(rest for rest, _ in stretches(text, _NOT_PROSE))


def shingles(text: str, size: int = 4) -> set[tuple[str, ...]]:
    run = [word.casefold() for word in words(text)]
    return {tuple(run[i : i + size]) for i in range(len(run) - size + 1)}


def overlap(text: str, other: str, size: int = 4) -> float:
    """The share of the text's phrases that the other has too."""
    own = shingles(text, size)
    return len(own & shingles(other, size)) / len(own) if own else 0


def shortened(text: str, characters: int) -> str:
    """One line, for a label or a list."""
    line = " ".join(text.split())
    return line if len(line) <= characters else line[: characters - 1].rstrip() + "…"
