"""One edit as the model proposes it, and whether it can be made as it stands."""

from collections.abc import Collection

from agent.document.lengths import MAX_LENGTH, aim, in_words
from agent.editing.kinds import KINDS, new_edit
from agent.editing.reading import Proposed
from agent.editing.working_copy import EVERYTHING, WorkingCopy, targets_in
from agent.state import Edit, Reply, State
from memory.articles import Limit


def as_edit(proposed: Proposed, reply: Reply, language: str) -> Edit:
    lacks_words = proposed.action in ("revise", "replace", "insert") and not (
        proposed.new.strip() or (proposed.action == "revise" and proposed.old)
    )
    edit = new_edit(
        "rewrite" if lacks_words or proposed.action not in KINDS else proposed.action,
        *(target.strip("[] ").casefold() for target in proposed.targets),
        instruction=proposed.instruction.strip() or reply["text"],
        old=proposed.old if proposed.action == "revise" else proposed.old.strip(),
        new=proposed.new if proposed.action == "revise" and proposed.old else proposed.new.strip(),
        language=proposed.language.strip(),
    )
    if proposed.length <= 0:
        return edit
    amount = dict.fromkeys(("about", "least", "most"), 0) | {proposed.bound: proposed.length}
    limit = Limit(
        section="",
        unit=proposed.unit,
        target=amount["about"],
        least=amount["least"],
        most=amount["most"],
    )
    language = edit["language"] or language
    words = in_words(aim(limit, language), limit["unit"], language)
    return edit | {"limit": limit, "length": max(words, 1)}


def fault_of(edit: Edit, state: State) -> str:
    """Why it cannot be made, as a cause in a `not_done` notice; or ""."""
    targets = edit["targets"]
    if KINDS[edit["action"]].on_suggestions:
        are_numbers = targets and all(one == EVERYTHING or one.isdecimal() for one in targets)
        return "" if are_numbers else "which_suggestions"
    if not targets or not set(targets) <= targets_in(state["draft"]["sections"]):
        return "unplaced"
    if edit["action"] in ("replace", "remove") and EVERYTHING in targets and not edit["old"]:
        return "unplaced"  # it would erase the article
    return "too_long" if edit["length"] > MAX_LENGTH else ""


def is_blind(edit: Edit, state: State, abridged: Collection[str]) -> bool:
    """Whether new words would overwrite text that the model did not see, or a person's wording."""
    if edit["action"] != "revise" or edit["old"]:
        return False
    draft = state["draft"]
    where = [
        b for b in WorkingCopy(draft["sections"]).prose(edit["targets"]) if b.kind != "heading"
    ]
    lost = [wording for wording in draft["verbatim"] if wording not in edit["new"]]
    return any(b.label in abridged or any(wording in b.text for wording in lost) for b in where)
