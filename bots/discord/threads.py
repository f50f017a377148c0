"""Opening threads, so that doing it twice leaves one."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Final

import discord

from bots.discord import incoming, outgoing
from bots.discord.client import own_id
from bots.discord.markdown import units
from bots.discord.rooms import DM, Room
from bots.events import Place
from bots.platform import Refused

NAME_UNITS = 100
ARCHIVE_MINUTES: Final = 10080  # the longest: an approval can take days
RECENT_MESSAGES = 300
THREAD_IS_ARCHIVED = 50083
THREAD_EXISTS = 160004


def url(place: Place) -> str:
    server = "@me" if place.workspace == DM else place.workspace
    return f"https://discord.com/channels/{server}/{place.thread}"


def thread_name(text: str) -> str:
    name = " ".join(text.split()) or "Copydesk"
    if units(name) <= NAME_UNITS:
        return name
    name = name[:NAME_UNITS]
    while units(name) >= NAME_UNITS:
        name = name[:-1]
    return f"{name.rstrip()}…"


async def starter(room: Room, thread_id: int) -> discord.Message | None:
    """The message in a text channel that a thread hangs from, and shares its id with."""
    if isinstance(room.parent, discord.TextChannel):
        with suppress(discord.NotFound):
            return await room.parent.fetch_message(thread_id)
    return None


async def open_thread(client: discord.Client, room: Room, thread_id: int) -> None:
    message = await starter(room, thread_id)
    if message is None:
        raise Refused("The thread, or the message that it starts from, was deleted.")
    request = await incoming.to_event(message, room, own_id(client))
    await _start_from(message, request.text or " ".join(a.name for a in request.attachments))


async def reopening(
    client: discord.Client, place: Place, change: Callable[[], Awaitable[None]]
) -> None:
    """Make a change, which unlike a new message does not reopen an archived thread by itself."""
    try:
        await change()
    except discord.HTTPException as error:
        if error.code != THREAD_IS_ARCHIVED:
            raise
        await client.http.edit_channel(int(place.thread), archived=False)
        await change()


async def branch(client: discord.Client, room: Room, origin: Place, key: str, title: str) -> int:
    """Return the id of the key's thread, whose first message ends in a mark made from the key."""
    mark = outgoing.nonce(key)[:10]
    name = thread_name(title)
    text = f"**{discord.utils.escape_markdown(name)}**\n-# {url(origin)} · {mark}"
    if isinstance(room.parent, discord.ForumChannel):
        if post_id := await _marked_post(client, room.parent, mark):
            return post_id
        post = await room.parent.create_thread(
            name=name,
            content=text,
            applied_tags=_tags(room.parent, room.thread),
            auto_archive_duration=ARCHIVE_MINUTES,
            suppress_embeds=True,
        )
        return post.thread.id

    message = await discord.utils.find(
        lambda posted: posted.author.id == own_id(client) and posted.content.endswith(mark),
        room.parent.history(limit=RECENT_MESSAGES),
    ) or await room.parent.send(text, nonce=outgoing.nonce(f"branch:{key}"), suppress_embeds=True)
    await _start_from(message, name)
    return message.id


async def _start_from(message: discord.Message, title: str) -> None:
    try:
        await message.create_thread(name=thread_name(title), auto_archive_duration=ARCHIVE_MINUTES)
    except discord.HTTPException as error:
        if error.code != THREAD_EXISTS:
            raise


async def _marked_post(
    client: discord.Client, forum: discord.ForumChannel, mark: str
) -> int | None:
    for post in await forum.guild.active_threads():
        if post.parent_id == forum.id and post.owner_id == own_id(client):
            with suppress(discord.NotFound):
                if (await post.fetch_message(post.id)).content.endswith(mark):
                    return post.id
    return None


def _tags(forum: discord.ForumChannel, origin: discord.Thread | None) -> list[discord.ForumTag]:
    """Where the forum demands a tag: the original's, or else the first that anyone may use."""
    if not forum.flags.require_tag:
        return []
    inherited = [tag for tag in origin.applied_tags if not tag.moderated] if origin else []
    return inherited or [tag for tag in forum.available_tags if not tag.moderated][:1]
