"""The loopback Discord's one server: its people, channels and messages, and their payloads."""

import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tests.servers.chat import Post

EPOCH_MS = 1420070400000
TEXT, DM, PUBLIC_THREAD, PRIVATE_THREAD, FORUM = 0, 1, 11, 12, 15
VIEW_CHANNEL, MANAGE_SERVER, READ_HISTORY = 1 << 10, 1 << 5, 1 << 16
EVERYDAY_PERMISSIONS = 309237763136
REQUIRE_TAG = 1 << 4


def snowflake():
    """An id from the real clock's next millisecond, so later than all that came before."""
    start = time.time_ns() // 10**6
    while (milliseconds := time.time_ns() // 10**6) <= start:
        pass
    return str((milliseconds - EPOCH_MS) << 22)


def now():
    return datetime.now(UTC).isoformat()


@dataclass
class Account:
    name: str
    is_bot: bool = False
    is_member: bool = True
    roles: list = field(default_factory=list)
    nickname: str | None = None
    accepts_dms: bool = True
    id: str = field(default_factory=snowflake)

    @property
    def user(self):
        names = {"username": self.name.lower(), "global_name": self.name, "discriminator": "0"}
        return {"id": self.id, "avatar": None, "bot": self.is_bot, **names}

    @property
    def member(self):
        return {"roles": self.roles, "nick": self.nickname, "joined_at": now(), "flags": 0}


@dataclass
class Channel:
    type: int
    name: str = ""
    parent: "Channel | None" = None
    owner: Account | None = None  # who opened the thread, or whose DM it is
    insiders: set | None = None  # ids of those who may see it, if it is private
    tags: list = field(default_factory=list)  # a forum's, which it demands; or a post's
    no_history: set = field(default_factory=set)  # ids of those who may not read back in it
    archived: bool = False
    locked: bool = False
    deleted: bool = False
    id: str = field(default_factory=snowflake)


@dataclass
class Record:
    """A message. Its `post` holds the text and the files."""

    channel: Channel
    author: Account
    post: Post
    type: int = 0
    flags: int = 0
    components: list = field(default_factory=list)
    buttons_ever: dict = field(default_factory=dict)  # label -> the rows that it was last in
    replies_to: "Record | None" = None
    forwards: str | dict | None = None  # the text, or the message's fields
    embeds: list = field(default_factory=list)
    edited_at: str | None = None
    reactions: list = field(default_factory=list)

    @property
    def id(self):
        return self.post.id


class World:
    def __init__(self, chat):
        self.chat = chat
        self.id = snowflake()
        self.bot = Account("Copydesk", is_bot=True)
        self.accounts = {self.bot.id: self.bot}
        self.channels = {}
        self.records = {}
        self.roles = {}
        self.link_generation = 0  # part of every attachment's address; raising it expires them
        self.add_role("@everyone", EVERYDAY_PERMISSIONS, id=self.id)
        self.bot_role = self.add_role("Copydesk", managed=True, tags={"bot_id": self.bot.id})
        self.admin_role = self.add_role("Admins", MANAGE_SERVER)
        self.bot.roles.append(self.bot_role)
        self.owner = self.account("Owner")

    def announce(self, name, data):
        self.chat.gateway.dispatch(name, data)

    def add_role(self, name, permissions=0, **details):
        role = {"id": snowflake(), "name": name, "permissions": str(permissions), **details}
        self.roles[role["id"]] = role
        self.announce("GUILD_ROLE_CREATE", {"guild_id": self.id, "role": role})
        return role["id"]

    def find_role(self, name):
        return next((key for key, role in self.roles.items() if role["name"] == name), None)

    def account(self, name):
        account = next((known for known in self.accounts.values() if known.name == name), None)
        if account is None:
            account = Account(name, roles=[self.admin_role] if name == "Root" else [])
            self.accounts[account.id] = account
        return account

    def channel(self, name, kind=TEXT):
        for channel in self.channels.values():
            if (channel.name, channel.type) == (name, kind):
                return channel
        insiders = {self.bot.id} if name.startswith("private") else None
        tags = [snowflake()] if kind == FORUM else []
        return self.add_channel(Channel(kind, name, insiders=insiders, tags=tags))

    def dm_channel(self, account):
        known = (c for c in self.channels.values() if c.type == DM and c.owner is account)
        return next(known, None) or self.add_channel(Channel(DM, owner=account))

    def add_channel(self, channel):
        self.channels[channel.id] = channel
        self.announce_channel(channel, "CREATE")
        return channel

    def announce_channel(self, channel, change):
        if channel.type != DM:
            kind = "THREAD" if channel.parent else "CHANNEL"
            self.announce(f"{kind}_{change}", self.channel_payload(channel))

    def start_thread(self, starter, name, owner):
        thread = self.add_channel(
            Channel(PUBLIC_THREAD, name, starter.channel, owner, id=starter.id)
        )
        self.announce("MESSAGE_UPDATE", self.message_payload(starter, live=True))
        self.store(Record(thread, owner, Post(snowflake()), type=21))
        return thread

    def set_archived(self, thread, archived):
        if thread.archived != archived:
            thread.archived = archived
            self.announce_channel(thread, "UPDATE")

    def store(self, record):
        for channel in (record.channel, record.channel.parent):
            if channel and channel.insiders and record.author.id not in channel.insiders:
                channel.insiders.add(record.author.id)
                self.announce_channel(channel, "UPDATE")
        self.set_archived(record.channel, False)
        self.records[record.id] = record
        payload = self.message_payload(record, live=True)
        self.chat.gateway.dispatch_unreliably("MESSAGE_CREATE", payload)
        return record

    def messages(self, channel_id):
        here = (record for record in self.records.values() if record.channel.id == channel_id)
        return sorted(here, key=lambda record: int(record.id))

    def mentioned(self, text):
        ids = dict.fromkeys(re.findall(r"<@!?(\d+)>", text))
        return [self.accounts[key] for key in ids if key in self.accounts]

    def pings(self, text, allowed):
        """Whom a text notifies. With no `allowed_mentions`, that is everyone it names."""
        allowed = {"parse": ["users", "roles", "everyone"]} if allowed is None else allowed

        def may(kind, key=None):
            return kind in allowed.get("parse", []) or key in map(str, allowed.get(kind, []))

        roles = {key for key in re.findall(r"<@&(\d+)>", text) if may("roles", key)}
        everyone = may("everyone") and re.search("@everyone|@here", text)
        named = [account for account in self.mentioned(text) if may("users", account.id)]
        return [
            account.name
            for account in self.accounts.values()
            if account is not self.bot
            and (everyone or account in named or roles.intersection(account.roles))
        ]

    def guild_payload(self):
        roles = list(self.roles.values())
        return {"id": self.id, "name": "Team", "owner_id": self.owner.id, "roles": roles}

    def active_threads(self):
        threads = (c for c in self.channels.values() if c.parent and not (c.archived or c.deleted))
        return [self.channel_payload(thread) for thread in threads]

    def guild_at_connect(self):
        channels = (c for c in self.channels.values() if c.type in (TEXT, FORUM))
        return self.guild_payload() | {
            "unavailable": False,
            "channels": [self.channel_payload(channel) for channel in channels],
            "threads": self.active_threads(),
            "members": [self.bot.member | {"user": self.bot.user}],
        }

    def channel_payload(self, channel):
        if channel.type == DM:
            return {"id": channel.id, "type": DM, "recipients": [channel.owner.user]}
        common = {"id": channel.id, "type": channel.type, "guild_id": self.id, "name": channel.name}
        if channel.parent:
            return common | {
                "parent_id": channel.parent.id,
                "owner_id": channel.owner.id,
                "last_message_id": next((r.id for r in self.messages(channel.id)[::-1]), None),
                "message_count": 0,
                "member_count": 0,
                "applied_tags": channel.tags,
                "thread_metadata": {
                    "archived": channel.archived,
                    "locked": channel.locked,
                    "auto_archive_duration": 1440,
                    "archive_timestamp": now(),
                },
            }
        hidden = {"id": self.id, "type": 0, "allow": "0", "deny": str(VIEW_CHANNEL)}
        shown = [
            {"id": key, "type": 1, "allow": str(VIEW_CHANNEL), "deny": "0"}
            for key in channel.insiders or ()
        ]
        denied = [
            {"id": key, "type": int(key in self.accounts), "allow": "0", "deny": str(READ_HISTORY)}
            for key in channel.no_history
        ]
        tag = {"name": "Draft", "moderated": False, "emoji_id": None, "emoji_name": None}
        return common | {
            "position": 0,
            "permission_overwrites": [hidden, *shown] if shown else denied,
            "available_tags": [tag | {"id": key} for key in channel.tags],
            "flags": REQUIRE_TAG if channel.tags else 0,
        }

    def message_payload(self, record, *, live=False):
        """Only a live event names the server, and gives people's roles and nicknames."""
        in_server = live and record.channel.type != DM

        def membership(account):
            return {"member": account.member} if in_server and account.is_member else {}

        text, original = record.post.text, record.replies_to
        mentioned = self.mentioned(text) + ([original.author] if original else [])
        payload = {
            "id": record.id,
            "channel_id": record.channel.id,
            "type": 19 if original else record.type,
            "author": record.author.user,
            "content": text,
            "flags": record.flags,
            "edited_timestamp": record.edited_at,
            "mentions": [account.user | membership(account) for account in mentioned],
            "mention_roles": re.findall(r"<@&(\d+)>", text),
            "components": record.components,
            "embeds": record.embeds,
            "attachments": self._attachments(record),
            **membership(record.author),
        }
        if in_server:
            payload["guild_id"] = self.id
        if original:
            reference = {"message_id": original.id, "channel_id": original.channel.id}
            payload["message_reference"] = reference
            payload["referenced_message"] = self.message_payload(original)
        if record.forwards:
            copy = {"type": 0, "content": "", "timestamp": now()}
            copy |= {"edited_timestamp": None, "embeds": [], "attachments": []}
            is_text = isinstance(record.forwards, str)
            copy |= {"content": record.forwards} if is_text else record.forwards
            payload["message_snapshots"] = [{"message": copy}]
        return payload

    def _attachments(self, record):
        attachments = []
        for index, (name, data) in enumerate(record.post.files.items()):
            url = f"{self.chat.url}/attachments/{record.id}/{index}?ex={self.link_generation}"
            file = {"id": str(int(record.id) + index + 1), "filename": name, "size": len(data)}
            attachments.append(file | {"url": url, "proxy_url": url})
        return attachments
