"""A thread's turn: its oldest events go through the graph, once, whatever crashes on the way."""

import asyncio
import logging

from langgraph.types import Command

from agent.context import Halted
from agent.graph import RESUMABLE
from agent.state import Reply, blank, has_work_left, title
from bots.cards.status import whose_turn
from bots.commands.parsing import parse
from bots.events import Event, Receive
from bots.platform import Unavailable
from bots.style.learning import learn
from bots.threads.services import Services
from bots.threads.thread import Thread
from bots.turns.admission import admit
from bots.turns.deletions import drop_deleted
from bots.turns.interruptions import is_stop, watching_for_stop
from bots.turns.reminders import reminder_key
from bots.turns.running import run
from bots.turns.signed_off import Standing, list_finals, list_older_finals
from memory.inbox import Entry, ThreadRow
from memory.outages import storage_outage

log = logging.getLogger(__name__)


async def take_turn(
    first: Entry, services: Services, receive: Receive, wakeup: asyncio.Event
) -> None:
    """Handle the thread's oldest event, and any plain replies that are queued behind it."""
    inbox = services.storage.inbox
    event = await _completed(first, services)
    thread = Thread(services, event.place, receive, event.text)
    await thread.load()
    await list_older_finals(thread.place, services)
    payer = event.place.person_key(event.sender.id)

    if first.interrupt:
        interrupt, replies = first.interrupt, first.answer
    else:
        row = await inbox.thread(thread.place.id)
        assert row is not None
        if not thread.has_checkpoint:
            await thread.pause_with(blank())
        elif not thread.interrupt or row.summary.get("turn", "") != thread.state["turn"]:
            await _finish_abandoned_turn(thread, payer, wakeup)
        # After a failure each goes alone, so that only the one at fault is set aside.
        replies = await _next_replies(thread, row, wakeup, only_one=first.failures > 0)
        if not replies:
            return
        interrupt = thread.interrupt
        await inbox.bind([reply["key"] for reply in replies], interrupt, replies)

    # Keyed by id, a resume that is sent again goes on with its own run and answers nothing else.
    await run(thread, Command(resume={interrupt: replies}), replies[0]["key"], payer, wakeup)
    await _describe(thread)
    await learn(thread)
    _update_draft_ahead(thread, payer)  # after the lesson, which may change the draft's prompts
    await services.storage.prune(thread.place.id)
    await inbox.finish([reply["key"] for reply in replies])


async def _completed(entry: Entry, services: Services) -> Event:
    event = Event.model_validate_json(entry.body)
    if event.kind in ("reminder", "referral", "deletion"):
        return event
    return await services.platforms[event.place.platform].complete(event)


async def _finish_abandoned_turn(thread: Thread, payer: str, wakeup: asyncio.Event) -> None:
    """Give a turn that was set aside one more try. It must not hold up the thread for good."""
    try:
        await run(thread, None, f"{thread.state['turn']}:again", payer, wakeup)
    except Exception as error:
        if isinstance(error, Unavailable) or storage_outage(error):
            raise
        log.warning("An earlier turn still fails, and is left behind", exc_info=True)
        await thread.load()
        if not thread.interrupt:
            step = thread.next_step if thread.next_step in RESUMABLE else ""
            await thread.pause_with({"unfinished": step})
    await _describe(thread)


async def _next_replies(
    thread: Thread, row: ThreadRow, wakeup: asyncio.Event, *, only_one: bool
) -> list[Reply]:
    """Plain replies are taken together. A command has a turn to itself."""
    inbox = thread.services.storage.inbox
    replies: list[Reply] = []
    for entry in await inbox.unhandled(thread.place.id):
        waiting = Event.model_validate_json(entry.body)
        if replies and waiting.kind == "thumbs_up":
            continue  # most mean nothing, and must not part the replies around them
        if replies and _stands_alone(waiting):
            break
        event = await _completed(await inbox.take(entry.key), thread.services)
        if replies and _stands_alone(event):  # it was edited just now
            break
        thread.latest_text = thread.latest_text or event.text
        if event.kind == "deletion":
            await drop_deleted(event, thread)
        if reply := await _admit_unless_stopped(event, thread, row, wakeup):
            replies.append(reply)
        else:
            await inbox.finish([entry.key])
        if not replies or only_one or _stands_alone(event):
            break
    return replies


async def _admit_unless_stopped(
    event: Event, thread: Thread, row: ThreadRow, wakeup: asyncio.Event
) -> Reply | None:
    try:
        async with watching_for_stop(thread, wakeup):
            return await admit(event, thread, is_ours=row.is_ours)
    except Halted:
        await thread.answer(event, thread.words("unreadable.stopped"))
        # With nothing else to hold back, the `stop` is done, and there is nothing for `retry`.
        inbox = thread.services.storage.inbox
        first, *later = await inbox.unhandled(thread.place.id)
        if first.key == event.key and later and is_stop(Event.model_validate_json(later[0].body)):
            await inbox.finish([event.key, later[0].key])
        return None


def _stands_alone(event: Event) -> bool:
    return event.kind in ("edit", "reminder", "thumbs_up") or bool(event.read_as or parse(event))


def _update_draft_ahead(thread: Thread, payer: str) -> None:
    state, ahead = thread.state, thread.services.ahead
    if state["halt"] or state["stage"] != "plan":
        ahead.cancel(thread.place.id)
    elif any(notice["kind"] == "plan" for notice in state["notices"]):
        account = thread.account(payer)
        ahead.start(state, thread.context(account), account)


async def _describe(thread: Thread) -> None:
    state, place = thread.state, thread.place
    if state["stage"] == "final":
        await list_finals([Standing(place, state["gate"], title(state))], thread.services)
    summary = {
        "turn": state["turn"],
        "title": title(state),
        "stage": state["stage"],
        "gate": state["gate"],
        "is_paused": bool(state["halt"]) or has_work_left(state),
        "waiting_for": list((await whose_turn(thread)).values()),
    }
    await thread.services.storage.inbox.describe(
        place.id, place=place.model_dump_json(), summary=summary, reminder=reminder_key(thread)
    )
