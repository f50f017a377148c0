"""Carry an edit from a copy of a passage back to its source, which the copy does not show whole.

A copy has "[1]" for a citation's id, a link for an image, another spelling of a formula, and no
language on its code. Wherever the edit leaves these alone, the source's own form is kept.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from markdown_it.token import Token
from rapidfuzz.distance import LCSseq

from agent.document.diffs import tokens
from agent.document.markdown import document_parser, markup
from agent.document.merging import Hunk, hunks, merge

_PARSER = document_parser()
# What is one token, though it has several marks: citations, an image's opening, a run of one mark.
_JOINED = re.compile(r"((?: ?\[S\d+-\d+\])+|(?: ?\\?\[\d+\\?\](?!\())+|!\[|\\\W|[*_~`#=-]+)")
_WHITE = ("text", "softbreak", "hardbreak")


def reworded(source: str, exported: str, edited: str) -> str:
    """The source, with the changes that made `edited` of `exported`."""
    base = _tokens(exported)
    edits = hunks(base, _tokens(edited))
    gone = {edit.end for edit in edits if edit.start < edit.end}
    # What only the source has, such as a fence's language, goes with the token before it.
    losses = [
        one for one in _losses(base, _tokens(source)) if one.start < one.end or one.end not in gone
    ]
    merged = "".join(merge(base, edits, losses))
    if _shape(merged) + _shape(exported) == _shape(source) + _shape(edited):
        return merged
    # The two spell lists or emphasis differently, and a mix would break them: go by the copy's.
    return "".join(merge(base, edits, filter(_has_content, losses)))


def _losses(exported: Sequence[str], source: Sequence[str]) -> Iterator[Hunk]:
    """Where the source differs. Each of its formulas, say, is matched with one of the copy's."""
    roles = ([_role(token) for token in side] for side in (exported, source))
    done = taken = 0
    for block in LCSseq.opcodes(*roles).as_matching_blocks():
        if (done, taken) != (block.a, block.b):
            yield Hunk(done, block.a, source[taken : block.b])
        done, taken = block.a + block.size, block.b + block.size
        for at, token in enumerate(source[block.b : taken], block.a):
            if token != exported[at]:
                yield Hunk(at, at + 1, [token])


def _role(token: str) -> str:
    """A word is itself. A citation, formula, address or stretch of space is one of its kind."""
    token = (token.lstrip("\\!") or token).replace("~~~", "```")
    if token.isspace():
        return "\n" if "\n" in token else " "
    return token if len(token) == 1 or token[0].isalnum() else f"{token[0]}…"


def _has_content(loss: Hunk) -> bool:
    return any(token == "![" or any(map(str.isalnum, token)) for token in loss.new)


def _tokens(text: str) -> list[str]:
    found, position = [], 0
    for kind, start, end in markup(text):
        if kind == "image":  # its description is words, and only its address is one token
            start = max(text.rfind("](", start, end), text.rfind("][", start, end)) + 1 or end
        is_whole = start < end and (kind == "maths" or "\n" not in text[start:end])
        if is_whole and start >= position:
            found += [*_plain_tokens(text[position:start]), text[start:end]]
            position = end
    return [*found, *_plain_tokens(text[position:])]


def _plain_tokens(text: str) -> Iterator[str]:
    for number, part in enumerate(_JOINED.split(text)):
        if number % 2:
            yield from filter(None, [" " * part.startswith(" "), part.removeprefix(" ")])
        else:
            yield from tokens(part)


def _leaves(markdown: str) -> Sequence[Token]:
    blocks = _PARSER.parse(markdown)
    return [one for block in blocks for one in (block.children or [block]) if one.type != "inline"]


def _shape(markdown: str) -> Counter[str]:
    leaves = _leaves(markdown + "\n\nEnd")  # which a fence that is left open would swallow
    return Counter(token.type for token in leaves if token.type not in _WHITE)


@lru_cache(maxsize=4096)
def appearance(block: str) -> str:
    """The same for any two ways to write the same thing, such as `*a*` and `_a_`."""
    parts = []
    for token in _leaves(block):
        if token.type in _WHITE:
            parts.append(token.content.replace("<", "<<") or " ")
        else:
            code = token.content.encode(errors="replace").hex()  # in which white space matters
            language = token.info if token.type == "fence" else ""
            parts.append(f"<{token.type} {token.tag} {token.attrs} {token.meta} {language} {code}>")
    return " ".join("".join(parts).split())
