"""What a draft carries about people's changes, so that later revisions do not undo them."""

import time
from collections.abc import Sequence

from agent.document.edits import EVERYTHING, Edit
from agent.document.structure import text_of
from agent.document.text import length, shortened
from agent.document.wording import replace_words
from agent.editing.rewriter import Run
from agent.state import Reply
from agent.style import states_rule
from memory.articles import Correction, Draft

REQUESTS_KEPT, CORRECTIONS_KEPT = 15, 8
LONGEST_REQUEST, LONGEST_EXAMPLE = 300, 800  # characters
SHORTEST_VERBATIM = 3  # words; a single term is guarded as a replacement


def agreed(draft: Draft, edits: Sequence[Edit]) -> Draft:
    """Note people's wording, and the language and length that they ask for."""
    verbatim, replacements = list(draft["verbatim"]), dict(draft["replacements"])
    for edit in edits:
        if edit["action"] not in ("replace", "insert"):
            continue
        old, new = edit["old"], edit["new"]
        if edit["action"] == "replace" and old:
            verbatim += [replace_words(wording, old, new) for wording in verbatim]
        if length(new) >= SHORTEST_VERBATIM:
            verbatim.append(new)
        replacements.pop(new, None)
        # A figure was wrong where it stood. In new text, it may be right.
        is_term = old and not any(map(str.isdigit, old))
        if edit["action"] == "replace" and is_term and edit["targets"] == [EVERYTHING]:
            replacements[old] = new
    whole = [edit for edit in edits if edit["targets"] == [EVERYTHING]]
    language = next((edit["language"] for edit in whole if edit["language"]), draft["language"])
    return draft | {
        "verbatim": list(dict.fromkeys(verbatim)),
        "replacements": replacements if language == draft["language"] else {},
        "language": language,
        # Any other change to the length is deliberate, and no fault for the review to find.
        "length": next((edit["length"] for edit in whole if edit["length"]), 0),
    }


def recorded(
    draft: Draft, changes: Sequence[Reply], edits: Sequence[Edit], rewrites: dict[Run, str]
) -> Draft:
    """Add the requests that were made, and forget wording that is gone."""
    text, made = text_of(draft["sections"]), {edit["change"] for edit in edits}
    requests = [
        shortened(reply["text"], LONGEST_REQUEST)
        for position, reply in enumerate(changes)
        if position in made and not reply["is_in_style"]
    ]
    return draft | {
        "requests": [*draft["requests"], *requests][-REQUESTS_KEPT:],
        "verbatim": [wording for wording in draft["verbatim"] if wording in text],
        "corrections": [*draft["corrections"], *_corrections(changes, rewrites)][
            -CORRECTIONS_KEPT:
        ],
    }


def _corrections(changes: Sequence[Reply], rewrites: dict[Run, str]) -> list[Correction]:
    """Each request's first rewrite. A rule is left out: it is kept where `forget` can find it."""
    found: dict[str, Correction] = {}
    for run, text in rewrites.items():
        for reply in (changes[edit["change"]] for edit in run.edits if not edit["language"]):
            if text != run.text and not reply["is_rule"] and not states_rule(reply["text"]):
                correction = Correction(
                    event=reply["key"],
                    by=reply["by"],
                    at=time.time(),
                    request=shortened(reply["text"], LONGEST_REQUEST),
                    before=run.text[:LONGEST_EXAMPLE],
                    after=text[:LONGEST_EXAMPLE],
                )
                found.setdefault(reply["key"], correction)
    return list(found.values())
