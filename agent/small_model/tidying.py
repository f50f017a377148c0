"""Taking out of a tiny model's text what it was seen to put in."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from agent.document.text import length, sentence_ends, shingles, whole_words

REPEATED_SHARE = 0.6  # of a sentence's phrases
# Code sets the title and the headings. The rest are the prompt's labels, and remarks on the reply.
_NOT_TEXT = regex.compile(
    r"^(?:#+ .*|\W*(?:title|request|notes|text|section|word count)\W*:.*|\W*\d+ words\W*"
    r"|(?:here is|here['’]s|sure|certainly|alternatively)\b.*(?:version|text|rewrit|section).*:)$",
    regex.IGNORECASE | regex.MULTILINE,
)
_LIST_ITEM = regex.compile(r" *(?:[-*+]|\d+[.)]) ")
_UNFINISHED = regex.compile(r"(?:\n++(?:.*:\**|\d+\.))+\Z")  # a lead-in to what was cut


def tidied(text: str, *, most: int, said: str = "", banned: Sequence[str] = ()) -> str:
    """At most so many words, without a sentence that is `said` already or has a banned word."""
    lines, seen, size = [], shingles(said), 0
    known_lines = set(map(_letters, said.splitlines())) - {""}  # such as its own heading
    for line in _NOT_TEXT.sub("", text).splitlines():
        if _letters(line) in known_lines:
            continue
        kept = ""
        for start, end in pairwise([0, *sentence_ends(line), len(line)]):
            sentence = line[start:end]
            phrases = shingles(sentence)
            is_repeat = len(phrases) > 1 and len(phrases & seen) > REPEATED_SHARE * len(phrases)
            if is_repeat or without(banned, sentence) != sentence:
                if not start and _LIST_ITEM.match(line):
                    break  # the rest of an item does not stand alone
                continue
            if not size or size + length(sentence) <= most:
                kept += sentence if kept or not start else sentence.lstrip()
            size += length(sentence)
            seen |= phrases
        lines.append(kept.rstrip())
    return _UNFINISHED.sub("", regex.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip())


def _letters(line: str) -> str:
    return regex.sub(r"\P{L}+", "", line).casefold()


def without(banned: Sequence[str], text: str) -> str:
    for word in banned:
        text = regex.sub(f"(?i){whole_words(regex.escape(word))} ?", "", text)
    return text
