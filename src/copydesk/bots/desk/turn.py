"""A thread's turn: its oldest events go through the graph, once, whatever crashes on the way."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from langgraph.types import Command

from copydesk.agent.state import Reply, blank, has_work_left, title
from copydesk.bots.desk.cards.status import whose_turn
from copydesk.bots.desk.commands.parsing import parse
from copydesk.bots.desk.events import Event
from copydesk.bots.desk.learning import learn
from copydesk.bots.desk.platform import Refused
from copydesk.bots.desk.reception import admit
from copydesk.bots.desk.running import deliver, run
from copydesk.bots.desk.services import Services
from copydesk.bots.desk.thread import Thread
from copydesk.memory.inbox import Entry, ThreadRow

log = logging.getLogger(__name__)


async def take_turn(
    first: Entry,
    services: Services,
    receive: Callable[[Event], Awaitable[None]],
    bell: asyncio.Event,
) -> None:
    """Handle the thread's oldest event, and any plain replies that are queued behind it."""
    inbox = services.storage.inbox
    event = await _completed(first, services)
    thread = Thread(services, event.place, receive, event.text)
    await thread.load()
    payer = event.place.person_key(event.sender.id)

    if first.interrupt:
        interrupt, replies = first.interrupt, first.answer
    else:
        row = await inbox.thread(thread.place.id)
        assert row is not None
        await _make_ready(thread, row, payer, bell)
        interrupt, replies = thread.interrupt, await _next_replies(thread, row)
        if not replies:
            return
        await inbox.bind([reply["key"] for reply in replies], interrupt, replies)

    order = replies[0]["order"]
    if order == "approve":
        services.ahead.hurry(thread.place.id)
    # Keyed by id, a resume that is sent again goes on with its own run and answers nothing else.
    await run(thread, Command(resume={interrupt: replies}), payer, bell)
    _mind_draft_ahead(thread, payer)
    await _describe(thread)
    await learn(replies, thread)
    await inbox.finish([reply["key"] for reply in replies])
    await services.storage.prune(thread.place.id)


async def _completed(entry: Entry, services: Services) -> Event:
    event = Event.model_validate_json(entry.body)
    if event.kind in ("reminder", "referral"):
        return event
    return await services.platforms[event.place.platform].complete(event)


async def _make_ready(thread: Thread, row: ThreadRow, payer: str, bell: asyncio.Event) -> None:
    """Bring the graph to its pause, and say what a turn that was given up on left unsaid."""
    if not thread.has_checkpoint:
        context = thread.context(thread.account(payer))
        await thread.services.graph.ainvoke(
            blank(), thread.config, context=context, durability="sync"
        )
        await thread.load()
        return
    try:
        if not thread.interrupt:
            await run(thread, None, payer, bell)
        elif row.summary.get("turn", "") != thread.state["turn"]:
            await deliver(thread)
        else:
            return
    except Refused as refusal:
        log.warning("An earlier answer still cannot be delivered: %s", refusal)
        if not thread.interrupt:
            raise
    await _describe(thread)


async def _next_replies(thread: Thread, row: ThreadRow) -> list[Reply]:
    """Plain replies are taken together. A command has a turn to itself."""
    inbox = thread.services.storage.inbox
    replies: list[Reply] = []
    for entry in await inbox.unhandled(thread.place.id):
        if replies and _stands_alone(Event.model_validate_json(entry.body)):
            break
        event = await _completed(await inbox.take(entry.key), thread.services)
        if replies and _stands_alone(event):  # it was edited just now
            break
        thread.latest_text = thread.latest_text or event.text
        if reply := await admit(event, thread, is_ours=row.is_ours):
            replies.append(reply)
        else:
            await inbox.finish([entry.key])
        if not replies or _stands_alone(event):
            break
    return replies


def _stands_alone(event: Event) -> bool:
    return event.kind in ("edit", "reminder") or parse(event) is not None


def _mind_draft_ahead(thread: Thread, payer: str) -> None:
    state, ahead = thread.state, thread.services.ahead
    if state["halt"] or state["stage"] != "plan":
        ahead.cancel(thread.place.id)
    elif any(notice["kind"] == "plan" for notice in state["notices"]):
        account = thread.account(payer)
        ahead.start(state, thread.context(account), account)


async def _describe(thread: Thread) -> None:
    state = thread.state
    summary: dict[str, Any] = {
        "turn": state["turn"],
        "title": title(state),
        "stage": state["stage"],
        "gate": state["gate"],
        "is_paused": bool(state["halt"]) or has_work_left(state),
        "waiting_for": list((await whose_turn(thread)).values()),
    }
    place = thread.place
    await thread.services.storage.inbox.describe(
        place.id, place=place.model_dump_json(), summary=summary
    )
