"""Requests that cannot both be made, and the replies that choose between them."""

import re
from collections.abc import Collection
from itertools import product

from agent.document.edits import EVERYTHING, Edit, section_number
from agent.document.requests import bare

_SHORTER = re.compile(r"shorte[nr]|trim|too long|缩短|精简|太长", re.IGNORECASE)
_LONGER = re.compile(r"expand|lengthen|longer|too short|扩写|扩充|太短", re.IGNORECASE)
_DEFERS = [
    re.compile(r"就?(?:听|按照?|照|用)? ?@?(.+?) ?说?的(?:意见|建议)?[做办来改]?"),
    re.compile(
        r"(?:(?:ok|yes|fine),? )?(?:let['’]s )?(?:(?:do|go with|follow|use|take|i agree with) )?"
        r"(?:what |as )?@?(.+?)(?: (?:said|says|suggested|suggests|asked for|wants)| is right"
        r"|['’]s(?: (?:request|idea|suggestion|version|way|one|change))?)?"
    ),
]
_WITHDRAWS = re.compile(
    r"never ?mind|forget (?:it|that)|neither|leave it(?: as it is)?|算了|不用改?了|都不要",
    re.IGNORECASE,
)


def clash(a: Edit, b: Edit) -> bool:
    """Whether making one edit would defeat the other."""
    return _undoes(a, b) or _undoes(b, a)


def _undoes(a: Edit, b: Edit) -> bool:
    if a["action"] == "remove" and not a["old"]:
        needs_text = b["action"] not in ("remove", "add_section")
        return needs_text and any(_holds(*pair) for pair in product(a["targets"], b["targets"]))
    if (a["action"], a["targets"], a["old"]) != (b["action"], b["targets"], b["old"]):
        return False
    if a["action"] in ("insert", "add_section"):
        return False
    pairs = [(a["new"], b["new"]), (a["length"], b["length"]), (a["language"], b["language"])]
    are_opposed = _SHORTER.search(a["instruction"]) and _LONGER.search(b["instruction"])
    return bool(are_opposed) or any(one and other and one != other for one, other in pairs)


def _holds(outer: str, inner: str) -> bool:
    return outer == inner or (inner != EVERYTHING and outer == str(section_number(inner)))


def overlap(a: Edit, b: Edit) -> bool:
    """Whether two edits concern some of the same text."""
    if a["old"] and b["old"]:
        return a["old"] in b["old"] or b["old"] in a["old"]
    if "add_section" in (a["action"], b["action"]):
        return False
    return any(
        EVERYTHING in (one, other) or _holds(one, other) or _holds(other, one)
        for one, other in product(a["targets"], b["targets"])
    )


def deferred_to(text: str, names: Collection[str], *, sender: str) -> str:
    """Whom "do what Bob said" means, by full or first name, or else ""."""
    request = bare(text).casefold()
    if request in ("mine", "do mine", "go with mine", "听我的", "按我说的做"):
        return sender
    meant = {found[1] for phrasing in _DEFERS if (found := phrasing.fullmatch(request))}
    named = {name for name in names if meant & {name.casefold(), *name.casefold().split()[:1]}}
    return named.pop() if len(named) == 1 else ""


def withdraws(text: str) -> bool:
    return bool(_WITHDRAWS.fullmatch(bare(text)))
