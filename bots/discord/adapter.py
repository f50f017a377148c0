"""Discord as a `Platform`."""

import asyncio
from contextlib import suppress

import discord

from bots.conversations import Conversation, Wanted
from bots.discord import checks, incoming, outgoing, slash, threads
from bots.discord.client import calling, log_in, new_client, own_id
from bots.discord.gateway import SEEN, Gateway
from bots.discord.history import conversation
from bots.discord.markdown import split
from bots.discord.rooms import Room, can_see, person_in, room_of_place
from bots.events import Attachment, Event, Place
from bots.platform import Finding, Listener, Message, PlatformError, Receipt, Refused

GOODBYE_SECONDS = 2  # aiohttp would wait far longer for a silent server to close the socket


class Discord:
    name = "discord"

    def __init__(self, token: str) -> None:
        self._token = token
        self._client = new_client()
        self._gateway: Gateway | None = None
        # A deleted thread looks like one that is not open yet, and must not be opened again.
        self._opened: set[str] = set()

    @property
    def is_connected(self) -> bool:
        return self._gateway is not None and self._gateway.is_connected

    async def open(self) -> None:
        try:
            async with calling(self._client):
                await log_in(self._client, self._token)
        except PlatformError:
            await self._client.close()
            self._client = new_client()
            raise

    async def listen(self, listener: Listener) -> None:
        self._gateway = Gateway(self._client, listener)
        await self._gateway.connect()
        await slash.register(self._client)

    async def close(self) -> None:
        if self._gateway:
            await self._gateway.close()
        try:
            async with asyncio.timeout(GOODBYE_SECONDS):
                await self._client.close()
        except TimeoutError:
            await self._client.http.close()

    async def check(self) -> list[Finding]:
        return await checks.check(self._token)

    async def complete(self, event: Event) -> Event:
        """Discord's events come with names and roles, so they are complete already."""
        return event

    async def refresh(self, event: Event) -> Event | None:
        async with calling(self._client):
            room = await room_of_place(self._client, event.place)
            if room is None:
                return event
            if not (member := await room.member(int(event.sender.id))):
                return None
            place, sender = room.place(int(event.place.thread)), await person_in(room, member)
        return event.model_copy(update={"place": place, "sender": sender})

    async def history(self, place: Place, since: float = 0) -> list[Event]:
        bot_id, after = own_id(self._client), outgoing.after(since)
        async with calling(self._client, patience=4):
            room = await room_of_place(self._client, place)
            messages = await self._messages(place, room, after)
            return [
                await incoming.to_event(message, room, bot_id)
                for message in messages
                if incoming.is_input(message, bot_id)
            ]

    async def conversation(self, place: Place, person_id: str, wanted: Wanted) -> Conversation:
        return await conversation(self._client, place, person_id, wanted)

    async def download(self, attachment: Attachment) -> bytes:
        async with calling(self._client, patience=4):
            return await incoming.download(self._client, attachment)

    def split(self, markdown: str) -> list[str]:
        return split(markdown)

    async def send(self, place: Place, key: str, message: Message) -> Receipt:
        async with calling(self._client):
            if not message.only_for:
                await self._open_thread(place)
            channel = await self._destination(place, message)
            return await outgoing.send(channel, f"{place.id}:{key}", message)

    async def find(self, place: Place, key: str, message: Message, since: float) -> Receipt | None:
        async with calling(self._client):
            channel = await self._destination(place, message)
            with suppress(discord.NotFound):  # the send did not get as far as the thread
                return await outgoing.find(channel, message, since, own_id(self._client))
        return None

    async def copies(self, place: Place, key: str, message: Message, since: float) -> list[str]:
        """Discord itself merges sends that share a nonce."""
        return []

    async def edit(self, place: Place, message_id: str, message: Message) -> None:
        posted = self._channel(place).get_partial_message(int(message_id))
        async with calling(self._client):
            await threads.reopening(self._client, place, lambda: outgoing.edit(posted, message))

    async def delete(self, place: Place, message_id: str) -> None:
        posted = self._channel(place).get_partial_message(int(message_id))
        async with calling(self._client):
            with suppress(discord.NotFound):
                await threads.reopening(self._client, place, posted.delete)

    async def react(self, event: Event) -> None:
        if event.kind in ("click", "form"):  # their message is the bot's own card
            return
        place = event.place
        async with calling(self._client):
            room = await room_of_place(self._client, place) if event.starts_thread else None
            channel = self._channel(place)
            if room and not room.is_forum:
                channel = self._client.get_partial_messageable(room.parent.id)
            posted = channel.get_partial_message(int(event.message_id))
            await threads.reopening(self._client, place, lambda: posted.add_reaction(SEEN))

    async def branch(self, place: Place, key: str, title: str, since: float = 0) -> Place | None:
        async with calling(self._client):
            room = await room_of_place(self._client, place)
            # A thread beside a private one would show its work to the whole channel.
            if room is None or room.is_private_thread:
                return None
            marked = f"{place.id}:{key}"
            return room.place(await threads.branch(self._client, room, place, marked, title))

    async def link(self, place: Place) -> str:
        return threads.url(place)  # Discord shows it as the thread's name

    async def is_private_thread(self, place: Place) -> bool:
        async with calling(self._client):
            room = await room_of_place(self._client, place)
            if room and room.thread is None:  # deleted, or yet to be opened under its message
                return await threads.starter(room, int(place.thread)) is None
        return room is not None and room.is_private_thread

    async def can_see(self, place: Place, person_id: str) -> bool:
        with suppress(Refused):  # the channel is gone, or hidden from the bot itself
            async with calling(self._client):
                return await can_see(self._client, place, int(person_id))
        return False

    def _channel(self, place: Place) -> discord.PartialMessageable:
        return self._client.get_partial_messageable(int(place.thread))

    async def _messages(
        self, place: Place, room: Room | None, after: discord.Object
    ) -> list[discord.Message]:
        if not place.thread:
            if room is None or not isinstance(room.parent, discord.TextChannel):
                return []  # a forum has no messages of its own
            return [each async for each in room.parent.history(limit=None, after=after)]
        messages, thread_id = [], int(place.thread)
        if room and thread_id > after.id and (first := await threads.starter(room, thread_id)):
            messages.append(first)
        if room is None or room.thread or place.thread in self._opened:
            pages = self._channel(place).history(limit=None, after=after)
            messages += [message async for message in pages]
        return messages

    async def _destination(self, place: Place, message: Message) -> discord.abc.Messageable:
        if message.only_for:
            return await self._client.create_dm(discord.Object(int(message.only_for)))
        return self._channel(place)

    async def _open_thread(self, place: Place) -> None:
        if place.thread in self._opened:
            return
        room = await room_of_place(self._client, place)
        if room and room.thread is None:
            await threads.open_thread(self._client, room, int(place.thread))
        self._opened.add(place.thread)
