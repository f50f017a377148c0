"""Commands that set, list, pause and remove routines."""

from agent import clock
from bots.cards.routines import next_text, routine_line
from bots.commands.declaration import NUMBER, ButtonSpec, Command, Declaration, Group
from bots.commands.privately import answer_privately
from bots.events import Event, Place
from bots.messages import Markdown, Words, bullets, joined, paragraphs
from bots.platform import Refused
from bots.routines.proposals import over_limit, propose, show
from bots.threads.thread import Thread
from memory.routines import Proposal, Routine, Routines

commands = Group("calendar")

_ROUTINE = r"(?: (?:this |the )?routine|例行任务)"
_WHICH = rf"(?: ?#?{NUMBER})?"


@commands.add(
    Declaration("set_routine", opening=r"(?:set routine|设置例行任务)[:：]\s*", inferable=True)
)
async def set_routine(command: Command, event: Event, thread: Thread) -> None:
    if command.text:
        await propose(command.text, event, thread)
    else:
        await thread.answer(event, thread.words("routine.incomplete"))


@commands.add(
    Declaration(
        "start_routine",
        f"(?:start|启用){_ROUTINE}",
        not_as_question=True,
        button=ButtonSpec(("routine",), "success"),
        is_in_help=False,
        inferable=True,
    )
)
async def start_routine(command: Command, event: Event, thread: Thread) -> None:
    if not (proposal := await _open_proposal(event, thread)):
        return
    routines, routine = Routines(thread.records.store), proposal["routine"]
    if not routine or not routine["schedule"]["zone"]:
        await show(proposal, event, thread)
        return
    words, stored = Words(routine["language"]), await routines.confirmed.get(routine["id"])
    if any(one["exposures"] for one in routine["sources"]) and not event.gate:
        await thread.answer(event, words("routine.needs_click"))
        return
    if not event.gate and event.sent_at <= proposal["said_at"]:
        await thread.answer(event, words("routine.not_seen"))
        return
    if not stored and (refusal := await over_limit(proposal["owner"], words, thread)):
        await thread.answer(event, refusal)
        return
    # One that waited for this confirmation keeps its `active_from`, so its run is made up.
    routine["confirmed_at"] = clock.now().timestamp()
    routine["active_from"] = routine["active_from"] or routine["confirmed_at"]
    routine = await routines.add(routine | {"number": stored["number"] if stored else 0})
    started = words("routine.started", number=routine["number"], title=routine["title"])
    how = words("routine.how_to_stop", number=routine["number"])
    await thread.answer(event, joined(" ", [started, next_text(routine, words), how]))
    await routines.proposals.delete(thread.place.id)
    await thread.retire_buttons()


@commands.add(
    Declaration(
        "discard_routine",
        f"(?:discard|放弃){_ROUTINE}",
        not_as_question=True,
        button=ButtonSpec(("routine",)),
        is_in_help=False,
        inferable=True,
    )
)
async def discard_routine(command: Command, event: Event, thread: Thread) -> None:
    if not (proposal := await _open_proposal(event, thread)):
        return
    routines, routine = Routines(thread.records.store), proposal["routine"]
    words = Words(routine["language"]) if routine else thread.words
    number = routine["number"] if routine else 0
    await thread.answer(
        event, words("routine.unchanged" if number else "routine.not_set", number=number)
    )
    await routines.proposals.delete(thread.place.id)
    await thread.retire_buttons()


async def _open_proposal(event: Event, thread: Thread) -> Proposal | None:
    """The one that this person may answer. If there is none, they are told why."""
    proposal = await Routines(thread.records.store).proposals.get(thread.place.id)
    if not proposal or event.gate not in ("", proposal["gate"]):
        await thread.answer(event, thread.words("routine.nothing_proposed"))
    elif proposal["routine"] and proposal["routine"]["owner"]["id"] != event.sender.id:
        name = proposal["routine"]["owner"]["name"]
        await thread.answer(event, thread.words("routine.not_yours", name=name))
    else:
        return proposal
    return None


@commands.add(Declaration("routines", "routines|例行任务(?:列表)?", inferable=True))
async def list_routines(command: Command, event: Event, thread: Thread) -> None:
    """In private, because others in this channel may not see all that the asker does."""
    words = thread.words
    entries = [
        routine_line(routine, await _link(routine, thread), words)
        for routine in await _visible(event, thread)
    ]
    text = paragraphs(bullets(entries), words("routine.how_to_manage"))
    await answer_privately(event, thread, text if entries else words("routine.none"))


@commands.add(
    Declaration(
        "pause_routine",
        rf"(?P<text>pause|resume|暂停|恢复){_ROUTINE}{_WHICH}",
        not_as_question=True,
        inferable=True,
    )
)
async def pause_routine(command: Command, event: Event, thread: Thread) -> None:
    if not (routine := await _to_manage(command, event, thread)):
        return
    words, now, number = thread.words, clock.now().timestamp(), routine["number"]
    if command.text.casefold() in ("pause", "暂停"):
        routine["paused_at"] = routine["paused_at"] or now
        answer = words("routine.paused", number=number)
    else:
        if routine["paused_at"]:
            routine["paused_at"], routine["active_from"] = 0, now
        answer = words("routine.resumed", number=number)
        answer = joined(" ", [answer, next_text(routine, words)])
    await Routines(thread.records.store).confirmed.put(routine["id"], routine)
    await thread.answer(event, answer)


@commands.add(
    Declaration(
        "remove_routine", rf"(?:remove|delete|删除){_ROUTINE}{_WHICH}", not_as_question=True
    )
)
async def remove_routine(command: Command, event: Event, thread: Thread) -> None:
    if routine := await _to_manage(command, event, thread):
        answer = thread.words("routine.removed", number=routine["number"])
        await thread.promise(event, answer)
        await Routines(thread.records.store).remove(routine["id"])
        await thread.answer(event, answer)
        await thread.retire_buttons()


async def _to_manage(command: Command, event: Event, thread: Thread) -> Routine | None:
    """The one with that number, or else this thread's. If there is none, they are told why."""
    routines, words = Routines(thread.records.store), thread.words
    is_admin = thread.services.access.is_admin(event.sender, event.place)
    if is_admin:
        found = await routines.in_workspace_of(event.place.person_key(event.sender.id))
    else:
        found = await _visible(event, thread)
    if command.numbers:
        found = [one for one in found if one["number"] == command.number]
    else:
        here = await routines.in_thread(thread.place.id)
        found = [one for one in found if here and one["id"] == here["id"]]
    if len(found) != 1:
        key = "routine.no_such" if command.numbers else "routine.which"
        await thread.answer(event, words(key, number=command.number))
    elif not is_admin and found[0]["owner"]["id"] != event.sender.id:
        await thread.answer(event, words("routine.owner_or_admin"))
    else:
        return found[0]
    return None


async def _visible(event: Event, thread: Thread) -> list[Routine]:
    """Their own, and those that run where they can read."""
    person = event.place.person_key(event.sender.id)
    return [
        one
        for one in await Routines(thread.records.store).in_workspace_of(person)
        if one["owner"]["key"] == person
        or await thread.platform.can_see(Place.model_validate_json(one["place"]), event.sender.id)
    ]


async def _link(routine: Routine, thread: Thread) -> Markdown:
    try:
        return Markdown(await thread.platform.link(Place.model_validate_json(routine["place"])))
    except Refused:  # the thread or its channel is gone
        return Markdown()
