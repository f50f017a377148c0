"""From the parts of a turn's replies to what is done now, and what in a turn of its own."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from agent.conversation.routing import Part, Routing
from agent.gates import Gate
from agent.state import Notice, ReadAs, Reply, State, notice


@dataclass
class Agenda:
    changes: list[Reply] = field(default_factory=list)  # whole messages, so that nothing is lost
    questions: list[Reply] = field(default_factory=list)
    approvals: list[Reply] = field(default_factory=list)
    corrections: list[Reply] = field(default_factory=list)  # to a final, and not asked of the bot
    reshapers: set[str] = field(default_factory=set)  # ids of those whose change is more than facts
    notices: list[Notice] = field(default_factory=list)
    has_command: bool = False


def is_overheard(reply: Reply, state: State) -> bool:
    """Whether it was said after the sign-off, and not to the bot."""
    is_after_final = Gate.parse(reply["seen"]) == Gate(state["article"], "final", state["version"])
    return is_after_final and not (reply["to_bot"] or reply["is_rule"] or state["asked"])


def agenda_of(routed: Iterable[tuple[Reply, Routing]], state: State) -> Agenda:
    agenda = Agenda()
    for reply, routing in routed:
        if routing.states_rule:
            agenda.notices.append(notice("states_rule", reply=reply))
        _add(reply, routing, state, agenda)
    return agenda


def _add(reply: Reply, routing: Routing, state: State, agenda: Agenda) -> None:
    """Commands are carried out after this turn. What must follow one, or a change, waits too."""
    overheard, has_change = is_overheard(reply, state), False
    routing = routing.model_copy(update={"parts": _with_questions_joined(routing.parts)})
    for part in routing.parts:
        waits = bool(state["version"]) and (agenda.has_command or has_change)
        own = reply | {"text": _words_for(part, reply, routing)}
        match part.kind:
            case "command":
                agenda.has_command = True
                files = not routing.has("change")
                agenda.notices.append(notice("command", reply=own, typed=part.command, files=files))
            case "approval":
                agenda.approvals.append(reply)
            case "change" if not has_change:
                has_change = True
                _add_change(reply, routing, state, agenda)
            case "question" | "new_piece" if waits or overheard:
                agenda.notices.append(
                    later(own, part.kind, files=overheard or part.kind == "new_piece")
                )
            case "question":
                agenda.questions.append(own)
            case "new_piece":
                agenda.notices.append(notice("branch", reply=own, is_unrelated=part.is_unrelated))


def _with_questions_joined(parts: Iterable[Part]) -> list[Part]:
    """Questions in a row get one answer."""
    joined: list[Part] = []
    for part in parts:
        if joined and joined[-1].kind == part.kind == "question":
            joined[-1] = Part(kind="question", words=f"{joined[-1].words}\n{part.words}".strip())
        else:
            joined.append(part)
    return joined


def _add_change(reply: Reply, routing: Routing, state: State, agenda: Agenda) -> None:
    if not state["version"]:
        agenda.changes.append(_spelled_out(reply, routing))
        if any(part.kind == "change" and not part.is_fact for part in routing.parts):
            agenda.reshapers.add(reply["by"]["id"])
    elif is_overheard(reply, state):
        agenda.corrections.append(reply)
    elif agenda.has_command:
        agenda.notices.append(later(reply, "change"))
    else:
        agenda.changes.append(reply)


def later(reply: Reply, read_as: ReadAs, *, files: bool = False) -> Notice:
    """Have a part come back as a message of its own. With `files`, these are yet to be read."""
    return notice("later", reply=reply, read_as=read_as, files=files)


def _words_for(part: Part, reply: Reply, routing: Routing) -> str:
    is_alone = sum(one.kind != "side_talk" for one in routing.parts) == 1
    return reply["text"] if is_alone else part.words or reply["text"]


def _spelled_out(reply: Reply, routing: Routing) -> Reply:
    """The planner and the writer see no conversation, so "the second one" comes with its text."""
    meant = [f"({part.refers_to})" for part in routing.parts if part.refers_to]
    return reply | {"text": " ".join([reply["text"], *meant])}
