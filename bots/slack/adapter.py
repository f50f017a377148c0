"""Slack as a `Platform`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bots.conversations import Conversation, Wanted
from bots.events import Attachment, Event, Place
from bots.messages.escaping import escape
from bots.platform import File, Finding, Listener, Message, Receipt
from bots.slack import checks, files, incoming, outgoing
from bots.slack.connection import Connection
from bots.slack.directory import Directory
from bots.slack.history import History
from bots.slack.web import Json, Rejected, Web, ignoring, pages

log = logging.getLogger(__name__)

CLOCK_SKEW = 300  # how far our clock may be ahead of Slack's, in seconds
SECOND_LOOK = 1  # seconds to wait for a post that may not show in the history yet


class Slack:
    name = "slack"

    _me: incoming.Identity  # these are known once it is open
    _directory: Directory
    _history: History

    def __init__(self, bot_token: str, app_token: str, api_url: str | None = None) -> None:
        self._web = Web(bot_token, api_url)
        self._impatient_web = Web(bot_token, api_url, attempts=1)
        self._app_token = app_token.strip()
        self._connection: Connection | None = None

    @property
    def is_connected(self) -> bool:
        return self._connection is not None and self._connection.is_up

    async def open(self) -> None:
        bot = await checks.try_bot_token(self._web)
        await checks.try_app_token(self._web, self._app_token)
        self._me = incoming.Identity(
            bot["team_id"], bot.get("enterprise_id"), bot["user_id"], bot["bot_id"]
        )
        self._directory = Directory(self._web, self._me)
        self._history = History(self._web, self._me, self._directory, bot["url"])

    async def listen(self, listener: Listener) -> None:
        self._connection = Connection(self._impatient_web, self._app_token, self._me, listener)
        await self._connection.open()

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()
        await self._web.close()
        await self._impatient_web.close()

    async def check(self) -> list[Finding]:
        try:
            return await checks.findings(self._impatient_web, self._app_token)
        finally:
            await self._impatient_web.close()

    async def complete(self, event: Event) -> Event:
        return await self._directory.complete(event)

    async def refresh(self, event: Event) -> Event | None:
        return await self._directory.refresh(event)

    async def history(self, place: Place, since: float = 0) -> list[Event]:
        if place.thread:
            messages = await self._thread(place, since)
        else:
            messages = await self._top_level(place.channel, since)
        events = (incoming.from_message(self._me, place.channel, each) for each in messages)
        return [event for event in events if event]

    async def conversation(self, place: Place, person_id: str, wanted: Wanted) -> Conversation:
        return await self._history.conversation(place, person_id, wanted)

    async def download(self, attachment: Attachment) -> bytes:
        return await files.download(self._web, attachment)

    def split(self, markdown: str) -> list[str]:
        return outgoing.split(markdown)

    async def send(self, place: Place, key: str, message: Message) -> Receipt:
        if message.file:
            return await files.upload(self._web, place, message.file)
        if _is_whisper(place, message):
            return await self._whisper(place, message)
        return _receipt(await self._post(place.channel, place.thread, key, message))

    async def find(self, place: Place, key: str, message: Message, since: float) -> Receipt | None:
        if _is_whisper(place, message):
            return None  # Slack keeps no record of these
        for pause in (0, SECOND_LOOK):
            await asyncio.sleep(pause)
            own = list(filter(self._me.wrote, await self._thread(place, since - CLOCK_SKEW)))
            ts = _find_file(own, message.file, since) if message.file else _find_key(own, key)
            if ts:
                return _receipt(ts)
        return None

    async def copies(self, place: Place, key: str, message: Message, since: float) -> list[str]:
        own = filter(self._me.wrote, await self._thread(place, since - CLOCK_SKEW))
        if message.file:
            file = message.file
            return [one["ts"] for one in own if _shares(one, file) and float(one["ts"]) >= since]
        return [one["ts"] for one in own if _has_key(one, key)]

    async def edit(self, place: Place, message_id: str, message: Message) -> None:
        # Progress is not worth waiting out a rate limit for: newer progress is on its way.
        web = self._impatient_web if message.is_progress else self._web
        await _in_any_form(web.chat_update, message, channel=place.channel, ts=message_id)

    async def delete(self, place: Place, message_id: str) -> None:
        with ignoring("message_not_found"):
            await self._web.chat_delete(channel=place.channel, ts=message_id)

    async def react(self, event: Event) -> None:
        with ignoring("already_reacted", "message_not_found"):
            await self._impatient_web.reactions_add(
                channel=event.place.channel, timestamp=event.message_id, name="eyes"
            )

    async def branch(self, place: Place, key: str, title: str, since: float = 0) -> Place | None:
        oldest = max(float(place.thread), since - CLOCK_SKEW)
        own = list(filter(self._me.wrote, await self._top_level(place.channel, oldest)))
        heading = Message(f"**{escape(' '.join(title.split()))}**")
        ts = _find_key(own, key) or await self._post(place.channel, None, key, heading)
        return place.model_copy(update={"thread": ts})

    async def link(self, place: Place) -> str:
        answer = await self._web.chat_getPermalink(channel=place.channel, message_ts=place.thread)
        name = await self._directory.channel_name(place.channel)
        return f"[{escape(name)}]({answer['permalink']})"

    async def is_private_thread(self, place: Place) -> bool:
        return False

    async def can_see(self, place: Place, person_id: str) -> bool:
        return await self._directory.can_see(place, person_id)

    async def _post(self, channel: str, thread: str | None, key: str, message: Message) -> str:
        answer = await _in_any_form(
            self._web.chat_postMessage,
            message,
            channel=channel,
            thread_ts=thread,
            metadata=_metadata(key),
            unfurl_links=False,
            unfurl_media=False,
        )
        return str(answer["ts"])

    async def _whisper(self, place: Place, message: Message) -> Receipt:
        # Slack shows nothing if the thread has no replies yet, so then it goes in the channel.
        root = await self._web.conversations_replies(
            channel=place.channel, ts=place.thread, limit=1
        )
        answer = await _in_any_form(
            self._web.chat_postEphemeral,
            message,
            channel=place.channel,
            thread_ts=place.thread if root["messages"][0].get("reply_count") else None,
            user=message.only_for,
        )
        return _receipt(answer["message_ts"])

    async def _thread(self, place: Place, since: float) -> list[Json]:
        """The thread's messages after `since`, oldest first. Slack repeats the root regardless."""
        replies = pages(
            self._web.conversations_replies,
            "messages",
            channel=place.channel,
            ts=place.thread,
            oldest=f"{max(since, 0):.6f}",
            include_all_metadata=True,
        )
        by_time = {float(message["ts"]): message async for message in replies}
        return [by_time[time] for time in sorted(by_time) if time > since]

    async def _top_level(self, channel: str, since: float) -> list[Json]:
        """The channel's messages after `since`, oldest first."""
        newest_first = pages(
            self._web.conversations_history,
            "messages",
            channel=channel,
            oldest=f"{since:.6f}",
            include_all_metadata=True,
        )
        return [message async for message in newest_first][::-1]


async def _in_any_form(
    method: Callable[..., Awaitable[AsyncSlackResponse]], message: Message, **arguments: Any
) -> AsyncSlackResponse:
    """A refused call posts nothing, so the next form cannot double the message."""
    for form in outgoing.forms(message):
        try:
            return await method(**arguments, **form)
        except Rejected as error:
            if not outgoing.BAD_FORM.match(error.code):
                raise
            log.warning("A plainer form is tried: %s", refusal := error)
    raise refusal


def _is_whisper(place: Place, message: Message) -> bool:
    return bool(message.only_for) and not incoming.is_direct(place.channel)


def _receipt(ts: str) -> Receipt:
    return Receipt(ts, float(ts))


def _metadata(key: str) -> Json:
    return {"event_type": "copydesk_message", "event_payload": {"key": key}}


def _has_key(message: Json, key: str) -> bool:
    return bool(message.get("metadata", {}).get("event_payload", {}).get("key") == key)


def _shares(message: Json, file: File) -> bool:
    shared = [(each.get("name"), each.get("size")) for each in message.get("files", ())]
    return (file.name, len(file.data)) in shared


def _find_key(own: list[Json], key: str) -> str | None:
    return next((str(message["ts"]) for message in own if _has_key(message, key)), None)


def _find_file(own: list[Json], file: File, since: float) -> str | None:
    """A file cannot carry a key, so it is known by its name and size.

    One from before `since` is an earlier copy, unless nothing follows it: then the clocks differ.
    """
    for message in own:
        is_recent = float(message["ts"]) >= since or message is own[-1]
        if is_recent and _shares(message, file):
            return str(message["ts"])
    return None
