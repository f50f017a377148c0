"""Changes to an article, and making those that need no writer."""

from collections.abc import Sequence
from typing import Literal, TypedDict

import regex

from copydesk.agent.article.structure import Block, blocks, is_main_heading, patch, spaced
from copydesk.agent.article.text import find_quote, is_unspaced, outside_code, whole_words
from copydesk.memory.shapes import Article

Action = Literal["rewrite", "replace", "insert", "add_section", "remove", "move", "swap", "enforce"]
EVERYTHING = "all"


class Edit(TypedDict):
    change: int  # the position of the reply that asked for it
    action: Action
    targets: list[str]  # "all", a section's number, or a block's label
    instruction: str
    old: str  # the words within the targets that are meant, if not all of them
    new: str  # a person's own wording
    length: int  # that the targets are to have together, or 0
    language: str  # to translate into


def new_edit(action: Action, *targets: str, **details: object) -> Edit:
    edit = Edit(
        change=0,
        action=action,
        targets=list(targets),
        instruction="",
        old="",
        new="",
        length=0,
        language="",
    )
    edit.update(details)  # type: ignore[typeddict-item]
    return edit


def labels(article: Article) -> set[str]:
    """Everything that an edit can point at."""
    sections = {str(number) for number in range(len(article))}
    return {EVERYTHING, "title", *sections, *(block.label for block in blocks(article))}


def section_number(target: str) -> int:
    return 0 if target == "title" else int(target.split(".")[0])


def covered(targets: Sequence[str], among: Sequence[Block], *, headings: bool) -> list[Block]:
    """The blocks that targets name. A heading counts as part of its section only if `headings`."""
    return [
        block
        for block in among
        if block.label in targets
        or (
            (headings or not is_main_heading(block))
            and (EVERYTHING in targets or str(section_number(block.label)) in targets)
        )
    ]


def replace_words(text: str, old: str, new: str) -> str:
    """Replace whole words, outside code and addresses. Lower case matches capitals too."""
    flags = regex.IGNORECASE if old.islower() else 0
    # Where the new words contain the old, text that already has them is left alone.
    already = rf"(?-i:{regex.escape(new)})|" if old in new else ""
    address = "" if "://" in old else r"https?://[^\s)]+|"
    pattern = regex.compile(rf"{address}{already}({whole_words(regex.escape(old))})", flags)

    def substitute(match: regex.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        opens_sentence = old.islower() and new.islower() and match[1][0].isupper()
        return new[:1].upper() + new[1:] if opens_sentence else new

    return outside_code(text, lambda prose: pattern.sub(substitute, prose))


def supplied_texts(article: Article, edits: Sequence[Edit]) -> dict[str, str]:
    """Each block's text, by label, once people's own wording is in and their cuts are made."""
    every = blocks(article)
    texts = {block.label: block.text for block in every}
    for edit in edits:
        where = covered(edit["targets"], every, headings=bool(edit["old"]))
        if edit["action"] == "insert" and where:
            _insert(texts, where, edit)
        elif edit["action"] in ("replace", "remove") and edit["old"]:
            _substitute(texts, where, edit)
        elif edit["action"] == "replace" and where:
            marks = f"{'#' * where[0].level} " if where[0].level else ""
            texts |= {block.label: "" for block in where} | {where[0].label: marks + edit["new"]}
        elif edit["action"] == "remove":
            texts |= {block.label: "" for block in where}
    return texts


def _insert(texts: dict[str, str], where: Sequence[Block], edit: Edit) -> None:
    space = "" if is_unspaced(edit["new"]) else " "
    for block in where:
        text = texts[block.label]
        if anchor := find_quote(edit["old"], text):
            ending = regex.compile(regex.escape(anchor) + r"[^\w\s]*")
            texts[block.label] = ending.sub(lambda found: found[0] + space + edit["new"], text, 1)
            return
    texts[where[-1].label] += f"\n\n{edit['new']}"


def _substitute(texts: dict[str, str], where: Sequence[Block], edit: Edit) -> None:
    old, new = edit["old"], edit["new"] if edit["action"] == "replace" else ""
    before = {block.label: texts[block.label] for block in where}
    after = {label: replace_words(text, old, new) for label, text in before.items()}
    if after == before:  # quoted as it looks on screen, without its marks, or from inside code
        quotes = {
            label: find_quote(old, text)
            for label, text in before.items()
            if new not in text or not new
        }
        after = {
            label: before[label].replace(quote, new) for label, quote in quotes.items() if quote
        }
    for label, text in after.items():
        if text != before[label]:
            texts[label] = (
                text
                if new
                else regex.sub(r"(?<=\S) {2,}(?=\S)| (?=[.,;])", _one_space, text).strip()
            )


def _one_space(spaces: regex.Match[str]) -> str:
    return " " if len(spaces[0]) > 1 else ""


def rearranged(
    article: Article, texts: dict[str, str], edits: Sequence[Edit], added: dict[int, Article]
) -> Article:
    """Put in the new texts, then drop, move and add sections. `added` is by the number before."""
    patched = patch(article, texts)
    order = list(range(len(article)))
    for edit in edits:
        numbers = [int(target) for target in edit["targets"] if target.isdecimal()]
        match edit["action"], [number for number in numbers if number in order]:
            case "remove", gone if not edit["old"]:
                order = [number for number in order if number == 0 or number not in gone]
            case "swap", [a, b] if a and b:
                order = [{a: b, b: a}.get(number, number) for number in order]
            case "move", [moved, after] if moved and moved != after:
                order.remove(moved)
                order.insert(order.index(after) + 1, moved)
    for gone_number in sorted(added.keys() - set(order)):
        # A new section takes the place of the dropped one that it was to follow.
        before = max(number for number in order if number < gone_number)
        added = added | {before: [*added.get(before, []), *added[gone_number]]}
    result = [section for number in order for section in (patched[number], *added.get(number, []))]
    return spaced(result, like=article)
