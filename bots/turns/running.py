"""Driving the graph to its next pause, and delivering what it has to say on the way."""

import asyncio
import logging
from contextlib import aclosing
from dataclasses import replace
from typing import Any, cast

from langgraph.types import Command

from agent.context import Context, Progress
from agent.upgrade import upgraded
from bots.cards.deadlines import deadline_card
from bots.cards.notices import card_for, halt_card
from bots.delivery.card import NOTHING
from bots.platform import Unavailable
from bots.routines.runs import is_first_draft_of_run
from bots.threads.thread import Thread
from bots.turns.branching import branch
from bots.turns.interruptions import watching_inbox
from bots.turns.progress import clear_progress, describe, showing_progress
from bots.turns.referrals import refer, refer_command, refer_with_chat

log = logging.getLogger(__name__)

_OUTDATES_THE_PLAN = ("research", "plan")
_WAITS_FOR_THE_DRAFT = ("draft", "draft_body")


async def run(
    thread: Thread, start: Command[Any] | None, key: str, payer: str, wakeup: asyncio.Event
) -> None:
    """Resume, or with None go on from the last checkpoint. A replay has the same `key`."""
    # Or on a full disk each try would pay a model for a reply that cannot be kept, or counted.
    await thread.records.prove_writable()
    context = thread.context(thread.account(payer))
    if await is_first_draft_of_run(thread):
        context = replace(context, options=replace(context.options, unattended=True))
    try:
        async with showing_progress(thread, f"{key}:progress", context.cancellation):
            async with watching_inbox(thread, context.cancellation, wakeup):
                await _stream(thread, start, context)
            thread.doing = NOTHING
            await thread.load()
            await deliver(thread)
    finally:
        thread.doing = NOTHING
    await clear_progress(thread)


async def _stream(thread: Thread, start: Command[Any] | None, context: Context) -> None:
    stream = thread.services.graph.astream(
        start, thread.config, context=context, stream_mode=["values", "custom"], durability="sync"
    )
    delivered, notes = ("", 0, ""), thread.state["brief"]["notes"]
    async with aclosing(cast(Any, stream)) as chunks:
        async for mode, chunk in chunks:
            if mode == "values":
                thread.state = upgraded(thread.state | chunk)
                continue
            progress: Progress = chunk
            # What is said after the final is mostly not for the bot, which reads it unseen.
            if (progress.step, thread.state["stage"]) != ("understand", "final"):
                thread.doing = describe(progress, thread.words)
            if progress.step in _OUTDATES_THE_PLAN or thread.state["brief"]["notes"] != notes:
                thread.services.ahead.cancel(thread.place.id)
            elif progress.step in _WAITS_FOR_THE_DRAFT:
                thread.services.ahead.prioritise(thread.place.id)
            # A step reports only once the state before it is stored, so that state is safe to show.
            news = (thread.state["turn"], len(thread.state["notices"]), thread.state["gate"])
            if news != delivered and not thread.state["halt"]:
                delivered = news
                try:
                    await deliver(thread)
                except Unavailable as error:  # to give up here would waste the step in hand
                    log.warning("What there is to say waits until the work ends: %s", error)


async def deliver(thread: Thread) -> None:
    """Say what the state has to say. Whatever was said already, the ledger holds back."""
    state, to_confirm = thread.state, []
    for position, notice in enumerate(state["notices"]):
        key = f"{state['turn']}:{position}"
        match notice["kind"]:
            case "branch":
                await branch(thread, key, **notice["values"])
            case "command":
                to_confirm.append(await refer_command(thread, key, **notice["values"]))
            case "later":
                await refer(thread, key, **notice["values"])
            case "with_chat":
                await refer_with_chat(thread, key, **notice["values"])
            case "deadline":
                await thread.post(key, await deadline_card(thread, **notice["values"]))
            case "states_rule":
                pass  # it is learned after the turn
            case _:
                await thread.post(key, await card_for(notice, thread))
    # The `stop` itself gets the answer, in its own turn.
    if state["halt"] and state["halt"]["cause"] != "stopped":
        await thread.post(f"{state['turn']}:halt", halt_card(state["halt"], thread.words))
    await thread.retire_buttons(*to_confirm)
