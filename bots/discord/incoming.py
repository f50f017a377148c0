"""A Discord message as an event: the same one, whether it came live or from history."""

import re
from collections.abc import Iterable, Iterator, Mapping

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
    to_bot = room is None or replied_to == bot_id or bool(own_mention.search(message.content))
    # The bot knows its own messages, and a reply that is not to it is talk between people.
    original = _original(message) if to_bot and replied_to != bot_id else None
    return Event(
        key=f"discord:message:{message.id}",
        place=place_in(room, message.channel.id, message.id),
        sender=await person_in(room, message.author),
        text="\n\n".join(filter(None, [_post_title(message, room), text])),
        sent_at=message.created_at.timestamp(),
        message_id=str(message.id),
        to_bot=to_bot,
        to_someone_else=to_someone_else and room is not None,
        mentions=tuple(named.values()),
        channels={_channel_label(id_, room): str(id_) for id_ in message.raw_channel_mentions},
        attachments=(*_material(message, room), *(_quoted(original, room) if original else ())),
    )


def all_words(message: discord.Message, room: Room | None) -> str:
    """All that a reader of a message sees: its embeds and forwards too, and its files' names."""
    people = {user.id: Person(id=str(user.id), name=user.display_name) for user in message.mentions}
    said = [_said(message, room, people)]
    said += [_said(one, room, people) for one in message.message_snapshots]
    files = (f"(file: {file.filename})" for file in _files(message))
    thread = message.channel
    title = thread.name if isinstance(thread, discord.Thread) and thread.id == message.id else ""
    return "\n".join(filter(None, [title, *said, *files]))


def to_deletion(room: Room | None, channel_id: int, message_id: int) -> Event:
    """Discord does not say whose message it was."""
    return Event(
        key=f"discord:message:{message_id}",
        place=place_in(room, channel_id, message_id),
        sender=Person(id=""),
        text="",
        sent_at=discord.utils.snowflake_time(message_id).timestamp(),
        message_id=str(message_id),
    ).deleted(at=discord.utils.utcnow().timestamp())


def is_thumbs_up_for(bot_id: int, reaction: discord.RawReactionActionEvent) -> bool:
    """Whether it is a 👍, in any skin tone, on what may be a message of the bot's."""
    return reaction.emoji.name.startswith("👍") and reaction.message_author_id in (None, bot_id)


def to_thumbs_up(
    reaction: discord.RawReactionActionEvent, room: Room | None, sender: Person
) -> Event:
    """Discord does not say when it was added."""
    return Event(
        key=f"discord:thumbs_up:{reaction.message_id}:{sender.id}",
        kind="thumbs_up",
        place=place_in(room, reaction.channel_id, reaction.message_id),
        sender=sender,
        text="",
        sent_at=discord.utils.utcnow().timestamp(),
        message_id=str(reaction.message_id),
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


def _original(message: discord.Message) -> discord.Message | None:
    """The message that this one replies to. A forward refers to one too, and is no reply."""
    original = message.reference.resolved if message.reference else None
    is_forward = bool(message.message_snapshots)
    return original if isinstance(original, discord.Message) and not is_forward else None


def _replied_to(message: discord.Message) -> int | None:
    return original.author.id if (original := _original(message)) else None


def _readable(content: str, people: Mapping[int, Person], room: Room | None) -> str:
    """Put names in the place of Discord's id tokens."""

    def spell(mention: re.Match[str]) -> str:
        target_id = int(mention["id"])
        match mention["sign"]:
            case "@" if person := people.get(target_id):
                return f"@{person.name}"
            case "@&" if room and (role := room.guild.get_role(target_id)):
                return f"@{role.name}"
            case "#":
                return _channel_label(target_id, room)
        return mention[0]

    return MENTION.sub(spell, CUSTOM_EMOJI.sub(r"\1", content))


def _channel_label(channel_id: int, room: Room | None) -> str:
    """Anybody can type an id, so it must not bring out the name of a private channel."""
    channel = room.guild.get_channel_or_thread(channel_id) if room else None
    thread = channel if isinstance(channel, discord.Thread) else None
    parent = thread.parent if thread else channel
    if not (room and channel and parent) or (thread and thread.is_private()):
        return f"<#{channel_id}>"
    is_seen = parent == room.parent or parent.permissions_for(room.guild.default_role).view_channel
    return f"#{channel.name}" if is_seen else f"<#{channel_id}>"


def _post_title(message: discord.Message, room: Room | None) -> str:
    """The title of a forum post is half of what its first message says."""
    if room and room.is_forum and room.thread and room.thread.id == message.id:
        return room.thread.name
    return ""


def _material(message: discord.Message, room: Room | None) -> Iterator[Attachment]:
    """Its files and forwards. Kept out of the text, a forwarded "approve" is no command."""
    for file in _files(message):
        location = f"{message.channel.id}/{message.id}/{file.id}"
        yield Attachment(name=file.filename, size=file.size, location=location)
    for forward in message.message_snapshots:
        if said := _said(forward, room):
            yield Attachment.quoting("", said)


def _quoted(original: discord.Message, room: Room | None) -> Iterator[Attachment]:
    if said := _said(original, room):
        yield Attachment.quoting(original.author.display_name, said)
    yield from _material(original, room)


def _said(
    message: discord.Message | discord.MessageSnapshot,
    room: Room | None,
    people: Mapping[int, Person] | None = None,
) -> str:
    """Other bots, such as one that announces releases, put their words into embeds or layouts."""
    parts: list[str | None] = [message.content, *_displayed(message.components)]
    for embed in message.embeds:
        fields = (f"{field.name}: {field.value}" for field in embed.fields)
        parts += [embed.title, embed.description, *fields]
    return _readable("\n\n".join(filter(None, parts)), people or {}, room)


def _displayed(components: Iterable[object]) -> Iterator[str]:
    for component in components:
        if isinstance(component, discord.TextDisplay):
            yield component.content
        yield from _displayed(getattr(component, "children", ()))


def _files(message: discord.Message) -> list[discord.Attachment]:
    forwarded = [file for original in message.message_snapshots for file in original.attachments]
    return [*message.attachments, *forwarded]
