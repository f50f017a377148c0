"""Every kind of edit: its name, what the model is told about it, and the handler that makes it.

Kinds are applied in the order in which they stand here. Their names are part of the stored format.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agent.document.front_matter import FRONT_MATTER
from agent.document.images import as_markdown, placed_in
from agent.document.structure import Block, heading_words
from agent.editing import wording
from agent.editing.suggestions import applied
from agent.editing.working_copy import EVERYTHING, FRONT, WorkingCopy
from agent.state import Edit

Handler = Callable[[Edit, WorkingCopy], None]

_DEFINITION = re.compile(r"^ {0,3}(\[[^\]]+\]):", re.MULTILINE)  # of a footnote or a link


@dataclass(frozen=True)
class Kind:
    usage: str
    apply: Handler
    on_suggestions: bool  # its targets are their numbers, and not parts of the text


KINDS: dict[str, Kind] = {}


def kind(usage: str, *, on_suggestions: bool = False) -> Callable[[Handler], Handler]:
    def declare(handler: Handler) -> Handler:
        KINDS[handler.__name__] = Kind(usage, handler, on_suggestions)
        return handler

    return declare


def new_edit(
    action: str,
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


@kind(
    "your own new words, in `new`, take the place of `old`, which you copy exactly from the target"
    " and which must occur there once. With no `old`, they take the place of the whole targets:"
    " that is how to retitle, split a paragraph, merge neighbours, or make a list or a table."
)
def revise(edit: Edit, copy: WorkingCopy) -> None:
    old, new = edit["old"], edit["new"]
    if not old:
        return _overwrite(edit, copy)
    for block in copy.prose(edit["targets"], headings=True):
        if old in block.text:
            return copy.write(block, block.text.replace(old, new, 1).rstrip())
    return rewrite(edit, copy)  # misquoted, so the writer makes the change


@kind(
    "a person's exact wording, or a suggestion of yours that they chose, in `new`. It takes the"
    " place of every `old` in the targets' prose or, with no `old`, of the targets. It is blind to"
    " grammar, names and quotations: where any of these matter, revise each place instead."
)
def replace(edit: Edit, copy: WorkingCopy) -> None:
    old, new = edit["old"], edit["new"]
    if not old:
        return _overwrite(edit, copy)
    where = copy.named(edit["targets"], headings=True)
    is_exact = any(wording.replace_words(block.text, old, new) != block.text for block in where)
    for block in where:
        if block.kind == "code" and block.label in edit["targets"]:
            copy.write(block, block.text.replace(old, new))
        elif is_exact:
            copy.write(block, wording.replace_words(block.text, old, new))
        elif block.kind != "code":
            copy.write(block, wording.replace_quote(block.text, old, new))
    return None


def _overwrite(edit: Edit, copy: WorkingCopy) -> None:
    """Code within the targets stays where it is, unless the new text has its own copy."""
    targets, new = edit["targets"], edit["new"]
    brings_heading = 0 < len(new) - len(new.lstrip("#")) <= (copy.heading_level or 2)
    if not (where := copy.prose(targets, headings=brings_heading)):
        return
    copy.remove(b for b in copy.named(targets) if b not in where and b.text in new)
    is_heading_alone = where[0].kind == "heading" and "\n" not in new
    copy.overwrite(where, where[0].marks + heading_words(new) if is_heading_alone else new)


@kind(
    "the image whose name is in `old` goes after the target, with the alt text in `new`. If the"
    " draft has it already, it moves there or, if the target is its own block, stays where it is."
    " With no `new`, it keeps its alt text. A caption is a paragraph that you insert as well."
)
def image(edit: Edit, copy: WorkingCopy) -> None:
    name, after = edit["old"], edit["targets"][-1]
    every = copy.named([EVERYTHING], headings=True)
    places = [(b, one) for b in every for one in placed_in(b.text) if one.name == name]
    alt = edit["new"] or next((one.alt for _, one in places), "")
    if name not in copy.images or not alt:
        return
    for block, one in places[:1]:
        stays = block.label == after
        rest = block.text[: one.start], block.text[one.end :]
        copy.write(block, (as_markdown(name, alt) if stays else "").join(rest))
        if stays:
            return
    copy.add(as_markdown(name, alt), after=after, kind="code")


@kind(
    "`new`, a person's words or your own, goes in after the sentence in `old` or, with no `old`,"
    ' as blocks of its own after the target. After "2.heading" is the start of section 2.'
    " Inserting a main heading splits a section."
)
def insert(edit: Edit, copy: WorkingCopy) -> None:
    if not edit["old"]:
        copy.add(edit["new"], after=edit["targets"][-1])
        return
    for block in copy.prose(edit["targets"], headings=True):
        if (text := wording.insert_after(block.text, edit["old"], edit["new"])) != block.text:
            copy.write(block, text)
            return


@kind(
    'the open suggestions whose numbers are the targets, or "all", are made.', on_suggestions=True
)
def accept(edit: Edit, copy: WorkingCopy) -> None:
    for suggestion in copy.suggestions.take(_numbers(edit)):
        if change := applied(suggestion, copy.prose([EVERYTHING], headings=True)):
            copy.write(*change)
        copy.suggestions.fates["accepted" if change else "outdated"].append(suggestion["number"])


@kind("the same for suggestions that are turned down. Any others stay open.", on_suggestions=True)
def reject(edit: Edit, copy: WorkingCopy) -> None:
    rejected = copy.suggestions.take(_numbers(edit))
    copy.suggestions.fates["rejected"] += [one["number"] for one in rejected]


def _numbers(edit: Edit) -> list[int] | None:
    return None if EVERYTHING in edit["targets"] else [int(one) for one in edit["targets"]]


@kind('the targets but the last, blocks or sections, go after the last. After "0" is the start.')
def move(edit: Edit, copy: WorkingCopy) -> None:
    *moved, after = edit["targets"]
    moved = [target for target in moved if target not in (after, FRONT, EVERYTHING)]
    order = [number for number in copy.sections if number not in moved]
    if (anchor := copy.holder(after)) in order:
        position = order.index(anchor) + 1
        order[position:position] = [target for target in moved if target in copy.sections]
        copy.reorder(order)
        copy.place([target for target in moved if target not in copy.sections], after=after)


@kind("the two targets, both sections or both blocks, change places.")
def swap(edit: Edit, copy: WorkingCopy) -> None:
    first, second = edit["targets"][0], edit["targets"][-1]
    other = {first: second, second: first}
    if other.keys() <= copy.sections.keys() - {FRONT}:
        copy.reorder([other.get(number, number) for number in copy.sections])
    elif other.keys() <= {label for labels in copy.sections.values() for label in labels}:
        for labels in copy.sections.values():
            labels[:] = [other.get(label, label) for label in labels]


@kind(
    "the targets go, or only the words in `old`, wherever the targets have them."
    " Removing a heading merges its section into the one before."
)
def remove(edit: Edit, copy: WorkingCopy) -> None:
    targets = edit["targets"]
    if edit["old"]:
        for block in copy.prose(targets, headings=True):
            copy.write(block, wording.cut(block.text, edit["old"]))
        return
    named = copy.named(targets, headings=True)
    rest = "\n".join(b.text for b in copy.named([EVERYTHING], headings=True) if b not in named)
    copy.remove(b for b in named if b.label in targets or not _serves_the_rest(b, rest))


def _serves_the_rest(block: Block, rest: str) -> bool:
    """The title, front matter and footnotes stand in a section, but belong to the whole."""
    if block.kind != "code":
        return block.label == "title"
    defined = _DEFINITION.findall(block.text)
    is_referred_to = any(name.casefold() in rest.casefold() for name in defined)
    return is_referred_to or bool(FRONT_MATTER.match(block.text + block.gap))


@kind(
    "a writer, who sees the text and your `instruction`, rewrites the targets section by section."
    " It is for more than about 300 new words, for a stated `length`, and for a translation"
    " (`language`). Headings stay as they are, unless named as targets or translated."
)
def rewrite(edit: Edit, copy: WorkingCopy) -> None:
    _hand_to_writer(copy.prose(edit["targets"], headings=bool(edit["language"])), edit, copy)


@kind(
    "the writer holds the targets, with their headings, to the rule in `instruction`, and changes"
    " only what breaks it. It is for a rule that is broken in too many places to revise each."
)
def enforce(edit: Edit, copy: WorkingCopy) -> None:
    _hand_to_writer(copy.prose(edit["targets"], headings=True), edit, copy)


@kind(
    'the writer adds a section after the target ("0" for the start), with the heading in `new`'
    " and what it is to say in `instruction`. A closing section usually stays last."
)
def add_section(edit: Edit, copy: WorkingCopy) -> None:
    number = copy.add_section(after=edit["targets"][0])
    if copy.heading_level and edit["new"]:
        heading = f"{'#' * copy.heading_level} {heading_words(edit['new'])}"
        copy.add(heading, after=number, kind="heading")
    _hand_to_writer([copy.add("", after=number)], edit, copy)


@kind(
    "a proofreader marks the mistakes in the targets as numbered suggestions, and changes nothing."
    " It is for proofreading, checking or marking up; whoever asks to fix typos wants them revised."
)
def proofread(edit: Edit, copy: WorkingCopy) -> None:
    copy.to_proofread.append(edit)


def _hand_to_writer(some: Sequence[Block], edit: Edit, copy: WorkingCopy) -> None:
    for block in some:
        copy.to_write.setdefault(block.label, []).append(edit)


def in_order(edits: Sequence[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: list(KINDS).index(edit["action"]))
