"""The live connection: hands Discord's events to the listener."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

import discord

from bots.discord import controls, incoming, slash
from bots.discord.client import INTENT_OFF, calling, explain, own_id, reads_messages
from bots.discord.rooms import Room, person_in, room_of_channel
from bots.events import Event
from bots.platform import Listener, PlatformError, Refused, Unavailable

log = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 120.0  # stays under the 1,000 connections a day that reset a token
ALREADY_ACKNOWLEDGED = 40060  # by another copy of the bot, since Discord tells them all
CONTROLS = (discord.InteractionType.component, discord.InteractionType.modal_submit)
SEEN = "👀"


class Gateway:
    def __init__(self, client: discord.Client, listener: Listener) -> None:
        self.is_connected = False
        self._client = client
        self._listener = listener
        self._started = discord.utils.utcnow()
        self._ready: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._task: asyncio.Task[None] | None = None
        self._queues: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        client.event(self.on_ready)
        client.event(self.on_resumed)
        client.event(self.on_disconnect)
        client.event(self.on_message)
        client.event(self.on_raw_message_edit)
        client.event(self.on_raw_message_delete)
        client.event(self.on_raw_bulk_message_delete)
        client.event(self.on_raw_reaction_add)
        client.event(self.on_interaction)

    async def connect(self) -> None:
        # Checked first, because a restart loop of refused connections gets the token reset.
        if not reads_messages(self._client):
            raise Refused(INTENT_OFF)
        self._task = asyncio.create_task(self._run())
        async with calling(self._client, patience=2):
            await self._ready

    async def close(self) -> None:
        self.is_connected = False
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        """discord.py outlasts network faults by itself, but not an event that it cannot parse."""
        pause = FIRST_PAUSE_SECONDS
        while not self._client.is_closed():
            try:
                await self._client.connect()
            except Exception as error:
                self.is_connected = False
                failure = explain(error)
                if not self._ready.done():
                    self._ready.set_exception(failure)
                    return
                log.error("The gateway connection has ended. %s", failure)
                if isinstance(failure, Refused):
                    return
                await self._client.ws.close()
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    async def on_ready(self) -> None:
        if not self._ready.done():
            self._ready.set_result(None)
        await self.on_resumed()

    async def on_resumed(self) -> None:
        self.is_connected = True
        self._listener.connected("discord")

    async def on_disconnect(self) -> None:
        self.is_connected = False

    async def on_message(self, message: discord.Message) -> None:
        if incoming.is_input(message, own_id(self._client)):
            async with self._in_order(message.channel.id):
                await self._listener.receive(await self._translate(message))

    async def on_raw_message_edit(self, update: discord.RawMessageUpdateEvent) -> None:
        message, before = update.message, update.cached_message
        # Link previews, pins and new threads are updates too.
        if message.edited_at is None or not incoming.is_input(message, own_id(self._client)):
            return
        is_new = message.content != before.content if before else message.edited_at > self._started
        if not is_new:
            return
        async with self._in_order(message.channel.id):
            event = await self._translate(message)
            edited_at = message.edited_at.timestamp()
            edit = {"kind": "edit", "sent_at": edited_at, "posted_at": event.sent_at}
            await self._listener.receive(event.model_copy(update=edit))

    async def on_raw_message_delete(self, deletion: discord.RawMessageDeleteEvent) -> None:
        known = deletion.cached_message
        if known is None or incoming.is_input(known, own_id(self._client)):
            await self._deleted(deletion.guild_id, deletion.channel_id, [deletion.message_id])

    async def on_raw_bulk_message_delete(self, purge: discord.RawBulkMessageDeleteEvent) -> None:
        await self._deleted(purge.guild_id, purge.channel_id, purge.message_ids)

    async def _deleted(self, guild_id: int | None, channel_id: int, ids: Iterable[int]) -> None:
        async with self._in_order(channel_id):
            async with calling(self._client):
                room = await self._room(guild_id, channel_id)
            for message_id in ids:
                await self._listener.receive(incoming.to_deletion(room, channel_id, message_id))

    async def on_raw_reaction_add(self, reaction: discord.RawReactionActionEvent) -> None:
        if not incoming.is_thumbs_up_for(own_id(self._client), reaction):
            return
        async with self._in_order(reaction.channel_id):
            async with calling(self._client):
                room = await self._room(reaction.guild_id, reaction.channel_id)
                user = reaction.member or await self._client.fetch_user(reaction.user_id)
                sender = await person_in(room, user)
            await self._listener.receive(incoming.to_thumbs_up(reaction, room, sender))

    async def _room(self, guild_id: int | None, channel_id: int) -> Room | None:
        channel = self._client.get_channel(channel_id) or self._client.get_partial_messageable(
            channel_id, guild_id=guild_id
        )
        return await room_of_channel(self._client, channel) if guild_id else None

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Store, then acknowledge. If either fails, Discord shows the person that it did."""
        try:
            if interaction.type in CONTROLS:
                await self._on_control(interaction)
            elif interaction.type is discord.InteractionType.application_command:
                await self._on_slash_command(interaction)
        except PlatformError as error:
            if getattr(error.__cause__, "code", None) != ALREADY_ACKNOWLEDGED:
                log.warning("Click %s was not acknowledged. %s", interaction.id, error)

    async def _on_control(self, interaction: discord.Interaction) -> None:
        async with calling(self._client):
            if form := controls.form_for(interaction):
                await interaction.response.send_modal(form)
                return
            room = await room_of_channel(self._client, interaction.channel)
            event = await controls.to_event(interaction, room)
        await self._listener.receive(event)
        async with calling(self._client):
            await interaction.response.defer()

    async def _on_slash_command(self, interaction: discord.Interaction) -> None:
        async with calling(self._client):
            room = await room_of_channel(self._client, interaction.channel)
            if refusal := slash.refusal(interaction, room):
                await interaction.response.send_message(refusal, ephemeral=True)
                return
            event = await slash.to_event(interaction, room)
        await self._listener.receive(event)
        async with calling(self._client):
            # Discord demands an answer, and shows everyone above it who gave which command.
            await interaction.response.send_message(SEEN)

    async def _translate(self, message: discord.Message) -> Event:
        async with calling(self._client):
            room = await room_of_channel(self._client, message.channel)
            return await incoming.to_event(message, room, own_id(self._client))

    @asynccontextmanager
    async def _in_order(self, channel_id: int) -> AsyncIterator[None]:
        """Each event has its own task, so one that needs a look-up could be overtaken."""
        async with self._queues.setdefault(channel_id, asyncio.Lock()):
            try:
                yield
            except Refused as error:
                log.debug("Skipped a message in channel %s. %s", channel_id, error)
            except Unavailable as error:
                log.warning("Left a message in channel %s to the catch-up. %s", channel_id, error)
                self._listener.connected("discord")
