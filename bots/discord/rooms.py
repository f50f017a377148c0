"""Where a conversation takes place and who is there: from the gateway's cache, else by REST."""

from contextlib import suppress
from dataclasses import dataclass, field

import discord

from bots.events import Person, Place
from bots.platform import Refused

DM = "dm"
Parent = discord.TextChannel | discord.ForumChannel


@dataclass
class Room:
    """A channel of a server, or a thread in one."""

    parent: Parent
    thread: discord.Thread | None = None
    _members: dict[int, discord.Member | None] = field(default_factory=dict)

    @property
    def guild(self) -> discord.Guild:
        return self.parent.guild

    @property
    def is_forum(self) -> bool:
        return isinstance(self.parent, discord.ForumChannel)

    @property
    def is_private_thread(self) -> bool:
        return self.thread is not None and self.thread.is_private()

    @property
    def is_public(self) -> bool:
        everyone = self.parent.permissions_for(self.guild.default_role)
        return everyone.view_channel and not self.is_private_thread

    def place(self, thread_id: int) -> Place:
        return Place(
            platform="discord",
            workspace=str(self.guild.id),
            channel=str(self.parent.id),
            thread=str(thread_id),
            audience="public" if self.is_public else "private",
        )

    async def member(self, user_id: int) -> discord.Member | None:
        """None for a webhook, or for someone who has left the server."""
        if user_id not in self._members:
            try:
                self._members[user_id] = await self.guild.fetch_member(user_id)
            except discord.NotFound:
                self._members[user_id] = None
        return self._members[user_id]

    async def admits(self, user_id: int) -> bool:
        member = await self.member(user_id)
        if member is None:
            return False
        permissions = self.parent.permissions_for(member)
        if self.thread and self.is_private_thread and not permissions.manage_threads:
            try:
                await self.thread.fetch_member(user_id)
            except discord.NotFound:
                return False
        return permissions.view_channel


def place_in(room: Room | None, channel_id: int, message_id: int) -> Place:
    """A message outside any thread belongs to the thread that would start from it."""
    if room is None:
        dm = str(channel_id)
        return Place(platform="discord", workspace=DM, channel=dm, thread=dm, audience="direct")
    return room.place(room.thread.id if room.thread else message_id)


async def person_in(room: Room | None, user: discord.User | discord.Member) -> Person:
    """Live events bring a person's nickname and roles along; history does not."""
    if room and not (isinstance(user, discord.Member) and user.guild is room.guild):
        user = await room.member(user.id) or user
    person = Person(id=str(user.id), name=user.display_name, is_bot=user.bot)
    if not isinstance(user, discord.Member):
        return person
    roles = tuple(str(role.id) for role in user.roles if not role.is_default())
    # discord.py grants every permission to the owner and to administrators.
    is_admin = user.guild_permissions.manage_guild
    return person.model_copy(update={"roles": roles, "is_admin": is_admin})


async def room_of_channel(client: discord.Client, channel: object) -> Room | None:
    """The room that an event came from. None for a DM."""
    if isinstance(channel, discord.PartialMessageable):
        channel = await client.fetch_channel(channel.id)
    match channel:
        case discord.DMChannel():
            return None
        case discord.Thread():
            return Room(await _parent(client, channel.guild.id, channel.parent_id), channel)
        case discord.TextChannel():
            return Room(await _parent(client, channel.guild.id, channel.id))
    raise Refused("This kind of Discord channel has no threads.")


async def room_of_place(client: discord.Client, place: Place) -> Room | None:
    """None for a DM. The room has no `thread` while that is unopened, or once it is deleted."""
    if place.workspace == DM:
        return None
    room = Room(await _parent(client, int(place.workspace), int(place.channel)))
    if place.thread:
        with suppress(discord.NotFound):
            thread = await _channel(room.guild, int(place.thread))
            room.thread = thread if isinstance(thread, discord.Thread) else None
    return room


async def can_see(client: discord.Client, place: Place, user_id: int) -> bool:
    room = await room_of_place(client, place)
    if room is None:
        dm = await client.fetch_channel(int(place.thread))
        return isinstance(dm, discord.DMChannel) and any(u.id == user_id for u in dm.recipients)
    if room.thread is None and place.audience == "private" and room.is_public:
        return False  # a private thread, now deleted: nothing says who was in it
    return await room.admits(user_id)


async def _parent(client: discord.Client, guild_id: int, channel_id: int) -> Parent:
    guild = client.get_guild(guild_id)
    if guild is None or guild.unavailable:
        guild = await client.fetch_guild(guild_id, with_counts=False)
    channel = await _channel(guild, channel_id)
    if not isinstance(channel, Parent):
        raise Refused("This kind of Discord channel has no threads.")
    return channel


async def _channel(
    guild: discord.Guild, channel_id: int
) -> discord.abc.GuildChannel | discord.Thread:
    # Archived threads are never in the cache.
    return guild.get_channel_or_thread(channel_id) or await guild.fetch_channel(channel_id)
