"""From a person's message to the excerpts that the graph gets with it."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import get_args

from agent import clock
from agent.context import Halted
from agent.history.choosing import HERE, USUAL_DAYS, Source, choose
from agent.history.passages import chat_ids
from agent.llm.types import ModelError
from agent.sources.chat_links import chat_link
from agent.sources.fetching import links_in
from agent.state import Halt, Reply, State
from bots.cards.history import reading_text
from bots.cards.notices import halt_text
from bots.conversations import Wanted
from bots.delivery.card import Card
from bots.events import Event
from bots.history.held import Request, hold
from bots.history.reading import MAX_SOURCES, keep, read
from bots.messages import lines
from bots.platform import PlatformError
from bots.threads.thread import Thread
from memory.excerpts import is_excerpt
from memory.routines import Exposure


def named_in(event: Event) -> list[str]:
    """Its channel mentions and its links into a chat, as they stand in its text."""
    return [*event.channels, *filter(chat_link, links_in(event.text))]


def may_need_chat(event: Event, state: State) -> bool:
    """Whether it is left to the graph to notice that a message wants a channel read."""
    is_settled = event.excerpts is not None or _wants_chat(event) or _may_correct_the_reading(state)
    return bool(event.text) and not is_settled and event.place.platform != "terminal"


def _wants_chat(event: Event) -> bool:
    return event.needs_chat or bool(named_in(event))


async def excerpts_for(reply: Reply, event: Event, thread: Thread) -> tuple[str, ...] | None:
    """The keys of the chat that a message wants read. None if it ends here, which has been said."""
    if event.excerpts is not None:
        return event.excerpts
    if not (_wants_chat(event) or _may_correct_the_reading(thread.state)):
        return ()
    try:
        request = await _request(reply, event, thread)
    except (ModelError, Halted) as error:
        if thread.reading.is_cancelled:
            raise
        if not _wants_chat(event):  # the graph meets the same failure, and there it has a Retry
            return ()
        why = halt_text(Halt(cause=error.cause, detail=error.detail), thread.words)
        await thread.answer(event, lines(why, thread.words("history.send_again")))
        return None
    if len(request.wanted) > MAX_SOURCES:
        await thread.answer(event, thread.words("history.too_many", limit=MAX_SOURCES))
        return None
    return await fulfil(request, thread) if request.wanted else ()


def _may_correct_the_reading(state: State) -> bool:
    """Before a draft, "no, last week" needs no channel's name."""
    was_asked_about = any(
        is_excerpt(key) for one in state["talk"][-1:] for key in one.get("files", [])
    )
    return not state["version"] and (was_asked_about or bool(chat_ids(state["passages"])))


async def fulfil(
    request: Request, thread: Thread, *, is_confirmed: bool = False
) -> tuple[str, ...] | None:
    """Read, and say what was read. Return the excerpts' keys, or None if the request ends here."""
    event, words = request.event, thread.words
    if event.kind == "message":  # a busy channel can take minutes
        with suppress(PlatformError):
            await thread.platform.react(event)
    async with thread.reading.scope():
        reading = await read(
            *(request.wanted, event.sender, thread.place, thread.services),
            purpose=event.text,
            confirmed=get_args(Exposure) if is_confirmed else (),
        )
    if reading.to_confirm:
        await hold(request, thread.records)
        asking = words("history.confirm", name=event.sender.name)
        card = Card(asking, buttons_for=request.gate, ping=event.sender.id)
        await thread.post(f"{event.key}:private", card)
        return None
    marked = [one | {"replaces_others": request.replaces_earlier} for one in reading.excerpts]
    keys = await keep(marked, thread.records, event.key)
    ends = request.is_essential and not keys
    text = reading_text(reading.excerpts, reading.refusals, words, goes_on=not ends)
    await thread.answer(event, text, part="chat")
    return None if ends else keys


async def _request(reply: Reply, event: Event, thread: Thread) -> Request:
    context = thread.context(thread.account(reply["by"]["key"]))
    async with thread.reading.scope():
        choice = await choose(reply, named_in(event), thread.state, context)
    wanted = (_wanted(source, event, clock.said_at(reply)) for source in choice.sources)
    return Request(
        event=event,
        wanted=tuple(dict.fromkeys(wanted)),
        is_essential=choice.is_essential,
        replaces_earlier=choice.replaces_earlier,
    )


def _wanted(source: Source, event: Event, now: datetime) -> Wanted:
    def local(moment: datetime) -> datetime:
        return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)

    # The model is told the time to the minute, and may give that back for "now".
    ends_earlier = source.until and local(source.until) < now - timedelta(minutes=1)
    until = local(source.until) if source.until and ends_earlier else now
    since = local(source.since) if source.since else until - timedelta(days=USUAL_DAYS)
    first, last = sorted(max(moment.timestamp(), 1) for moment in (since, until))
    return wanted_by(source.where, event).model_copy(update={"since": first, "until": last})


def wanted_by(where: str, event: Event) -> Wanted:
    """What a link, a `#channel` or "here" in this message stands for. It has no period yet."""
    where = where.strip()
    if link := chat_link(where):
        return Wanted(**link._asdict())
    if where.casefold() == HERE:
        return Wanted(channel=event.place.channel)
    name = where.strip("<#>")
    ids = {label.strip("<#>").casefold(): channel for label, channel in event.channels.items()}
    return Wanted(channel=ids.get(name.casefold(), ""), name=name)
