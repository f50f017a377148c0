"""Words, sentences and quotations, in spaced and unspaced scripts alike."""

from collections.abc import Callable

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_WORD = regex.compile(rf"[{UNSPACED}]|(?V1)[\w--[{UNSPACED}]]+(?:['’.,-][\w--[{UNSPACED}]]+)*")
_MARKS = r"\[S\d+-\d+\]|(?<=\])\([^)\]\s]*\)|^[ \t]*\d+[.)] "  # citations, addresses, list numbers
_NOT_READ = regex.compile(_MARKS, regex.MULTILINE)
# What must be alike in a quote and its text. "$5", "5%", "1.5" and "C#" are not "5" or "C".
_TOKEN = regex.compile(
    rf"{_MARKS}|\[\d+\]|(?P<token>[{UNSPACED}]|[^\W_{UNSPACED}]+(?:(?<=\d)[.,]\d+)*"
    r"|[\p{Sc}%]|(?<=[\w+])[+#])",
    regex.MULTILINE,
)
_CODE = regex.compile(r"^ {0,3}(`{3,}|~{3,}).*?(?:^ {0,3}\1|\Z)|`[^`\n]+`", regex.M | regex.S)
_SENTENCE_END = regex.compile(
    r"""(?<!\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e|\p{Lu})|^\s*\d+)
        (?<![.!?]) [.!?]+ ["”’)*_]* (?:\ ?\[S\d+-\d+\])* (?=\s+\P{Ll}|\s*\Z)
      | [。！？]+ [”’」）*_]* (?:\ ?\[S\d+-\d+\])*
      | \n""",
    regex.VERBOSE | regex.MULTILINE,
)
_QUOTED = regex.compile(
    r'"([^"\n]+)"|“([^“”\n]+)”|「([^「」\n]+)」'
    r"|(?<!\w)['‘](\S(?:(?!\W['‘]\w)[^\n‘])*?)['’](?!\w)"
)
_GAP = regex.compile(r"\[TK[:：]\s*([^\]]*)\]")


def words(text: str) -> list[str]:
    """The words that a reader sees. In Chinese and Japanese, each character is one."""
    return _WORD.findall(_NOT_READ.sub("", text))


def length(text: str) -> int:
    return len(words(text))


def is_unspaced(text: str) -> bool:
    """Whether the text is mainly Chinese or Japanese."""
    return 2 * len(regex.findall(f"[{UNSPACED}]", text)) > length(text)


def sentences(text: str) -> list[str]:
    """Each sentence exactly as written, with the citations that follow it."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    pieces = (text[a:b].strip() for a, b in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]


def quotations(text: str) -> list[str]:
    return [match[match.lastindex or 0] for match in _QUOTED.finditer(text)]


def gaps(text: str) -> list[str]:
    """What each `[TK: …]` asks for, once each."""
    return list(dict.fromkeys(gap.strip() for gap in _GAP.findall(text)))


def without_gaps(text: str) -> str:
    return _GAP.sub("", text)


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
    letter = rf"[^\W_{UNSPACED}]"
    return rf"(?!(?<={letter}){letter})(?:{pattern})(?!(?<={letter}){letter})"


def outside_code(text: str, change: Callable[[str], str]) -> str:
    """Apply a change to everything but fences and inline code."""
    result, position = "", 0
    for code in _CODE.finditer(text):
        result += change(text[position : code.start()]) + code[0]
        position = code.end()
    return result + change(text[position:])


def without_code(text: str) -> str:
    return _CODE.sub(" ", text)


def shingles(text: str, size: int = 4) -> set[tuple[str, ...]]:
    run = [word.casefold() for word in words(text)]
    return {tuple(run[i : i + size]) for i in range(len(run) - size + 1)}


def overlap(text: str, other: str) -> float:
    """The share of the text's phrases that the other has too."""
    own = shingles(text)
    return len(own & shingles(other)) / len(own) if own else 0


def shortened(text: str, characters: int) -> str:
    """One line, for a label or a list."""
    line = " ".join(text.split())
    return line if len(line) <= characters else line[: characters - 1].rstrip() + "…"
