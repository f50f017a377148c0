"""Decide which requests to make now. Those that are unclear or in conflict wait for an answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, product

from agent.context import Context
from agent.document import conflicts
from agent.document.edits import EVERYTHING, new_edit
from agent.document.requests import NoSuchSection
from agent.editing.scoping import Request, Scope, consult, read
from agent.state import Notice, Reply, State, Update, notice

_NO_DOUBT = Scope(edits=[], doubt="none", question="")


@dataclass
class _Queue:
    held: list[Request] = field(default_factory=list)  # the open question is about these
    due: list[Request] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    def remove(self, requests: Sequence[Request]) -> None:
        self.held = [one for one in self.held if one not in requests]
        self.due = [one for one in self.due if one not in requests]

    def drop(self, requests: Sequence[Request]) -> None:
        self.remove(requests)
        self.notices += dropped([one.reply for one in requests])


def dropped(replies: Sequence[Reply]) -> list[Notice]:
    """Tell people which requests will not be made after all."""
    return [notice("dropped", asked=_credits(replies))] if replies else []


def _credits(replies: Sequence[Reply]) -> list[dict[str, str]]:
    return [{"name": reply["by"]["name"], "text": reply["text"]} for reply in replies]


async def scope(state: State, context: Context) -> Update:
    queue = await _queued(state, context)
    opinion = await _second_opinion(queue, state, context)
    asked = state["asked"] if queue.held else ""
    doubtful, doubt = _in_doubt(queue.due, opinion, is_answer=bool(state["asked"]))
    if doubt:
        queue.remove(doubtful)
        queue.held += doubtful
        queue.notices.append(doubt)
        asked = doubt["values"]["question"] or " / ".join(one.reply["text"] for one in doubtful)
    elif asked:
        queue.notices.append(notice("still_held", asked=_credits([r.reply for r in queue.held])))
    edits = [
        edit | {"change": position}
        for position, request in enumerate(queue.due)
        for edit in (
            *request.edits,
            *(new_edit("enforce", EVERYTHING, instruction=rule) for rule in request.rules),
        )
    ]
    return {
        "next": "edit" if queue.due else "listen",
        "edits": edits,
        "changes": [request.reply for request in queue.due],
        "held": [request.reply for request in queue.held],
        "asked": asked,
        "notices": queue.notices,
    }


async def _queued(state: State, context: Context) -> _Queue:
    """Read the requests in order, and act on the answers to the open question that code knows."""
    queue = _Queue()
    for reply in (*state["held"], *state["changes"]):
        is_new, names = reply in state["changes"], {one.reply["by"]["name"] for one in queue.held}
        chosen = conflicts.deferred_to(reply["text"], names, sender=reply["by"]["name"])
        if is_new and chosen in names and len(names) > 1:
            queue.drop([one for one in queue.held if one.reply["by"]["name"] != chosen])
            queue.due += [*queue.held, Request(reply, state["draft"]["sections"])]
            queue.held = []
            continue
        own = [one for one in queue.due if one.author == reply["by"]["id"]]
        if conflicts.withdraws(reply["text"]) and (own or queue.held):
            queue.drop(own or queue.held)
            continue
        try:
            request = await read(reply, state, context)
        except NoSuchSection as missing:
            queue.notices.append(notice("no_such_section", number=missing.number))
            continue
        if is_new and any(_restates(request, one) for one in queue.held):
            queue.drop([one for one in queue.held if one.reply["text"] != reply["text"]])
            queue.held = []
        (queue.due if is_new else queue.held).append(request)
    return queue


def _restates(request: Request, held: Request) -> bool:
    """Saying anew what is to become of the very same text settles a conflict about it."""
    return any(
        (a["targets"], a["old"]) == (b["targets"], b["old"])
        and (a["old"] or a["targets"] != [EVERYTHING] or conflicts.clash(a, b))
        for a, b in product(request.edits, held.edits)
    )


async def _second_opinion(queue: _Queue, state: State, context: Context) -> Scope:
    """Have a model read what code could not, and look for conflicts that code cannot see."""
    is_all_plain = all(request.is_plain for request in queue.due)
    held_for = {request.author for request in queue.held}
    # Whoever was asked "which part?" may answer with a plain request. Others are only passing by.
    may_answer = not is_all_plain or any(held_for == {request.author} for request in queue.due)
    answered = queue.held if may_answer else []
    if is_all_plain and not answered and not _contested(queue.due):
        return _NO_DOUBT
    requests = [*answered, *queue.due]
    edits, opinion = await consult(
        requests, state, context, asked=state["asked"] if answered else ""
    )
    for position, request in enumerate(requests):
        proposed = [edit for edit in edits if edit["change"] == position]
        is_overruled = request in answered and not proposed and opinion.doubt == "none"
        if not request.is_plain or is_overruled:
            request.edits = proposed
    queue.remove(answered)
    queue.due = requests
    return opinion


def _contested(requests: Sequence[Request]) -> list[Request]:
    """The requests that concern the same text as somebody else's."""
    pairs = [
        (a, b)
        for a, b in combinations(requests, 2)
        if a.author != b.author
        and any(conflicts.overlap(*both) for both in product(a.edits, b.edits))
    ]
    return [request for request in requests if any(request in pair for pair in pairs)]


def _in_doubt(
    requests: Sequence[Request], opinion: Scope, *, is_answer: bool
) -> tuple[list[Request], Notice | None]:
    """The requests that have to wait, and the question about them."""
    unread = [one for one in requests if not one.is_plain]
    unplaced = [one for one in unread if not one.edits]
    rivals = _clashes(requests)
    if not rivals and opinion.doubt == "conflict" and len({one.author for one in requests}) > 1:
        suspects = [one for one in requests if one in unplaced or one in _contested(requests)]
        rivals = suspects if len({one.author for one in suspects}) > 1 else list(requests)
    if rivals:
        question = opinion.question if opinion.doubt == "conflict" else ""
        asked = _credits([one.reply for one in rivals])
        return rivals, notice("conflict", asked=asked, question=question)
    if opinion.doubt == "unclear" and (unclear := unplaced or unread):
        return unclear, notice("unclear", by=unclear[-1].reply["by"], question=opinion.question)
    # An answer needs no edits of its own. Any other request would be credited, and never made.
    served = {one.author for one in requests if one.edits}
    overlooked = [one for one in unplaced if one.author not in served and not one.rules]
    if served and overlooked and not is_answer:
        return overlooked, notice("unclear", by=overlooked[-1].reply["by"], question="")
    return [], None


def _clashes(requests: Sequence[Request]) -> list[Request]:
    """Those that cannot be made together. Of one person's two, the later simply counts."""
    rivals: set[Request] = set()
    for earlier, later in combinations(requests, 2):
        lost = [a for a in earlier.edits if any(conflicts.clash(a, b) for b in later.edits)]
        if lost and earlier.author == later.author:
            earlier.edits = [edit for edit in earlier.edits if edit not in lost]
        elif lost:
            rivals |= {earlier, later}
    return [request for request in requests if request in rivals]
