"""The loopback Discord's REST routes."""

import json
import time

from aiohttp import web

from tests.servers.chat import Post
from tests.servers.discord_limits import Refusal, answer, check_form, check_length, check_message
from tests.servers.discord_world import DM, FORUM, PUBLIC_THREAD, Channel, Record, now, snowflake

MESSAGE_CONTENT_FLAG = 1 << 19
NONCE_SECONDS = 180
MODAL = 9
BODY = web.RequestKey("body", dict)
FILES = web.RequestKey("files", dict)


class Api:
    def __init__(self, chat):
        self.chat = chat
        self.world = chat.world
        self.commands = {}  # the slash commands, by name
        self.nonces = {}  # nonce -> (when, record)
        self.interactions = {}  # id -> the future of its first response

    def application(self):
        message = "/channels/{channel_id}/messages/{message_id}"
        routes = [
            ("GET", "/users/@me", self.get_self),
            ("GET", "/oauth2/applications/@me", self.get_application),
            ("PUT", "/applications/{application_id}/commands", self.set_commands),
            ("GET", "/users/@me/guilds", self.list_guilds),
            ("POST", "/users/@me/channels", self.open_dm),
            ("GET", "/guilds/{guild_id}", self.get_guild),
            ("GET", "/guilds/{guild_id}/members/{user_id}", self.get_member),
            ("GET", "/users/{user_id}", self.get_user),
            ("GET", "/guilds/{guild_id}/threads/active", self.list_threads),
            ("GET", "/guilds/{guild_id}/channels", self.list_channels),
            ("GET", "/channels/{channel_id}/threads/archived/public", self.list_archived),
            ("GET", "/channels/{channel_id}", self.get_channel),
            ("PATCH", "/channels/{channel_id}", self.edit_thread),
            ("POST", "/channels/{channel_id}/threads", self.start_post),
            ("GET", "/channels/{channel_id}/thread-members/{user_id}", self.get_thread_member),
            ("GET", "/channels/{channel_id}/messages", self.history),
            ("POST", "/channels/{channel_id}/messages", self.send),
            ("GET", message, self.get_message),
            ("PATCH", message, self.edit),
            ("DELETE", message, self.delete),
            ("POST", f"{message}/threads", self.start_thread),
            ("PUT", f"{message}/reactions/{{emoji_name}}/@me", self.react),
            ("POST", "/interactions/{interaction_id}/{interaction_token}/callback", self.respond),
        ]
        app = web.Application(middlewares=[self.front_door], client_max_size=25 * 1024 * 1024)
        app.add_routes(web.route(verb, f"/api/v10{path}", serve) for verb, path, serve in routes)
        app.router.add_get("/gateway", self.chat.gateway.serve)
        app.router.add_get("/attachments/{message_id}/{index}", self.get_file)
        return app

    @web.middleware
    async def front_door(self, request, handler):
        if not request.path.startswith("/api/") or request.match_info.http_exception:
            return await handler(request)
        request[BODY], request[FILES] = await read_body(request)
        route = request.match_info.route.resource.canonical.removeprefix("/api/v10")
        self.chat.requests.append((request.method, route, request[BODY]))
        call = "upload" if request[FILES] else request.match_info.handler.__name__
        try:
            if call != "respond" and request.headers["Authorization"] != f"Bot {self.chat.token}":
                raise Refusal(401, 0, "401: Unauthorized")
            if call in ("respond", "get_self", "get_application", "set_commands"):
                return await handler(request)
            return await self.chat.faults.apply(call, request, handler)
        except Refusal as refusal:
            return refusal.response

    async def get_self(self, request):
        return answer(self.world.bot.user)

    async def get_application(self, request):
        blank = dict.fromkeys(["description", "icon", "bot_public", "bot_require_code_grant"])
        flags = MESSAGE_CONTENT_FLAG if self.chat.message_content_intent else 0
        names = {"id": self.world.bot.id, "name": "Copydesk", "owner": self.world.owner.user}
        return answer(blank | names | {"verify_key": "", "flags": flags} | self.chat.application)

    async def set_commands(self, request):
        self.commands = {command["name"]: command for command in request[BODY]}
        return answer(request[BODY])

    async def list_guilds(self, request):
        return answer([self.world.guild_payload()] if self.world.bot.is_member else [])

    async def open_dm(self, request):
        account = self.world.accounts[str(request[BODY]["recipient_id"])]
        return answer(self.world.channel_payload(self.world.dm_channel(account)))

    async def get_guild(self, request):
        return answer(self.world.guild_payload())

    async def get_member(self, request):
        account = self.world.accounts.get(request.match_info["user_id"])
        if not (account and account.is_member):
            raise Refusal(404, 10007, "Unknown Member")
        return answer(account.member | {"user": account.user})

    async def get_user(self, request):
        return answer(self.world.accounts[request.match_info["user_id"]].user)

    async def list_threads(self, request):
        return answer({"threads": self.world.active_threads(), "members": []})

    async def list_channels(self, request):
        return answer(self.world.guild_at_connect()["channels"])

    async def list_archived(self, request):
        parent = self._channel(request)
        own = (c for c in self.world.channels.values() if c.parent is parent and c.archived)
        threads = [self.world.channel_payload(c) for c in own if c.type == PUBLIC_THREAD]
        return answer({"threads": threads, "members": [], "has_more": False})

    async def get_channel(self, request):
        return answer(self.world.channel_payload(self._channel(request)))

    async def edit_thread(self, request):
        thread = self._unlocked(self._channel(request))
        self.world.set_archived(thread, request[BODY]["archived"])
        return answer(self.world.channel_payload(thread))

    async def get_thread_member(self, request):
        thread, user_id = self._channel(request), request.match_info["user_id"]
        if user_id not in thread.insiders:
            raise Refusal(404, 10007, "Unknown Member")
        return answer({"id": thread.id, "user_id": user_id, "join_timestamp": now(), "flags": 0})

    async def start_thread(self, request):
        starter = self._record(request)
        check_length("name", request[BODY]["name"], 100)
        if starter.channel.parent or starter.channel.type == DM:
            raise Refusal(400, 50024, "Cannot execute action on this channel type")
        if (thread := self.world.channels.get(starter.id)) and not thread.deleted:
            raise Refusal(400, 160004, "A thread has already been created for this message")
        thread = self.world.start_thread(starter, request[BODY]["name"], self.world.bot)
        return answer(self.world.channel_payload(thread), 201)

    async def start_post(self, request):
        forum, body, bot = self._channel(request), request[BODY], self.world.bot
        check_length("name", body["name"], 100)
        check_message(body["message"], {})
        if not (tags := body.get("applied_tags")):
            raise Refusal(400, 40067, "A tag is required to create a forum post in this channel")
        post = self.world.add_channel(Channel(PUBLIC_THREAD, body["name"], forum, bot, tags=tags))
        first = self.world.message_payload(self._store(post, Post(post.id), body["message"]))
        return answer(self.world.channel_payload(post) | {"message": first}, 201)

    async def history(self, request):
        records = [r for r in self.world.messages(self._channel(request).id) if not r.post.deleted]
        limit = int(request.query.get("limit", 50))
        if not 1 <= limit <= 100 or int(request.query.get("after", 0)) < 0:
            raise Refusal(400, 50035, "Invalid Form Body")
        if "after" in request.query:
            page = [r for r in records if int(r.id) > int(request.query["after"])][:limit]
        else:
            page = [r for r in records if int(r.id) < int(request.query.get("before", 2**64))]
        return answer([self.world.message_payload(record) for record in page[-limit:][::-1]])

    async def get_message(self, request):
        return answer(self.world.message_payload(self._record(request)))

    async def send(self, request):
        channel, body, files = self._unlocked(self._channel(request)), request[BODY], request[FILES]
        if channel.type == FORUM:
            raise Refusal(400, 50008, "Cannot send messages in a non-text channel")
        if channel.type == DM and not channel.owner.accepts_dms:
            raise Refusal(403, 50007, "Cannot send messages to this user")
        if files and self.chat.refuse_uploads:
            raise Refusal(403, 50013, "Missing Permissions")
        check_message(body, files)
        sent_at, record = self.nonces.get(body.get("nonce"), (0, None))
        if not (body.get("enforce_nonce") and time.time() - sent_at < NONCE_SECONDS):
            record = self._store(channel, Post(snowflake(), files=files), body)
            self.nonces[body.get("nonce")] = time.time(), record
        return answer(self.world.message_payload(record))

    async def edit(self, request):
        record = self._changeable(request)
        if record.author is not self.world.bot:
            raise Refusal(403, 50005, "Cannot edit a message authored by another user")
        body = {"content": record.post.text, "components": record.components} | request[BODY]
        check_message(body, record.post.files)
        record.post.earlier_texts.append(record.post.text)
        record.edited_at = now()
        self._fill(record, body)
        self.world.announce("MESSAGE_UPDATE", self.world.message_payload(record, live=True))
        return answer(self.world.message_payload(record))

    async def delete(self, request):
        self._record(request).post.deleted = True
        return web.Response(status=204)

    async def react(self, request):
        record, emoji = self._changeable(request), request.match_info["emoji_name"]
        if emoji not in record.reactions:
            record.reactions.append(emoji)
        return web.Response(status=204)

    async def respond(self, request):
        key, body = request.match_info["interaction_id"], request[BODY]
        response = self.interactions[key]
        if response.cancelled():
            raise Refusal(404, 10062, "Unknown interaction")
        if response.done():
            raise Refusal(400, 40060, "Interaction has already been acknowledged")
        if body["type"] == MODAL:
            check_form(body["data"])
        response.set_result(body)
        return answer({"interaction": {"id": key, "type": 3}})

    async def get_file(self, request):
        if request.query["ex"] != str(self.world.link_generation):
            return web.Response(status=404, text="This content is no longer available.")
        files = self.world.records[request.match_info["message_id"]].post.files
        return web.Response(body=list(files.values())[int(request.match_info["index"])])

    def _store(self, channel, post, body):
        record = Record(channel, self.world.bot, post)
        self._fill(record, body)
        return self.world.store(record)

    def _fill(self, record, body):
        post = record.post
        post.text = (body.get("content") or "").strip()
        record.flags = body.get("flags", record.flags)
        record.components = body.get("components") or []
        post.buttons = [item["label"] for row in record.components for item in row["components"]]
        record.buttons_ever |= dict.fromkeys(post.buttons, record.components)
        # Whether an edit notifies is not documented, so it is taken to.
        pings = self.world.pings(post.text, body.get("allowed_mentions"))
        post.pings += [name for name in pings if name not in post.pings]

    def _channel(self, request):
        channel = self.world.channels.get(request.match_info["channel_id"])
        if channel is None or channel.deleted:
            raise Refusal(404, 10003, "Unknown Channel")
        if channel.id in self.chat.forbidden:
            raise Refusal(403, 50001, "Missing Access")
        return channel

    def _record(self, request):
        channel = self._channel(request)
        record = self.world.records.get(request.match_info["message_id"])
        if record is None or record.post.deleted or record.channel is not channel:
            raise Refusal(404, 10008, "Unknown Message")
        return record

    def _changeable(self, request):
        record = self._record(request)
        if record.channel.archived:
            raise Refusal(400, 50083, "Thread is archived")
        return record

    def _unlocked(self, channel):
        if channel.locked:
            raise Refusal(403, 160005, "Thread is locked")
        return channel


async def read_body(request):
    """The JSON of a request, and its files."""
    if request.content_type != "multipart/form-data":
        return (await request.json() if request.can_read_body else None), {}
    body, files = None, {}
    async for part in await request.multipart():
        if part.name == "payload_json":
            body = json.loads(await part.read())
        else:
            files[part.filename] = bytes(await part.read())
    return body, files
