"""Obey a command, or read the replies and begin the work that they call for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from langgraph.types import Command

from agent.context import Context, side_by_side
from agent.conversation import orders
from agent.conversation.agenda import Agenda, agenda_of, is_overheard
from agent.conversation.routing import Routing, route
from agent.conversation.talk import exchanges, folded
from agent.editing.copies import take_copies
from agent.editing.images import attached
from agent.history.asking import again_with_chat, needs_chat
from agent.past.lookup import with_reading_of
from agent.past.using import for_reply
from agent.research.material import is_only_links, take_in
from agent.routines.commands import proposal_in, routine_in, start_routine
from agent.state import Notice, Reply, State, Update, notice
from agent.style.guides import open_proposals
from agent.versions import next_version

Next = Command[
    Literal[
        "listen", "answer", "resume", "start_over", "intake", "plan", "research", "prepare",
        "scope", "restore", "publish", "finalize",
    ]
]  # fmt: skip


async def understand(state: State, context: Context) -> Next:
    """Obey a command, or route the reply."""
    # Earlier replies are still here when a failure or `stop` came before they were understood.
    *earlier, newest = state["replies"]
    if newest["order"] == "approve" and state["stage"] == "idle" and await proposal_in(context):
        return _with(orders.say(start_routine(newest)), {"replies": earlier})
    if newest["order"] and not (newest["order"] == "retry" and earlier):
        talk = [*state["talk"], *exchanges([newest] if state["gate"] else [])]
        obeyed = _with(orders.obey(newest, state), {"replies": earlier, "talk": talk})
        is_final_word = newest["order"] in ("stop", "new")
        return obeyed if is_final_word else _after_answering(state["questions"], obeyed)

    replies = [reply for reply in state["replies"] if not reply["order"]]
    spoken = [reply for reply in replies if not reply["is_aside"]]
    talk = [*state["talk"], *exchanges(replies)]
    if not spoken:
        return Command(goto="listen", update={"replies": [], "talk": talk})
    if state["stage"] in ("idle", "asking"):
        return await _before_any_article(spoken, state, context)
    work = await _work(spoken, state, context)
    # A message that is brought again joins the talk then.
    notices = (work.update or {}).get("notices", [])
    again = {one["values"]["reply"]["key"] for one in notices if one["kind"] == "with_chat"}
    talk = [one for one in talk if one.get("key") not in again]
    return _with(work, {"replies": []} | await folded(talk, state, context))


async def _before_any_article(replies: list[Reply], state: State, context: Context) -> Next:
    """All is a request, but for an answer about proposed rules, or talk of a routine."""
    is_about_routine = not replies[0].get("read_as") and bool(
        await proposal_in(context) or await routine_in(context)
    )
    if is_about_routine or await open_proposals(context.thread):
        needs_no_article = ("command", "side_talk") if is_about_routine else ("command",)
        routed = await _routed(replies, state, context)
        if all(part.kind in needs_no_article for _, routing in routed for part in routing.parts):
            notices = agenda_of(routed, state).notices
            return Command(goto="listen", update={"replies": [], "notices": notices})
    return Command(goto="intake", update={"replies": replies, "unfinished": ""})


async def _routed(
    replies: Sequence[Reply], state: State, context: Context
) -> list[tuple[Reply, Routing]]:
    """Each is read in the light of those before it."""
    routings = await side_by_side(
        route(reply, state | {"talk": [*state["talk"], *exchanges(replies[:position])]}, context)
        for position, reply in enumerate(replies)
    )
    return [(_as_read(reply, one), one) for reply, one in zip(replies, routings, strict=True)]


def _as_read(reply: Reply, routing: Routing) -> Reply:
    guides = routing.guides_among(reply["uploads"])
    return with_reading_of(reply | {"guides": guides} if guides else reply, routing)


async def _work(replies: Sequence[Reply], state: State, context: Context) -> Command[Any]:
    overheard = [reply for reply in replies if is_overheard(reply, state)]
    copies = await take_copies([one for one in replies if one not in overheard], state, context)
    routed = await _routed([*overheard, *copies.rest], state, context)
    lacking = [reply for reply, routing in routed if needs_chat(routing)]
    routed = [(reply, routing) for reply, routing in routed if not needs_chat(routing)]
    agenda = agenda_of(routed, state)
    agenda.notices += again_with_chat(lacking)
    agenda.changes[:0] = copies.comments
    has_new_sources, about_sources = await _take_sources(routed, state, context)
    about_images = await _images_left(routed, state, context)
    recalled: Update = {}
    for reply in (one for one in agenda.changes if one.get("recalls")):
        brief, missing = await for_reply(reply, state, context)
        about_sources += missing
        if brief != state["brief"]:
            state, recalled, has_new_sources = state | {"brief": brief}, {"brief": brief}, True

    if copies.senders:
        version = next_version(state, copies.draft, "upload", copies.senders)
        step = _with(_change(agenda, state, "publish"), {"proof": version})
    elif state["version"]:
        step = _change(agenda, state, "scope") if agenda.changes else _at_rest(agenda, state)
    else:
        step = _at_the_plan(agenda, state, has_new_sources=has_new_sources)
    notices = [*copies.notices, *about_sources, *about_images, *agenda.notices]
    step = _with(step, recalled | {"notices": notices})
    return _after_answering([*state["questions"], *agenda.questions], step)


async def _take_sources(
    routed: Sequence[tuple[Reply, Routing]], state: State, context: Context
) -> tuple[bool, list[Notice]]:
    """Keep the files and links that are for the piece. Say whether there were any."""
    has_any, notices = False, list[Notice]()
    for reply, routing in routed:
        is_for_the_piece = routing.has("change") or routing.has("approval")
        files = [key for key in reply["uploads"] if key not in reply.get("guides", [])]
        is_material = files or is_only_links(reply["text"])
        may_be_guide = routing.states_rule and not routing.guides
        is_handed_over = is_material and routing.has("side_talk") and not may_be_guide
        if (is_for_the_piece or is_handed_over) and not is_overheard(reply, state):
            added, problems = await take_in(reply | {"uploads": files}, state, context)
            has_any, notices = has_any or added > 0, notices + problems
            if added and (state["version"] or not is_for_the_piece):
                notices.append(notice("sources_added", count=added))
    return has_any, notices


async def _images_left(
    routed: Sequence[tuple[Reply, Routing]], state: State, context: Context
) -> list[Notice]:
    """Images that came with words which ask nothing for them. Their sender is told."""
    keys = {
        reply["key"]
        for reply, routing in routed
        if reply["text"] and not (routing.has("change") or routing.has("new_piece"))
    }
    images = await attached(state, context.thread) if keys and state["version"] else {}
    names = [one["file_name"] for one in images.values() if one["event"] in keys]
    return [notice("images_kept", names=names)] if names else []


def _change(agenda: Agenda, state: State, step: Literal["scope", "publish"]) -> Command[Any]:
    """Changes that were halted are made with the new ones. So are corrections sent with them."""
    changes = [*state["changes"], *agenda.corrections, *agenda.changes]
    return Command(goto=step, update={"changes": changes, "offered": [], "unfinished": ""})


def _at_rest(agenda: Agenda, state: State) -> Command[Any]:
    """No change is to be made. A draft is signed off, and a final reopened, only when asked."""
    if agenda.corrections:
        offered = [*state["offered"], *agenda.corrections]
        return Command(goto="listen", update={"offered": offered, "notices": [notice("offer")]})
    if agenda.approvals and state["offered"]:
        return orders.reopen(state)
    will_change = any(one["values"].get("read_as") == "change" for one in agenda.notices)
    if agenda.approvals and state["stage"] == "draft" and not will_change:
        return orders.say(notice("confirm", by=agenda.approvals[-1]["by"]))
    return Command(goto="listen")


def _at_the_plan(agenda: Agenda, state: State, *, has_new_sources: bool) -> Command[Any]:
    """A yes covers facts from anybody, and its sender's own changes. Others' need a new plan."""
    if not agenda.changes and not has_new_sources:
        approval = next(reversed(agenda.approvals), None)
        return orders.approve(approval, state) if approval else Command(goto="listen")
    is_approved = any(
        orders.has_seen(reply, state) and agenda.reshapers <= {reply["by"]["id"]}
        for reply in agenda.approvals
    )
    if has_new_sources or state["unfinished"] == "research":
        step = "research"
    else:
        step = "prepare" if is_approved and not agenda.reshapers else "plan"
    notes = [reply["text"] for reply in agenda.changes if not reply["is_in_style"]]
    brief = state["brief"] | {"notes": [*state["brief"]["notes"], *notes]}
    update = {"brief": brief, "is_plan_approved": is_approved, "gate": "", "unfinished": ""}
    return Command(goto=step, update=update)


def _after_answering(questions: list[Reply], step: Command[Any]) -> Command[Any]:
    """Answers come first, since they are quick. `resume` then goes on to the step."""
    if not questions:
        return step
    waiting = {} if step.goto == "resume" else {"next": step.goto}
    return replace(_with(step, {"questions": questions} | waiting), goto="answer")


def _with(step: Command[Any], update: Update) -> Command[Any]:
    own: Update = step.update or {}
    notices = [*update.get("notices", []), *own.get("notices", [])]
    return replace(step, update=update | own | {"notices": notices})
