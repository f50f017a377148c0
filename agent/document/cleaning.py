"""Making a model's prose fit to go into an article."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

from agent.document.citations import REFERENCE_HEADINGS
from agent.document.lengths import miss, number
from agent.document.links import without_invented_links
from agent.document.markdown import stretches
from agent.document.structure import blocks, heading_words, new_section
from agent.document.text import length, outside_code, sentences, words
from memory.articles import Section

_WRAPPER = re.compile(r"\A```(?:markdown|md)\n(.*)\n```\Z", re.DOTALL)
_QUOTED_WHOLE = re.compile(r'\A"([^"\n]+\n.*\n[^"\n]+)"\Z', re.DOTALL)
_PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly|of course|okay|i understand|i apologi[sz]e)\W+)?"
    r"here(?:['’]s| is) (?:the|a|an|your|my) [^\n]{0,80}?"
    r"(?:section|version|draft|text|paragraph|passage|piece|article|post|translation)[^\n]*:\s*\n",
    re.IGNORECASE,
)
_REWORKED = (
    r"I(?:['’]ve| have)? "
    r"(?:made|kept|added|removed|expanded|condensed|shortened|trimmed|rewritten)\b"
)
_AFTERWORD = re.compile(
    rf"\n\n(?:-{{3,}}\n+)?(?:In this (?:\w+ )?(?:version|revision|rewrite),? {_REWORKED}"
    rf"|{_REWORKED}[^\n]*\b(?:the original (?:text|content|meaning)|sentence structure)\b)[^\n]*\Z"
)
_WORD_COUNT = re.compile(
    r"\n\n(?:-{3,}\n+)?[(\[*_]*Word count: (\d+(?:,\d{3})?)\D{0,9}\Z", re.IGNORECASE
)
_PROMPT_TAGS = re.compile(
    r"</?(?:request|notes|style|plan|outline|article|passages?|text|section|context|changes?"
    r"|instruction|p|object)>"
)
_TAGGED_HEADING = re.compile(r"^<<([^<>\n]+)>>$", re.MULTILINE)
_LONE_TAG = re.compile(r"^</?\w+>$\n*", re.MULTILINE)
_LIST_NAMES = "|".join([*REFERENCE_HEADINGS.values(), "Bibliography", "Works Cited", "Citations"])
# A code block is matched to be passed over. "Sources" with a section after it is a topic.
_REFERENCE_LIST = re.compile(
    r"^(?P<fence>```|~~~).*?^(?P=fence)"
    rf"|^(?P<heading>(?:#+ )?\**(?:{_LIST_NAMES}|Sources(?!.*^#+ ))[:：* ]*)$.*?(?=^#+ |\Z)",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)
_ID = r"[Ss]\d+[-‑–.]\d+"
_CITATION = re.compile(
    r" ?[\[(【（](?:(?i:sources?|passages?|see|来源|见)[:：]? ?)?"
    rf"(?P<ids>{_ID}(?:(?: ?[,;，、] ?| and | ){_ID})*|(?<=\[)S\d+(?!\]\())"
    r"(?:(?:[,:] [^\[\]\n]{1,40})?\](?:\([^()\s]*\))?|[)】）])"  # "[S1-1, p. 3]", "[S1-1](…)"
)
_BARE_ID = re.compile(r"(?<![\w\[/=.-])S\d+-\d+(?![\w\]/-])", re.ASCII)
_FOOTNOTE = re.compile(r"^(\[(?:\^[\w-]+|\d+)\]): .*\n?", re.MULTILINE)
_NUMBERS = r"(?:\[\^?[1-9]\d?(?:[,–-] ?\d{1,2})*\]){1,20}"
# Straight after a word it is an index, as in rows[1], unless it ends the sentence.
_NUMBERED_CITATION = re.compile(
    rf"(?: |(?<![\w\]])){_NUMBERS}(?![(\w])|{_NUMBERS}(?=[.!?](?:\s|$))|\[\^[\w-]+\]", re.ASCII
)
_NUMBERING = re.compile(
    r"^(?:(?:section|part|chapter) \d+\s*[:.–-]"
    r"|\d+(?:\.\d+)*(?:\.(?!\d)|[)、])|[IVX]+\.|[一二三四五六七八九十]+、)\s*",
    re.IGNORECASE,
)
_BARE_GAP = re.compile(r"^TK[:：] *(.*)$", re.MULTILINE)
_NOTHING_ASKED = r"\[TK\W*?(?:\d+ words)?\]"
_EMPTY_GAP = re.compile(rf"^{_NOTHING_ASKED}\s*| ?{_NOTHING_ASKED}", re.MULTILINE)
_NUMBERED_GAP = re.compile(r"^\[TK\W*?\d{1,2}\] *$\n*", re.MULTILINE)  # in a sentence, a figure
_DANGLING = re.compile(r"(?:[\s,:&](?:(?:and|or|your|the|an?)\b)?)+$")
_ITEM_NUMBER = re.compile(r"^\d{1,2}(?=[.)] )", re.MULTILINE)
LONG_ENOUGH_TO_REPEAT = 8  # words; shorter sentences recur by design


def unwrapped(reply: str) -> str:
    """A reply without what models put around prose."""
    text = _without_own_count(_PREAMBLE.sub("", reply.strip()).strip())
    text = _QUOTED_WHOLE.sub(r"\1", _WRAPPER.sub(r"\1", text))
    parts = stretches(text, frozenset({"code"}))
    return "".join(_with_tidy_gaps(_without_tags(prose)) + code for prose, code in parts).strip()


def _without_own_count(text: str) -> str:
    """A count that is nowhere near the text's own is part of it, as in a letter to a publisher."""
    count = _WORD_COUNT.search(text)
    is_own = count and miss(number(count[1]), length(text)) < 2
    return text[: count.start()] if count and is_own else text


def without_afterword(text: str, was: str) -> str:
    """A rewritten text without the model's closing account of what it changed."""
    return text if _AFTERWORD.search(was) else _AFTERWORD.sub("", text)


def _without_tags(prose: str) -> str:
    """Small models imitate the prompt's tags, for headings too."""
    return _LONE_TAG.sub("", _TAGGED_HEADING.sub(r"## \1", _PROMPT_TAGS.sub("", prose)))


def _with_tidy_gaps(prose: str) -> str:
    """Give each gap its brackets, so that it is listed, and drop those that ask for nothing."""
    return _NUMBERED_GAP.sub("", _EMPTY_GAP.sub("", _BARE_GAP.sub(r"[TK: \1]", prose)))


def without_dangling(line: str) -> str:
    """A title or heading without what a removed last word has left hanging."""
    return _DANGLING.sub("", line) or line


def is_title_again(line: str, title: str) -> bool:
    is_sentence = re.search(r"[.。!！?？]\W*$", line) and not title.endswith(line[-1])
    return (
        not is_sentence and SequenceMatcher(None, line.casefold(), title.casefold()).ratio() > 0.7
    )


def one_line(reply: str) -> str:
    """A title or heading, without marks, quotes or a number of the model's own."""
    line = heading_words(unwrapped(reply).split("\n")[0]).strip("*_ ").rstrip(",")
    line = re.sub(r"^(?:title|heading|标题)[:：]\s*", "", line, flags=re.IGNORECASE)
    return _NUMBERING.sub("", re.sub(r'^["“《]([^"“《]*)["”》]$', r"\1", line)).strip()


def split_marks(line: str) -> tuple[str, str]:
    """The marks that make a line a heading, list item or quote, and the rest."""
    words = re.sub(r"^(?:(?:#+|[-*+>]|\d+[.)]) +)+", "", line)
    return line.removesuffix(words), words


def without_lines_of(material: str, text: str) -> str:
    """Drop the lines that a model has copied from what it was given to work from."""
    given = [line.strip() for line in material.splitlines() if line.strip()]
    return "\n".join(
        line for line in text.splitlines() if not any(_copies(line.strip(), one) for one in given)
    ).strip()


def _copies(line: str, original: str) -> bool:
    """Under the same label, as in "Point: …", a few changed words still make a copy."""
    label, colon, _ = original.partition(": ")
    return line == original or (
        bool(colon)
        and line.startswith(label + colon)
        and SequenceMatcher(None, line, original, autojunk=False).ratio() > 0.8
    )


def as_body(text: str, known_headings: Collection[str]) -> str:
    """Text to go under a heading: without that heading again, and with only subheadings."""
    known = {heading.casefold() for heading in known_headings}
    body = ""
    for block in blocks([Section(id="", text=text)]):
        line = one_line(split_marks(block.text)[1]).rstrip(":")
        is_known = "\n" not in block.text and line.casefold() in known
        if not body and (is_known or block.level in (1, 2)):
            continue
        if block.level in (1, 2):
            body += new_section("", heading_words(block.text), "", level=3)["text"]
        else:
            body += block.text + block.gap
    return body.strip()


def without_inventions(text: str, ids: Collection[str], supplied: str) -> tuple[str, list[str]]:
    """Remove citations and links that neither the sources nor people supplied, and list them."""
    removed: list[str] = []

    def clean(prose: str) -> str:
        prose, names = _with_known_ids(prose, ids)
        prose, addresses = without_invented_links(prose, supplied)
        prose, numbers = _without_own_numbers(prose, supplied)
        removed.extend([*names, *addresses, *numbers])
        return prose

    return outside_code(_without_reference_list(text, supplied), clean).strip(), removed


def _without_reference_list(text: str, supplied: str) -> str:
    """Only code writes one, unless a person's own text has it."""
    lines = supplied.split("\n")
    return _REFERENCE_LIST.sub(
        lambda found: found[0] if found["fence"] or found["heading"] in lines else "", text
    )


def _with_known_ids(prose: str, ids: Collection[str]) -> tuple[str, list[str]]:
    """Write each citation of a passage as `[S1-1]`, and drop those of no passage."""
    removed: list[str] = []

    def citation(found: re.Match[str]) -> str:
        written = re.findall(rf"{_ID}|S\d+", found["ids"])
        names = [re.sub("[‑–.]", "-", name.upper()) for name in written]
        removed.extend(f"[{name}]" for name in names if name not in ids)
        marks = "".join(f"[{name}]" for name in names if name in ids)
        return " " * found[0].startswith(" ") + marks if marks else ""

    prose = _CITATION.sub(citation, prose)
    return _BARE_ID.sub(lambda bare: f"[{bare[0]}]" if bare[0] in ids else bare[0], prose), removed


def _without_own_numbers(prose: str, supplied: str) -> tuple[str, list[str]]:
    """Drop a model's own numbered citations and footnotes."""
    removed: list[str] = []

    def citation(found: re.Match[str]) -> str:
        if found[0].strip() in supplied:
            return found[0]
        removed.append(found[0].strip())
        return ""

    prose = _FOOTNOTE.sub(lambda note: note[0] if note[1] in supplied else "", prose)
    return _NUMBERED_CITATION.sub(citation, prose), removed


def without_repeats(text: str, earlier: str) -> str:
    """Drop whole sentences that the text, or what precedes it, has already said word for word."""
    said = {tuple(words(sentence.casefold())) for sentence in sentences(earlier)}
    kept = ""
    for block in blocks([Section(id="", text=text)]):
        rest, paragraph = block.text, ""
        for sentence in sentences(block.text) if block.kind == "prose" else []:
            before, _, rest = rest.partition(sentence)
            key = tuple(words(sentence.casefold()))
            if key not in said or length(sentence) < LONG_ENOUGH_TO_REPEAT:
                paragraph += before + sentence
            said.add(key)
        paragraph = (
            (paragraph + rest).strip("\n") if block.kind == "code" else (paragraph + rest).strip()
        )
        kept += _renumbered(paragraph, block.text) + block.gap if paragraph else ""
    return kept.strip()


def _renumbered(text: str, was: str) -> str:
    """Close the gaps in a numbered list that has lost items."""
    numbers = _ITEM_NUMBER.findall(was)
    if len(_ITEM_NUMBER.findall(text)) >= len(numbers):
        return text
    remaining = iter(numbers)
    return _ITEM_NUMBER.sub(lambda _: next(remaining), text)
