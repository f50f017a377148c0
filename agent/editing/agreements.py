"""What a draft carries about people's changes, so that later revisions do not undo them."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from agent.document.structure import text_of
from agent.document.text import length, shortened
from agent.editing.wording import replace_words
from agent.editing.working_copy import EVERYTHING
from agent.state import Edit, Reply, State
from memory.articles import Correction, Draft, Limit

REQUESTS_KEPT, CORRECTIONS_KEPT = 15, 8
LONGEST_REQUEST, LONGEST_EXAMPLE = 300, 800  # characters
SHORTEST_VERBATIM = 3  # words


class Rewrite(NamedTuple):
    """A passage that the model changed for an edit."""

    edit: Edit
    before: str
    after: str


def is_supplied(edit: Edit, state: State) -> bool:
    """Whether an edit's new words are a person's own."""
    said = [*(one["text"] for one in state["changes"]), *(one["said"] for one in state["talk"])]
    return any(edit["new"] in text for text in said)


def agreed(state: State, edits: Sequence[Edit]) -> Draft:
    """The draft, with people's wording and the language and length that they ask for."""
    draft, verbatim = state["draft"], list(state["draft"]["verbatim"])
    for edit in edits:
        if edit["action"] == "replace" and edit["old"]:
            verbatim += [replace_words(wording, edit["old"], edit["new"]) for wording in verbatim]
        is_wording = edit["action"] != "add_section" and is_supplied(edit, state)
        if is_wording and length(edit["new"]) >= SHORTEST_VERBATIM:
            verbatim.append(edit["new"])
    whole = [edit for edit in edits if EVERYTHING in edit["targets"]]
    return draft | {
        "verbatim": list(dict.fromkeys(verbatim)),
        "language": next((one["language"] for one in whole if one["language"]), draft["language"]),
        "limits": _limits(draft, edits),
    }


def _limits(draft: Draft, edits: Sequence[Edit]) -> list[Limit]:
    """A length that people ask for replaces the old. After any change, only bounds still hold."""
    ids = {EVERYTHING: ""} | {str(n): one["id"] for n, one in enumerate(draft["sections"])}
    asked = [
        edit.get("limit", Limit(section="", unit="words", least=0, most=0, target=edit["length"]))
        | {"section": ids[edit["targets"][0]]}
        for edit in edits
        if edit["length"] and edit["action"] != "add_section" and len(edit["targets"]) == 1
        if edit["targets"][0] in ids
    ]

    def is_replaced(old: Limit) -> bool:
        """A platform's limit in characters holds, whatever is asked in words."""
        return any(
            new["section"] == old["section"] and old["unit"] in (new["unit"], "words", "seconds")
            for new in asked
        )

    bounds = [one for one in draft["limits"] if one["least"] or one["most"]]
    return [*(one | {"target": 0} for one in bounds if not is_replaced(one)), *asked]


def recorded(
    draft: Draft, changes: Sequence[Reply], made: Sequence[Edit], rewrites: Sequence[Rewrite]
) -> Draft:
    """Add the requests that were made, and forget wording that is gone."""
    text, served = text_of(draft["sections"]), {edit["change"] for edit in made}
    requests = [
        shortened(reply["text"], LONGEST_REQUEST)
        for position, reply in enumerate(changes)
        if position in served and not reply["is_in_style"]
    ]
    corrections = [*draft["corrections"], *_corrections(changes, rewrites)]
    return draft | {
        "requests": [*draft["requests"], *requests][-REQUESTS_KEPT:],
        "verbatim": [wording for wording in draft["verbatim"] if wording in text],
        "corrections": corrections[-CORRECTIONS_KEPT:],
    }


def _corrections(changes: Sequence[Reply], rewrites: Sequence[Rewrite]) -> list[Correction]:
    """Each request's first rewrite. A rule is left out: it is kept where `forget` can find it."""
    found: dict[str, Correction] = {}
    for edit, before, after in rewrites:
        reply = changes[edit["change"]]
        is_own_taste = not reply["is_rule"] and not reply.get("is_comment")
        if before and after and not edit["language"] and is_own_taste:
            correction = Correction(
                event=reply["key"],
                by=reply["by"],
                at=time.time(),
                request=shortened(reply["text"], LONGEST_REQUEST),
                before=before[:LONGEST_EXAMPLE],
                after=after[:LONGEST_EXAMPLE],
            )
            found.setdefault(reply["key"], correction)
    return list(found.values())
