"""Discord's channels, forums and threads as sources."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

import discord

from bots.conversations import CannotRead, Conversation, Said, Wanted
from bots.discord import incoming, outgoing, threads
from bots.discord.client import calling, own_id, reads_messages
from bots.discord.rooms import DM, Parent, Room
from bots.events import Place

PAGE = 100
MOST_ARCHIVED = 200  # threads of one channel
LONGEST_THREAD = 1100  # messages; past the cap, so that the cut is noticed
_SPOKEN = (*incoming.SPOKEN, discord.MessageType.chat_input_command)


async def conversation(
    client: discord.Client, place: Place, person_id: str, wanted: Wanted
) -> Conversation:
    if not reads_messages(client):
        raise CannotRead("missing_intent")
    if wanted.workspace.replace("@me", DM) not in ("", place.workspace):
        raise CannotRead("other_workspace")
    if place.workspace == DM:
        if wanted.channel != place.channel:
            raise CannotRead("other_workspace")
        said = _Reader(client, None, wanted, place).direct()
        return Conversation(place.channel, "DM", threads.url(place), False, True, frozenset(), said)
    async with calling(client):
        room = await _room(client, int(place.workspace), wanted)
        await _check_access(room, int(person_id), own_id(client))
    is_open = room.is_public and _reads(room.parent.permissions_for(room.guild.default_role))
    if room.thread and room.is_private_thread:
        is_same_audience = str(room.thread.id) == place.thread
    else:
        is_same_audience = str(room.parent.id) == place.channel
    url = (room.thread or room.parent).jump_url
    return Conversation(
        channel=str(room.parent.id),
        name=f"#{room.parent.name}",
        url=f"{url}/{wanted.message}" if wanted.message else url,
        is_thread=bool(room.thread or wanted.message),
        is_direct=False,
        exposures=frozenset([] if is_open or is_same_audience else ["private_source"]),
        threads=_Reader(client, room, wanted, place).in_server(room),
    )


async def _room(client: discord.Client, guild_id: int, wanted: Wanted) -> Room:
    """Only ever one of this server. Its permissions are fetched, since a cache may lag."""
    guild = await client.fetch_guild(guild_id, with_counts=False)
    with suppress(discord.NotFound, discord.Forbidden, discord.InvalidData):
        if wanted.channel:
            found = await guild.fetch_channel(int(wanted.channel))
        else:
            named = [
                one
                for one in await guild.fetch_channels()
                if isinstance(one, Parent) and one.name.casefold() == wanted.name.casefold()
            ]
            if len(named) != 1:
                raise CannotRead("no_access")
            found = named[0]
        thread = found if isinstance(found, discord.Thread) else None
        parent = await guild.fetch_channel(thread.parent_id) if thread else found
        if isinstance(parent, Parent) and parent.guild.id == guild_id:
            return Room(parent, thread)
    raise CannotRead("no_access")


def _reads(permissions: discord.Permissions) -> bool:
    return permissions.view_channel and permissions.read_message_history


async def _check_access(room: Room, person_id: int, bot_id: int) -> None:
    person, bot = await room.member(person_id), await room.member(bot_id)
    if not (person and _reads(room.parent.permissions_for(person))):
        raise CannotRead("no_access")
    if not await room.admits(person_id):
        raise CannotRead("no_access")
    # Without them Discord gives an empty list, which would pass for a quiet week.
    if not (bot and _reads(room.parent.permissions_for(bot))):
        raise CannotRead("missing_permission")


@dataclass(frozen=True)
class _Reader:
    client: discord.Client
    room: Room | None
    wanted: Wanted
    place: Place

    async def direct(self) -> AsyncGenerator[list[Said]]:
        channel = self.client.get_partial_messageable(int(self.place.channel))
        if self.wanted.message:
            yield self._said([await self._linked(channel)])
            return
        async for message in self._newest_first(channel, self.wanted.since, self.wanted.until):
            yield self._said([message])

    async def in_server(self, room: Room) -> AsyncGenerator[list[Said]]:
        if room.thread:
            yield self._said(await self._thread(room, room.thread))
        elif self.wanted.message and isinstance(room.parent, discord.TextChannel):
            first = await self._linked(room.parent)
            thread = await self._thread_of(first)
            yield self._said(await self._thread(room, thread, first) if thread else [first])
        else:
            async for messages in self._period(room):
                said = self._said(messages)
                if any(self.wanted.since <= one.at <= self.wanted.until for one in said):
                    yield said

    async def _period(self, room: Room) -> AsyncIterator[list[discord.Message]]:
        """Its messages with their threads, and then the other threads that were alive in it."""
        since, alive = self.wanted.since, await self._alive(room)
        if isinstance(room.parent, discord.TextChannel):
            async for first in self._newest_first(room.parent, since, self.wanted.until):
                if thread := alive.pop(first.id, None):
                    yield await self._thread(room, thread, first)
                elif str(first.id) != self.place.thread:
                    yield [first]
        for thread in sorted(alive.values(), key=lambda thread: -thread.id):
            yield await self._thread(room, thread, since=since)

    async def _alive(self, room: Room) -> dict[int, discord.Thread]:
        """A private thread is no part of its channel: not all who read that may read it."""
        since = self.wanted.since
        async with calling(self.client, patience=4):
            found = await room.guild.active_threads()
            async for thread in room.parent.archived_threads(limit=MOST_ARCHIVED):
                if thread.archive_timestamp.timestamp() < since:
                    break
                found.append(thread)
        return {
            thread.id: thread
            for thread in found
            if thread.parent_id == room.parent.id
            and not thread.is_private()
            and str(thread.id) != self.place.thread
            and (thread.last_message_id or thread.id) >= outgoing.after(since).id
        }

    async def _thread(
        self,
        room: Room,
        thread: discord.Thread,
        first: discord.Message | None = None,
        since: float = 0,
    ) -> list[discord.Message]:
        replies = []
        async for message in self._newest_first(thread, since):
            replies.append(message)
            if len(replies) == LONGEST_THREAD:
                break
        if first is None and all(one.id != thread.id for one in replies):
            async with calling(self.client):
                with suppress(discord.NotFound):  # a forum's post holds its own first message
                    holder = room.parent if isinstance(room.parent, discord.TextChannel) else thread
                    first = await holder.fetch_message(thread.id)
        return [*filter(None, [first]), *reversed(replies)]

    async def _linked(self, channel: discord.abc.Messageable) -> discord.Message:
        async with calling(self.client):
            with suppress(discord.NotFound):
                return await channel.fetch_message(int(self.wanted.message))
        raise CannotRead("gone")

    async def _thread_of(self, message: discord.Message) -> discord.Thread | None:
        async with calling(self.client):
            with suppress(discord.NotFound):
                return await message.fetch_thread()
        return None

    async def _newest_first(
        self, channel: discord.abc.Messageable, since: float, until: float = 0
    ) -> AsyncIterator[discord.Message]:
        """A page at a time, each with its own deadline. discord.py waits out the rate limits."""
        before: discord.abc.Snowflake | None = outgoing.after(until) if until else None
        while True:
            async with calling(self.client, patience=2):
                page = [one async for one in channel.history(limit=PAGE, before=before)]
            for message in page:
                if message.created_at.timestamp() < since:
                    return
                yield message
            if len(page) < PAGE:
                return
            before = page[-1]

    def _said(self, thread: list[discord.Message]) -> list[Said]:
        """The bot's own drafts are no evidence, nor are notices of pins and new threads."""
        spoken = [m for m in thread if m.type in _SPOKEN and m.author.id != own_id(self.client)]
        return [
            Said(
                url=message.jump_url,
                author_id=str(message.author.id),
                author=message.author.display_name,
                at=message.created_at.timestamp(),
                text=incoming.all_words(message, self.room),
                replies_to=_answered(message, thread[0]),
            )
            for message in spoken
        ]


def _answered(message: discord.Message, first: discord.Message) -> str:
    if message.type == discord.MessageType.reply and (original := message.reference):
        return f"{message.jump_url.rpartition('/')[0]}/{original.message_id}"
    return "" if message is first else first.jump_url
