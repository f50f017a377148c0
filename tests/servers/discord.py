"""A loopback Discord, REST and gateway, for the real discord.py. A thread is its id."""

import asyncio
import base64
import re

from aiohttp import web

from tests.servers.chat import Chat, Earlier, Post, until
from tests.servers.discord_api import MODAL, Api
from tests.servers.discord_faults import Faults
from tests.servers.discord_gateway import Gateway
from tests.servers.discord_limits import MAX_FILE_BYTES
from tests.servers.discord_urls import point_at
from tests.servers.discord_world import (
    DM,
    FORUM,
    PRIVATE_THREAD,
    PUBLIC_THREAD,
    Channel,
    Record,
    World,
    now,
    snowflake,
)

SLASH_COMMAND, CLICK, SUBMISSION = 2, 3, 5
GUILD_REACTIONS, DM_REACTIONS = 1 << 10, 1 << 13  # intents


class DiscordChat(Chat):
    """`mention="role"` names the bot's role instead of the bot. "Owner" owns the server."""

    def __init__(self):
        self.event_fault = None
        self.refuse_uploads = False
        self.message_content_intent = True
        self.answer_seconds = 3  # for a click; after that, `click` raises TimeoutError
        self.application = {}  # further fields of the bot's application
        self.forbidden = set()
        self.requests = []  # (method, route, JSON body) of every call
        self.faults = Faults()
        self.gateway = Gateway(self)
        self.world = World(self)
        self.api = Api(self)
        self.token = (
            base64.b64encode(self.world.bot.id.encode()).decode().rstrip("=") + ".loop.back"
        )

    async def __aenter__(self):
        self._runner = web.AppRunner(self.api.application(), access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._restore_urls = point_at(self.url)
        return self

    async def __aexit__(self, *_):
        await self.stop_serving()
        self._restore_urls()

    @property
    def env(self):
        return {"DISCORD_TOKEN": self.token, "LOOPBACK_DISCORD_URL": self.url}

    async def connected(self):
        async with asyncio.timeout(60):
            await self.gateway.connected()

    # What people do

    def add_person(self, name, *, outsider=False, bot=False, roles=()):
        """An outsider is no member of the server. Roles go by name: see `role_id`."""
        account = self.world.account(name)
        account.is_member, account.is_bot = not outsider, bot
        account.roles += map(self.role_id, roles)
        return account

    async def ask(self, person, text, *, channel="content", files=None, mention=True):
        return self._say(self.world.channel(channel), person, text, files, mention).id

    async def dm(self, person, text, *, files=None):
        channel = self.world.dm_channel(self.world.account(person))
        return self._say(channel, person, text, files, mention=False).channel.id

    async def forum_post(self, person, title, text, *, forum="ideas", files=None, mention=True):
        parent, author = self.world.channel(forum, FORUM), self.world.account(person)
        post = Channel(PUBLIC_THREAD, title, parent, author, tags=parent.tags)
        return self._say(self.world.add_channel(post), person, text, files, mention, id=post.id).id

    async def private_thread(self, person, text, *, channel="content"):
        parent, author = self.world.channel(channel), self.world.account(person)
        thread = Channel(PRIVATE_THREAD, "Aside", parent, author, {author.id, self.world.bot.id})
        self._say(self.world.add_channel(thread), person, text, None, mention=True)
        return thread.id

    async def reply(self, thread, person, text, *, files=None, mention=False, to=None):
        """`to` is the id of a message to answer with Discord's Reply."""
        if thread not in self.world.channels:
            self.world.start_thread(self.world.records[thread], "Talk", self.world.account(person))
        channel, original = self.world.channels[thread], self.world.records.get(to)
        return self._say(channel, person, text, files, mention, replies_to=original).id

    def earlier(self, person, text, *, channel="releases", under=None, ago=0, card=False):
        """Add to the history, `ago` seconds back. With `card`, an integration posts it as one."""
        world, author = self.world, self.world.account(person)
        if under and under.thread not in world.channels:
            parent = world.records[under.thread].channel
            world.add_channel(Channel(PUBLIC_THREAD, "Talk", parent, author, id=under.thread))
        where = world.channels[under.thread] if under else world.channel(channel)
        if where.insiders and author.id not in where.insiders:
            where.insiders.add(author.id)
            world.announce_channel(where, "UPDATE")
        post = Post(str(int(snowflake()) - (int(ago) * 1000 << 22)))
        post.text, embeds = (
            ("", [{"description": text}]) if card else (self._with_mentions(text), [])
        )
        author.is_bot |= card
        world.records[post.id] = Record(where, author, post, embeds=embeds)
        url = f"https://discord.com/channels/{world.id}/{where.id}/{post.id}"
        return Earlier(under.thread if under else post.id, url)

    async def forward(self, thread, person, text):
        channel, author = self.world.channels[thread], self.world.account(person)
        return self.world.store(Record(channel, author, Post(snowflake()), forwards=text)).id

    async def edit(self, thread, message_id, text):
        record = self.world.records[message_id]
        mention = re.match(f"<@(?:{self.world.bot.id}|&{self.world.bot_role})> ", record.post.text)
        record.post.text = (mention[0] if mention else "") + self._with_mentions(text)
        record.edited_at = now()
        self.touch(message_id)

    async def delete(self, thread, message_id):
        record = self.world.records[message_id]
        payload = self.world.message_payload(record, live=True)
        record.post.deleted = True
        named = {
            name: payload[name] for name in ("id", "channel_id", "guild_id") if name in payload
        }
        self.gateway.dispatch_unreliably("MESSAGE_DELETE", named)

    async def react(self, thread, person, message_id, emoji="👍"):
        account, record = self.world.account(person), self.world.records[message_id]
        reaction = {
            "user_id": account.id,
            "channel_id": record.channel.id,
            "message_id": message_id,
            "message_author_id": record.author.id,
            "emoji": {"id": None, "name": emoji},
            "burst": False,
            "type": 0,
        }
        is_direct = record.channel.type == DM
        member = {"guild_id": self.world.id, "member": account.member | {"user": account.user}}
        if self.gateway.intents & (DM_REACTIONS if is_direct else GUILD_REACTIONS):
            reaction |= {} if is_direct else member
            self.gateway.dispatch_unreliably("MESSAGE_REACTION_ADD", reaction)

    def touch(self, message_id):
        """Announce a message as updated, as a link preview or a pin does."""
        payload = self.world.message_payload(self.world.records[message_id], live=True)
        self.gateway.dispatch_unreliably("MESSAGE_UPDATE", payload)

    async def click(self, thread, person, label, *, post=None, typing=None):
        """Return the form that the button opened, if any."""
        post = post or next((p for p in self.posts(thread)[::-1] if label in p.buttons), None)
        assert post, f"no message has a button {label!r}"
        record = self.world.records[post.id]
        rows = record.buttons_ever[label]
        button = next(b for row in rows for b in row["components"] if b["label"] == label)
        message = self.world.message_payload(record) | {"components": rows}
        data = {"component_type": 2, "custom_id": button["custom_id"]}
        response = await self._interact(CLICK, person, message, data)
        form = response["data"] | {"message": message} if response["type"] == MODAL else None
        if typing is not None:
            assert form, f"{label!r} opened no form"
            await self.submit(form, person, typing)
        return form

    async def submit(self, form, person, text):
        field = form["components"][0]["component"]
        assert len(text) <= field["max_length"], "the form does not take that much"
        filled = {"type": 4, "custom_id": field["custom_id"], "value": text}
        data = {"custom_id": form["custom_id"], "components": [{"type": 18, "component": filled}]}
        await self._interact(SUBMISSION, person, form["message"], data)

    async def slash(self, channel_id, person, name, argument=None):
        """Pick a command from the menu, and return what the bot answers at once."""
        command = await until(lambda: self.api.commands.get(name))
        options = [option | {"value": argument} for option in command["options"] if argument]
        data = {"id": snowflake(), "type": 1, "name": name, "options": options}
        message = {"channel_id": channel_id}
        return (await self._interact(SLASH_COMMAND, person, message, data))["data"]

    # What they see

    def posts(self, thread, *, deleted=False):
        records = filter(self._is_from_bot, self.world.messages(thread))
        return [record.post for record in records if deleted or not record.post.deleted]

    def whispers(self, person):
        channel = self.world.dm_channel(self.world.account(person))
        return [post.text for post in self.posts(channel.id)]

    def reactions(self, thread, message_id):
        return list(self.world.records[message_id].reactions)

    def threads(self):
        """A DM counts once its person has written in it."""
        records = self.world.records.values()
        visited = {r.channel.id for r in records if r.author is not self.world.bot}
        channels = [record.channel for record in records if self._is_from_bot(record)]
        ids = [c.id for c in channels if c.parent or (c.type == DM and c.id in visited)]
        return list(dict.fromkeys(ids))

    def person_id(self, person):
        return self.world.account(person).id

    def role_id(self, name):
        return self.world.find_role(name) or self.world.add_role(name)

    def channel_id(self, name):
        return self.world.channel(name).id

    # What goes wrong

    def fail(self, kind, *, times=1, on=None):
        """Spoil the next calls. Logging in and answering a click are never spoilt."""
        self.faults.add(kind, times, on)

    @property
    def pending_faults(self):
        return self.faults.pending

    async def disconnect(self, *, resumable=True, code=4000):
        """Drop the socket. A bot that resumes is sent what it missed."""
        await self.gateway.disconnect(resumable=resumable, code=code)

    def go_deaf(self):
        """Stop reading the open sockets, as a network does that loses every packet."""
        for link in self.gateway.links:
            link.transport.pause_reading()

    async def stop_serving(self):
        if self._runner.sites:
            await self._runner.cleanup()

    def delete_thread(self, thread):
        """For a thread that is not open yet, delete the message that it would start from."""
        if channel := self.world.channels.get(thread):
            channel.deleted = True
            self.world.announce_channel(channel, "DELETE")
        else:
            self.world.records[thread].post.deleted = True

    def forbid(self, thread):
        self.forbidden.add(thread)

    def archive(self, thread, *, locked=False):
        self.world.channels[thread].locked = locked
        self.world.set_archived(self.world.channels[thread], True)

    def expire_attachment_urls(self):
        self.world.link_generation += 1

    def _is_from_bot(self, record):
        return record.author is self.world.bot and record.type == 0

    def _say(self, channel, person, text, files, mention, *, id=None, replies_to=None):  # noqa: A002
        prefixes = {True: f"<@{self.world.bot.id}> ", "role": f"<@&{self.world.bot_role}> "}
        prefix, files = prefixes.get(mention, ""), dict(files or {})
        if len(content := prefix + self._with_mentions(text)) > 2000:
            content, files["message.txt"] = prefix, text.encode()
        author = self.world.account(person)
        post = Post(id or snowflake(), content.strip(), files=files)
        return self.world.store(Record(channel, author, post, replies_to=replies_to))

    def _with_mentions(self, text):
        def mention(match):
            role = match[1] != self.world.bot.name and self.world.find_role(match[1])
            return f"<@&{role}>" if role else f"<@{self.person_id(match[1])}>"

        def channel(match):
            named = (c for c in self.world.channels.values() if c.name == match[1])
            return next((f"<#{c.id}>" for c in named), match[0])

        text = re.sub(r"#([a-z][a-z0-9-]*)", channel, text)
        return re.sub(r"(?<![\w<])@(?!everyone|here)(\w+)", mention, text)

    async def _interact(self, kind, person, message, data):
        account, channel = self.world.account(person), self.world.channels[message["channel_id"]]
        member = {"guild_id": self.world.id, "member": account.member | {"user": account.user}}
        interaction = {
            "id": snowflake(),
            "application_id": self.world.bot.id,
            "type": kind,
            "token": "interaction-token",
            "version": 1,
            "attachment_size_limit": MAX_FILE_BYTES,
            "channel": self.world.channel_payload(channel),
            **({} if kind == SLASH_COMMAND else {"message": message}),
            "data": data,
            **({"user": account.user} if channel.type == DM else member),
        }
        response = self.api.interactions[interaction["id"]] = asyncio.Future()
        self.gateway.dispatch_unreliably("INTERACTION_CREATE", interaction)
        return await asyncio.wait_for(response, self.answer_seconds)
