"""Measuring a piece against the lengths that were asked for."""

import re
from collections.abc import Sequence
from itertools import accumulate, dropwhile, pairwise

from agent.document.citations import without_marks
from agent.document.languages import counts_characters, unit_of
from agent.document.markdown import block_tokens
from agent.document.structure import Block, blocks, heading_of, is_main_heading
from agent.document.text import length
from memory.articles import Article, Draft, Limit, Measure, Unit

MAX_LENGTH = 20_000  # words
TOLERANCE = 0.1  # of a target, either way
SPOKEN_WORDS_A_MINUTE, SPOKEN_CHARACTERS_A_MINUTE = 150, 250
CHARACTERS_A_WORD = 6.5

# How the prompts ask for a script to be set: directions in brackets, and speakers in bold.
_DIRECTION = re.compile(r"\[(?!TK)[^\[\]]*\](?!\()|【[^【】]*】")
_SPEAKER = re.compile(r"^[ >*_-]*\*\*[^*\n]+(?:[:：]\*\*|\*\*[:：])", re.MULTILINE)
# And a sample to end: on a line in italics, which says that it is one.
_NOTE = re.compile(r"([*_])[^*_\n]+\1")


def measures(draft: Draft, *, is_sample: bool = False) -> list[Measure]:
    """One for each limit. An item that is gone from the draft has none."""
    article, found = draft["sections"], []
    names = {"": ""} | {section["id"]: heading_of(section) for section in article}
    items = {limit["section"] for limit in draft["limits"]} & names.keys() - {""}
    for limit in draft["limits"]:
        if limit["section"] in names:
            # The words of the whole are those that the card shows, and a word processor counts.
            has_note = is_sample and (limit["section"] != "" or limit["unit"] != "words")
            body = body_blocks(article, limit["section"], has_note=has_note)
            value = _count(body, limit["unit"], draft["language"])
            if len(items) > 1 and limit["unit"] == "items" and not limit["section"]:
                value = len(items)  # whatever lists and subheadings they hold
            found.append(Measure(limit=limit, name=names[limit["section"]], value=value))
    return found


def size_of(draft: Draft) -> int:
    """In words, without the title."""
    return _count(body_blocks(draft["sections"]), "words", draft["language"])


def is_estimate(measure: Measure, article: Article) -> bool:
    """Only a reader can say what is an item, or which of a table's columns are spoken."""
    unit, body = measure["limit"]["unit"], body_blocks(article, measure["limit"]["section"])
    has_table = any(_opens(block, "table_open") for block in body)
    return unit == "items" or (unit == "seconds" and has_table)


def body_blocks(article: Article, section: str = "", *, has_note: bool = False) -> list[Block]:
    """The text itself, of one item or of the whole: without a rule or a sample's note after it."""
    every = blocks(article)
    body = [block for block in every if _is_counted(block, section)]
    if has_note and len(body) > 1 and body[-1] == every[-1] and _NOTE.fullmatch(body[-1].text):
        body.pop()
    return body[:-1] if body and _opens(body[-1], "hr") else body


def _opens(block: Block, kind: str) -> bool:
    return any(token.type == kind for token in block_tokens(block.text)[:1])


def _count(body: Sequence[Block], unit: Unit, language: str) -> int:
    text = without_marks("".join(block.text + block.gap for block in body)).strip()
    match unit:
        case "words":
            return length(text)
        case "characters":
            return len(text)
        case "seconds":
            return round(60 * length(_spoken(body)) / _pace(language))
        case "items":
            return _items(body)


def _spoken(body: Sequence[Block]) -> str:
    """Where cells of a table name their speakers, they are the script, and the rest is notes."""
    prose = [block for block in body if block.kind == "prose"]
    cells = [cell for block in prose for cell in _cells(block) if _SPEAKER.match(cell)]
    texts = cells or ["\n".join(_cells(block)) or block.text for block in prose]
    return _SPEAKER.sub(" ", _DIRECTION.sub("", "\n\n".join(texts)))


def _cells(block: Block) -> list[str]:
    """Those under a table's header."""
    rows = dropwhile(lambda token: token.type != "tbody_open", block_tokens(block.text))
    return [token.content for token in rows if token.type == "inline"]


def _is_counted(block: Block, section: str) -> bool:
    """A title is no part of the text, and nor is an item's label."""
    if section:
        return block.section == section and not is_main_heading(block)
    return not (block.label == "title" and block.level)


def _items(body: Sequence[Block]) -> int:
    """The numbered headings or else list entries; failing both, the sections or paragraphs."""
    text = "\n".join(block.text for block in body if block.kind != "code")
    marks = (r"^#+ [^\d\n]{0,12}\d", r"^\**\d+[.)、]", r"^[-*+] ", r"^## ")
    counts = (len(re.findall(mark, text, re.MULTILINE)) for mark in marks)
    return next(filter(None, counts), len(body))


def _pace(language: str) -> int:
    return SPOKEN_CHARACTERS_A_MINUTE if counts_characters(language) else SPOKEN_WORDS_A_MINUTE


def bounds(limit: Limit) -> tuple[int, int]:
    """The least and the most that meet a limit; 0 for none. A target yields to a stated bound."""
    target, least, most = limit["target"], limit["least"], limit["most"]
    slack = 0 if limit["unit"] == "items" else max(round(target * TOLERANCE), 2)
    if not target:
        return least, most
    return least or target - slack, most or target + slack


def miss(measure: Measure) -> float:
    """By what share of the nearest bound a measure is out: over 0 if too long, under if short."""
    value, (least, most) = measure["value"], bounds(measure["limit"])
    if most and value > most:
        return value / most - 1
    return value / least - 1 if value < least else 0


def aim(limit: Limit, language: str) -> int:
    """Where to aim, so that a writer who cannot count still lands within the limit."""
    least, most = bounds(limit)
    if not (least and most):
        return round(1.25 * least or 0.85 * most)
    # Word processors count Chinese punctuation too, so a piece looks longer than it is counted.
    looks_longer = counts_characters(language) and limit["unit"] == "words"
    return round(least + (most - least) * (0.3 if looks_longer else 0.5))


def room(measure: Measure, language: str) -> int | None:
    """The words that may still be added, or None if there is no ceiling."""
    limit = measure["limit"]
    if not bounds(limit)[1] or limit["unit"] == "items":
        return None
    return in_words(max(aim(limit, language) - measure["value"], 0), limit["unit"], language)


def in_words(amount: int, unit: Unit, language: str) -> int:
    """About how many words an amount is; 0 for items, which may be of any size."""
    a_word = 1 if counts_characters(language) else CHARACTERS_A_WORD
    rates = {"words": 1, "characters": 1 / a_word, "seconds": _pace(language) / 60, "items": 0}
    return round(amount * rates[unit])


def unit_for_model(unit: Unit, language: str) -> str:
    return {
        "words": unit_of(language),
        "characters": "characters, counting spaces and punctuation",
        "seconds": "seconds when spoken",
    }.get(unit, unit)


def describe(limit: Limit, language: str) -> str:
    """A limit as a model is told it."""
    unit, least, most = limit["unit"], limit["least"], limit["most"]
    named = {"about": limit["target"], "at least": least, "at most": most}
    amounts = " and ".join(f"{how} {amount}" for how, amount in named.items() if amount)
    text = f"{amounts} {unit_for_model(unit, language)}"
    if most and not least and not limit["target"]:
        ceiling = f"; that is {in_words(most, unit, language)} {unit_of(language)}"
        return f"{text} (a ceiling, and shorter is fine{ceiling * (unit == 'seconds')})"
    words = in_words(aim(limit, language), unit, language)
    if unit == "items" or (unit == "words" and words == limit["target"]):
        return text
    more = "" if bounds(limit)[1] else ", or more if the piece gains"
    return f"{text} (aim for {words} {unit_of(language)}{more})"


def share_out(total: int, weights: Sequence[int]) -> list[int]:
    """Divide a total in proportion, exactly."""
    weights = [max(weight, 1) for weight in weights]
    edges = [round(total * part / sum(weights)) for part in accumulate(weights)]
    return [end - start for start, end in pairwise([0, *edges])]
