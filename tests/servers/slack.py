"""A Slack workspace on loopback, for the real Bolt to talk to.

What a person does returns once the bot has acknowledged it. While no bot is connected, a reply is
only in the history, and a new request comes as a retry on the next connection.
"""

import asyncio
import time
from copy import deepcopy

from aiohttp import web

from tests.servers.chat import Chat, Earlier, until
from tests.servers.slack_api import APP_TOKEN, BOT_TOKEN, Api
from tests.servers.slack_socket import Sockets
from tests.servers.slack_workspace import BOT_USER, SITE, TEAM, Thread, Workspace

_EMOJI = {"eyes": "👀"}
_REACTIONS = {"👍": "+1", "👍🏽": "+1::skin-tone-4", "👎": "-1"}


class SlackChat(Chat):
    def __init__(self):
        self.workspace = Workspace()
        self.api = Api(self.workspace, self._echo)
        self.sockets = Sockets()
        # Called with no arguments for each thing a person does; twins share their fate.
        self.event_fault = None
        self.event_delay = 0.3

    async def __aenter__(self):
        app = web.Application(client_max_size=64 * 1024 * 1024)
        app.add_routes([*self.api.routes(), web.get("/socket", self.sockets.serve)])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.workspace.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        self.api.closing.set()
        for site in self._runner.sites:
            await site.stop()
        await self.sockets.close()
        await self._runner.cleanup()

    @property
    def env(self):
        return {
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
            "SLACK_API_URL": f"{self.workspace.url}/api/",
        }

    # What people do

    async def connected(self):
        await until(lambda: self.sockets.open)

    async def ask(self, person, text, *, channel="content", files=None, mention=True):
        where = self.workspace.channel(channel)
        return Thread(where.id, await self._say(where, None, person, text, files, mention))

    async def dm(self, person, text, *, files=None):
        where = self.workspace.channel(person, prefix="D")
        return Thread(where.id, await self._say(where, None, person, text, files, False))

    async def reply(
        self, thread, person, text, *, files=None, mention=False, broadcast=False, **extra
    ):
        where = self.workspace.channels[thread.channel]
        extra |= {"subtype": "thread_broadcast"} if broadcast else {}
        return await self._say(where, thread.ts, person, text, files, mention, **extra)

    def earlier(self, person, text, *, channel="releases", under=None, ago=0, card=False):
        """Add to the history, `ago` seconds back. With `card`, an integration posts it as one."""
        space = self.workspace
        where = space.channels[under.thread.channel] if under else space.channel(channel)
        if card:
            fields = {"subtype": "bot_message", "bot_id": "B0HOOK", "username": person}
            fields |= {"text": "", "attachments": [{"text": space.on_the_wire(text)}]}
        else:
            where.members.add(self.person_id(person))
            fields = {"user": self.person_id(person), "text": space.on_the_wire(text)}
        seconds, fraction = space.now().split(".")
        ts, root = f"{int(seconds) - int(ago)}.{fraction}", under and under.thread.ts
        space.add(where, root, ts=ts, **fields)
        url = f"{SITE}archives/{where.id}/p{ts.replace('.', '')}"
        url += f"?thread_ts={root}&cid={where.id}" if root else ""
        return Earlier(Thread(where.id, root or ts), url)

    async def edit(self, thread, message_id, text):
        channel = self.workspace.channels[thread.channel]
        message = channel.messages[message_id]
        before = deepcopy(message)
        mention = message["text"].startswith(f"<@{BOT_USER}>") and "@Copydesk" not in text
        message["text"] = self.workspace.on_the_wire(text, mention)
        message["edited"] = {"user": message["user"], "ts": self.workspace.now()}
        events = [self._change(channel, message, before), *_mention_twin(channel, message)]
        await self._emit("events_api", [self._callback(event) for event in events], keep=False)

    async def delete(self, thread, message_id):
        channel = self.workspace.channels[thread.channel]
        deletion = {"type": "message", "subtype": "message_deleted", "ts": self.workspace.now()}
        deletion |= {"deleted_ts": message_id, "previous_message": channel.messages.pop(message_id)}
        await self._emit("events_api", [self._callback(_event(channel, deletion))], keep=False)

    async def react(self, thread, person, message_id, emoji="👍"):
        """Like Slack's, the event does not name the thread."""
        author = self.workspace.channels[thread.channel].messages[message_id]["user"]
        reaction = {
            "type": "reaction_added",
            "user": self.person_id(person),
            "reaction": _REACTIONS[emoji],
            "item": {"type": "message", "channel": thread.channel, "ts": message_id},
            "item_user": author,
            "event_ts": self.workspace.now(),
        }
        if "reactions:read" in self.api.scopes:
            await self._emit("events_api", [self._callback(reaction)])

    async def click(self, thread, person, label, *, post=None, typing=None):
        await self.connected()
        post = post or [each for each in self.posts(thread) if label in each.buttons][-1]
        at = self.workspace.now()
        who = {"team": {"id": TEAM}, "user": {"id": self.person_id(person)}}
        click = {
            "type": "block_actions",
            **who,
            "trigger_id": at,
            "channel": {"id": thread.channel},
            "container": {"type": "message", "message_ts": post.id, "channel_id": thread.channel},
            "message": {"type": "message", "ts": post.id, "thread_ts": thread.ts},
            "actions": [
                {**self.workspace.sent[post.id].buttons[label], "block_id": "b", "action_ts": at}
            ],
        }
        self.api.triggers[at] = time.monotonic() + 3
        if typing is None:
            await self._emit("interactive", [click])
            return
        assert len(typing) <= 3000, "Slack's text input takes no more"
        await self.sockets.deliver("interactive", click)
        view = await until(lambda: self.api.views.get(at), seconds=3)
        field = view["blocks"][0]
        values = {field["block_id"]: {field["element"]["action_id"]: {"value": typing}}}
        view = {**view, "state": {"values": values}}
        await self._emit("interactive", [{"type": "view_submission", **who, "view": view}])

    # What people see

    def posts(self, thread, *, deleted=False):
        posts = [sent.post for sent in self.workspace.sent.values() if sent.thread == thread]
        return [post for post in posts if deleted or not post.deleted]

    def whispers(self, person):
        return [text for user, text in self.workspace.whispers if user == self.person_id(person)]

    def reactions(self, thread, message_id):
        message = self.workspace.channels[thread.channel].messages[message_id]
        return [_EMOJI.get(each["name"], each["name"]) for each in message.get("reactions", ())]

    def threads(self):
        return list(dict.fromkeys(sent.thread for sent in self.workspace.sent.values()))

    def person_id(self, person):
        return self.workspace.user(person)["id"]

    def role_id(self, role):
        return f"S0{role.upper()}"

    @property
    def ack_latencies(self):
        return self.sockets.ack_latencies

    # Set-up and faults

    def add_person(self, name, *, outsider=False, bot=False, roles=()):
        """Roles are user groups, and go by name: see `role_id`."""
        user = self.workspace.user(name)
        user.update(team_id="T0OTHER" if outsider else TEAM, is_bot=bot)
        for role in roles:
            self.workspace.groups.setdefault(self.role_id(role), []).append(user["id"])

    def fail(self, kind, *, times=1, on=None):
        """Fail the next "send", "edit", "upload" or "history", any of them, or a named method."""
        assert kind in ("429", "500", "hang", "late", "garbage", "drop_after_store")
        self.api.faults += [(kind, on)] * times

    @property
    def pending_faults(self):
        return self.api.faults

    @property
    def refuse_uploads(self):
        return self.api.refuse_uploads

    @refuse_uploads.setter
    def refuse_uploads(self, refuse):
        self.api.refuse_uploads = refuse

    async def disconnect(self):
        await self.sockets.disconnect()

    def go_deaf(self):
        """Stop reading the open sockets, as a network does that loses every packet."""
        for transport in self.sockets.transports:
            transport.pause_reading()

    async def redeliver(self):
        """Send every event so far again, as a retry."""
        sent = self.sockets.delivered
        await self.sockets.retry([payload for kind, payload in sent if kind == "events_api"])

    def delete_thread(self, thread):
        messages = self.workspace.channels[thread.channel].messages
        for ts, message in list(messages.items()):
            if message.get("thread_ts", ts) == thread.ts:
                del messages[ts]

    def forbid(self, thread):
        self.api.forbidden.add(thread)

    # Events

    async def _say(self, channel, thread_ts, person, text, files, mention, **fields):
        user = self.workspace.user(person)
        channel.members.add(user["id"])
        if user["is_bot"]:
            fields["bot_id"] = f"B{user['id']}"
        if files:
            uploads = [self.workspace.new_file(name, len(d), d) for name, d in files.items()]
            fields |= {"subtype": "file_share", "files": [upload.json() for upload in uploads]}
        text = self.workspace.on_the_wire(text, mention)
        message = self.workspace.add(channel, thread_ts, user=user["id"], text=text, **fields)
        events = [*_mention_twin(channel, message), _event(channel, message)]
        if int(message["ts"][-1]) % 2:  # either twin may come first
            events.reverse()
        await self._emit("events_api", [self._callback(e) for e in events], keep=not thread_ts)
        return message["ts"]

    async def _emit(self, kind, payloads, keep=True):
        fault = self.event_fault() if self.event_fault else None

        async def deliver(delay=0, attempt=0):
            await asyncio.sleep(delay)
            await asyncio.gather(
                *(self.sockets.deliver(kind, each, attempt=attempt, keep=keep) for each in payloads)
            )

        if fault == "delay":
            self.sockets.in_background(deliver(self.event_delay, attempt=1))
        elif fault != "drop":
            await deliver()
        if fault == "duplicate":
            await deliver(attempt=1)

    def _echo(self, channel, message):
        """The bot hears its own post, and that the root of the thread has a new reply."""
        events = [_event(channel, message)]
        if root := channel.messages.get(message.get("thread_ts")):
            events.append(self._change(channel, root, root))
        for event in events:
            delivery = self.sockets.deliver("events_api", self._callback(event), keep=False)
            self.sockets.in_background(delivery)

    def _change(self, channel, message, before):
        change = {"type": "message", "subtype": "message_changed", "ts": self.workspace.now()}
        return _event(channel, {**change, "message": message, "previous_message": before})

    def _callback(self, event):
        id_ = f"Ev{self.workspace.now()}"
        return {"type": "event_callback", "team_id": TEAM, "event_id": id_, "event": event}


def _event(channel, message):
    return {**deepcopy(message), "channel": channel.id, "channel_type": channel.kind}


def _mention_twin(channel, message):
    if channel.kind == "im" or f"<@{BOT_USER}>" not in message["text"]:
        return []
    return [{**deepcopy(message), "type": "app_mention", "channel": channel.id}]
