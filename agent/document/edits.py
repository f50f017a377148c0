"""Changes to an article, and making those that need no writer."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from agent.document.structure import Block, blocks, is_main_heading, patch, spaced
from agent.document.wording import cut, insert_after, replace_quote, replace_words
from memory.articles import Article

Action = Literal["rewrite", "replace", "insert", "add_section", "remove", "move", "swap", "enforce"]
EVERYTHING = "all"


class Edit(TypedDict):
    change: int  # the position of the reply that asked for it
    action: Action
    targets: list[str]  # "all", a section's number, or a block's label
    instruction: str
    old: str  # the words within the targets that are meant, if not all of them
    new: str  # a person's own wording, or a new section's heading
    length: int  # that the targets are to have together, or 0
    language: str  # to translate into


def new_edit(
    action: Action,
    *targets: str,
    change: int = 0,
    instruction: str = "",
    old: str = "",
    new: str = "",
    length: int = 0,
    language: str = "",
) -> Edit:
    return Edit(
        change=change,
        action=action,
        targets=list(targets),
        instruction=instruction,
        old=old,
        new=new,
        length=length,
        language=language,
    )


def labels(article: Article) -> set[str]:
    """Everything that an edit can point at."""
    sections = {str(number) for number in range(len(article))}
    return {EVERYTHING, "title", *sections, *(block.label for block in blocks(article))}


def section_number(target: str) -> int:
    return 0 if target == "title" else int(target.split(".")[0])


def covered(targets: Sequence[str], among: Sequence[Block], *, headings: bool) -> list[Block]:
    """The blocks that targets name. A heading counts as part of its section only if `headings`."""

    def is_within(block: Block) -> bool:
        in_section = EVERYTHING in targets or str(section_number(block.label)) in targets
        return in_section and (headings or not is_main_heading(block))

    return [block for block in among if block.label in targets or is_within(block)]


def supplied_texts(article: Article, edits: Sequence[Edit]) -> dict[str, str]:
    """Each block's text, by label, once people's own wording is in and their cuts are made."""
    every = blocks(article)
    texts = {block.label: block.text for block in every}
    for edit in edits:
        if where := covered(edit["targets"], every, headings=bool(edit["old"])):
            texts |= _supplied(edit, where, {block.label: texts[block.label] for block in where})
    return texts


def _supplied(edit: Edit, where: Sequence[Block], texts: dict[str, str]) -> dict[str, str]:
    old, new = edit["old"], edit["new"]
    match edit["action"]:
        case "replace" if old:
            exact = {label: replace_words(text, old, new) for label, text in texts.items()}
            if exact != texts:
                return exact
            return {label: replace_quote(text, old, new) for label, text in texts.items()}
        case "replace":
            marks = "" if new.startswith("#") else where[0].marks
            return dict.fromkeys(texts, "") | {where[0].label: marks + new}
        case "remove" if old:
            prose = {one.label: cut(texts[one.label], old) for one in where if one.kind != "code"}
            if texts | prose != texts:  # code loses the words only if no prose has them
                return prose
            return {label: cut(text, old) for label, text in texts.items()}
        case "remove":
            return dict.fromkeys(texts, "")
        case "insert":
            for label, text in texts.items():
                if (longer := insert_after(text, old, new)) != text:
                    return {label: longer}
            last = where[-1].label
            return {last: f"{texts[last]}\n\n{new}".removeprefix("\n\n")}
    return {}


def rearranged(
    article: Article, texts: dict[str, str], edits: Sequence[Edit], added: dict[int, Article]
) -> Article:
    """Put in the new texts, then move, add and drop sections. `added` is by the number before."""
    order, dropped = list(range(len(article))), set()
    for edit in edits:
        match edit["action"], [int(target) for target in edit["targets"] if target.isdecimal()]:
            case "remove", numbers if not edit["old"]:
                dropped |= set(numbers) - {0}
            case "swap", [a, b] if a and b:
                order = [{a: b, b: a}.get(number, number) for number in order]
            case "move", [moved, after] if moved and moved != after:
                order.remove(moved)
                order.insert(order.index(after) + 1, moved)
    patched, result = patch(article, texts), []
    for number in order:
        result += [] if number in dropped else [patched[number]]
        result += added.get(number, [])
    return spaced(result, like=article)
