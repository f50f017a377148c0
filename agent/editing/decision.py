"""From the model's reading to what happens: each request is made, declined, dropped or held."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from agent.document.text import shortened
from agent.editing.proposals import as_edit, fault_of, is_blind
from agent.editing.reading import Doubt, Part, Reading, Request
from agent.state import Edit, Notice, Reply, State, notice

LONGEST_QUOTE = 300  # characters of a request, where it stands for the question about it


@dataclass
class Decision:
    edits: list[Edit] = field(default_factory=list)
    changes: list[Reply] = field(default_factory=list)  # those that the edits serve
    held: list[Reply] = field(default_factory=list)
    asked: str = ""
    notices: list[Notice] = field(default_factory=list)


def dropped(replies: Sequence[Reply]) -> list[Notice]:
    """Tell people which requests will not be made after all."""
    return [notice("dropped", asked=_credits(replies))] if replies else []


def not_done(reply: Reply, words: str, *, reason: str = "", cause: str = "") -> dict[str, str]:
    """An entry of a `not_done` notice: with the model's reason, or a cause that code found."""
    text = words or reply["text"]
    return {"name": reply["by"]["name"], "text": text, "reason": reason, "cause": cause}


def _credits(replies: Sequence[Reply]) -> list[dict[str, str]]:
    return [{"name": reply["by"]["name"], "text": reply["text"]} for reply in replies]


def decide(
    requests: Sequence[Request], reading: Reading, state: State, *, abridged: Collection[str] = ()
) -> Decision:
    numbered = dict(enumerate(requests, 1))
    decision, withdrawn = Decision(), numbered.keys() & set(reading.withdrawn)
    decision.notices += dropped([numbered[number].reply for number in sorted(withdrawn)])
    doubts = _standing(reading.doubts, {n: r for n, r in numbered.items() if n not in withdrawn})
    in_doubt = {part.request for doubt in doubts for part in doubt.about}
    stopped = withdrawn | {p.request for doubt in doubts for p in doubt.about if not p.words}

    undone, unanswered, overlooked = [], [], []
    for number in sorted(numbered.keys() - stopped):
        request = numbered[number]
        reply = request.reply | {"is_rule": request.reply["is_rule"] or number in reading.rules}
        edits, refusals = _outcome(number, requests, reading, state, abridged)
        undone += refusals
        if edits or number in reading.answers:
            decision.edits += [
                edit | {"change": len(decision.changes), "passages": list(request.passages)}
                for edit in edits
            ]
            decision.changes.append(reply)
        elif refusals or number in in_doubt:
            continue
        elif request.is_held:
            unanswered.append(reply)
        elif reply["is_rule"]:
            decision.notices.append(notice("unchanged", why="obeyed", words=""))
        else:
            overlooked.append(number)

    # A lone reply that settles a waiting request is its answer, whether or not the model says so.
    is_settled = len(unanswered) < len(state["held"]) and len(state["changes"]) == 1
    if not is_settled:
        doubts += [Doubt(about=[Part(request=number)]) for number in overlooked]
    if undone:
        decision.notices.append(notice("not_done", asked=undone))
    if not decision.edits:
        decision.changes = []
    _hold(unanswered, doubts, numbered, decision, asked=state["asked"])
    if not decision.edits and not decision.notices and requests:
        decision.notices.append(notice("unchanged", why="same", words=""))
    return decision


def _standing(doubts: Sequence[Doubt], requests: dict[int, Request]) -> list[Doubt]:
    """A conflict takes two people, and a typed edit is never unclear."""
    found = []
    for doubt in doubts:
        about = [part for part in doubt.about if part.request in requests]
        about = about or [Part(request=number) for number in list(requests)[-1:]]
        people = {requests[part.request].reply["by"]["id"] for part in about}
        kind = doubt.kind if len(people) > 1 else "unclear"
        about = [part for part in about if kind == "conflict" or not requests[part.request].typed]
        if about:
            found.append(Doubt(kind=kind, about=about, question=doubt.question))
    return found


def _hold(
    unanswered: Sequence[Reply],
    doubts: Sequence[Doubt],
    requests: dict[int, Request],
    decision: Decision,
    *,
    asked: str,
) -> None:
    """Only the part in doubt waits, so that the rest of its message is not made twice."""
    questions = [asked] if unanswered else []
    decision.held += unanswered
    for doubt in doubts:
        replies = [
            requests[part.request].reply | ({"text": part.words} if part.words else {})
            for part in doubt.about
        ]
        decision.held += replies
        openings = (shortened(reply["text"], LONGEST_QUOTE) for reply in replies)
        questions.append(doubt.question or " / ".join(openings))
        decision.notices.append(
            notice("conflict", asked=_credits(replies), question=doubt.question)
            if doubt.kind == "conflict"
            else notice("unclear", by=replies[-1]["by"], question=doubt.question)
        )
    if unanswered:
        decision.notices.append(notice("still_held", asked=_credits(unanswered)))
    decision.asked = "\n".join(questions)


def _outcome(
    number: int,
    requests: Sequence[Request],
    reading: Reading,
    state: State,
    abridged: Collection[str],
) -> tuple[list[Edit], list[dict[str, str]]]:
    """One request's edits, and the parts of it that will not be made."""
    reply, typed = requests[number - 1].reply, requests[number - 1].typed
    if typed:
        return [typed], []

    def is_own(claimed: int) -> bool:
        return number == (claimed if 0 < claimed <= len(requests) else len(requests))

    edits = []
    refusals = [
        not_done(reply, one.words, reason=one.reason)
        for one in reading.declined
        if is_own(one.request)
    ]
    for proposed in (one for one in reading.edits if is_own(one.request)):
        edit = as_edit(proposed, reply, state["draft"]["language"])
        if cause := fault_of(edit, state):
            refusals.append(not_done(reply, proposed.instruction, cause=cause))
        else:
            edits.append(edit | {"action": "rewrite"} if is_blind(edit, state, abridged) else edit)
    return edits, refusals
