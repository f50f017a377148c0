"""A Discord message as an event: the same one, whether it came live or from history."""

import re
import textwrap
from collections.abc import Mapping

import discord

from agent.sources.documents import MAX_BYTES, MEGABYTE
from bots.discord.rooms import Room, person_in, place_in
from bots.events import Attachment, Event, Person
from bots.platform import Refused

MENTION = re.compile(r"<(?P<sign>@&|@|#)!?(?P<id>\d+)>")
CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
SPOKEN = (discord.MessageType.default, discord.MessageType.reply)


def is_input(message: discord.Message, bot_id: int) -> bool:
    """False for the bot's own messages, and for notices of pins, renames and new threads."""
    return message.type in SPOKEN and message.author.id != bot_id


async def to_event(message: discord.Message, room: Room | None, bot_id: int) -> Event:
    own_mention = _own_mention(room, bot_id)
    # `mentions` also lists whoever is replied to, and in no promised order.
    users = {user.id: user for user in message.mentions if user.id != bot_id}
    named = {i: await person_in(room, users[i]) for i in message.raw_mentions if i in users}
    replied_to = _replied_to(message)

    if opening := MENTION.match(message.content):
        to_someone_else = opening["sign"] != "#" and not own_mention.match(message.content)
    else:
        to_someone_else = replied_to not in (None, bot_id, message.author.id)

    text = _readable(own_mention.sub("", message.content), named, room).strip()
    return Event(
        key=f"discord:message:{message.id}",
        place=place_in(room, message.channel.id, message.id),
        sender=await person_in(room, message.author),
        text="\n\n".join(filter(None, [_post_title(message, room), text, *_forwarded(message)])),
        sent_at=message.created_at.timestamp(),
        message_id=str(message.id),
        to_bot=room is None or replied_to == bot_id or bool(own_mention.search(message.content)),
        to_someone_else=to_someone_else and room is not None,
        mentions=tuple(named.values()),
        attachments=tuple(
            Attachment(
                name=file.filename,
                size=file.size,
                location=f"{message.channel.id}/{message.id}/{file.id}",
            )
            for file in _files(message)
        ),
    )


async def download(client: discord.Client, attachment: Attachment) -> bytes:
    """Fetch the message anew for the file's address, because those addresses expire."""
    if attachment.size > MAX_BYTES:
        raise Refused(f"The file is larger than {MAX_BYTES // MEGABYTE} MB.")
    channel_id, message_id, file_id = map(int, attachment.location.split("/"))
    message = await client.get_partial_messageable(channel_id).fetch_message(message_id)
    file = discord.utils.get(_files(message), id=file_id)
    if file is None:
        raise Refused("The file was removed from its message.")
    return await file.read()


def _own_mention(room: Room | None, bot_id: int) -> re.Pattern[str]:
    """Typing the bot's name often picks its role, which has the same name."""
    role = room.guild.self_role if room else None
    targets = f"!?{bot_id}|&{role.id}" if role else f"!?{bot_id}"
    return re.compile(f"<@(?:{targets})>[,:，：]? ?")


def _replied_to(message: discord.Message) -> int | None:
    original = message.reference.resolved if message.reference else None
    return original.author.id if isinstance(original, discord.Message) else None


def _readable(content: str, people: Mapping[int, Person], room: Room | None) -> str:
    """Put names in the place of Discord's id tokens."""

    def spell(mention: re.Match[str]) -> str:
        target_id = int(mention["id"])
        match mention["sign"]:
            case "@" if person := people.get(target_id):
                return f"@{person.name}"
            case "@&" if room and (role := room.guild.get_role(target_id)):
                return f"@{role.name}"
            case "#" if room and (channel := room.guild.get_channel_or_thread(target_id)):
                return f"#{channel.name}"
        return mention[0]

    return MENTION.sub(spell, CUSTOM_EMOJI.sub(r"\1", content))


def _post_title(message: discord.Message, room: Room | None) -> str:
    """The title of a forum post is half of what its first message says."""
    if room and room.is_forum and room.thread and room.thread.id == message.id:
        return room.thread.name
    return ""


def _forwarded(message: discord.Message) -> list[str]:
    """Quoted, so that a forwarded "approve" is not a command."""
    return [textwrap.indent(original.content, "> ") for original in message.message_snapshots]


def _files(message: discord.Message) -> list[discord.Attachment]:
    forwarded = [file for original in message.message_snapshots for file in original.attachments]
    return [*message.attachments, *forwarded]
