"""The Web API and the file host of the loopback Slack."""

import asyncio
import json
import time

from aiohttp import web

from bots.slack.setup import SCOPES
from tests.servers import slack_limits
from tests.servers.slack_limits import SlackError, require
from tests.servers.slack_workspace import BOT, BOT_USER, SITE, TEAM, Thread, shown

BOT_TOKEN, APP_TOKEN = "xoxb-loopback", "xapp-loopback"

_FAULT_GROUPS = {
    "chat.postMessage": "send",
    "chat.postEphemeral": "send",
    "chat.update": "edit",
    "files.completeUploadExternal": "upload",
    "conversations.history": "history",
    "conversations.replies": "history",
}
_NEEDS = {  # for a call about a channel, the scope depends on the kind of channel
    "chat.delete": "chat:write",
    "chat.postEphemeral": "chat:write",
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "conversations.history": "{kind}:history",
    "conversations.info": "{kind}:read",
    "conversations.members": "{kind}:read",
    "conversations.replies": "{kind}:history",
    "files.completeUploadExternal": "files:write",
    "files.getUploadURLExternal": "files:write",
    "files.info": "files:read",
    "reactions.add": "reactions:write",
    "usergroups.list": "usergroups:read",
    "users.conversations": "channels:read",
    "users.info": "users:read",
}


class Api:
    """One method for each of Slack's: `chat.update` is `chat_update`, given its arguments."""

    def __init__(self, workspace, announce):
        self.workspace = workspace
        self._announce = announce  # called with each message of the bot's
        self.scopes = set(SCOPES)
        self.calls = []  # (method, arguments, time)
        self.rejections = []  # (method, error)
        self.unfurled = []  # texts posted with a link and with previews left on
        self.faults = []  # (kind, on)
        self.forbidden = set()  # threads
        self.triggers = {}  # id -> when it expires
        self.views = {}  # by trigger id
        self.page_size = 100
        self.retry_after = 0
        self.share_delay = 0.02
        self.limit_rates = False  # off unless asked for, as tests talk faster than people do
        self.refused_blocks = set()  # by type
        self.most_in_blocks = 13_200  # characters in a post's blocks together
        self.refuse_uploads = False
        self.sign_in_page = False
        self.closing = asyncio.Event()
        self.landing = asyncio.Event()  # a "late" call takes effect once this is set

    def routes(self):
        return [
            web.route("*", "/api/{method}", self._call),
            web.post("/upload/{file}", self._take_file),
            web.get("/files/{file}", self._serve_file),
        ]

    async def _call(self, request):
        method = request.match_info["method"]
        is_json = request.content_type == "application/json"
        arguments = {**request.query, **(await request.json() if is_json else await request.post())}
        self.calls.append((method, arguments, time.monotonic()))
        fault = self._next_fault(method)
        if fault == "429" or self._is_over_rate(method):
            headers = {"Retry-After": str(self.retry_after if fault else 60)}
            answer = {"ok": False, "error": "ratelimited"}
            return web.json_response(answer, status=429, headers=headers)
        if fault == "late":
            await self.landing.wait()
        if fault == "hang":
            await self.closing.wait()
        if fault in ("500", "hang"):
            return web.Response(status=500, text="Server error", content_type="text/html")
        if fault == "garbage":
            return web.Response(text='{"ok": tr', content_type="application/json")
        answer = self._answer(method, arguments, request.headers.get("Authorization"))
        if fault == "drop_after_store" and request.transport:
            request.transport.abort()
        return web.json_response(answer, headers={"x-oauth-scopes": ",".join(self.scopes)})

    def _next_fault(self, method):
        group = _FAULT_GROUPS.get(method)
        for kind, on in self.faults:
            if on == method or (group and on in (group, None)):
                self.faults.remove((kind, on))
                return kind
        return None

    def _is_over_rate(self, method):
        if not self.limit_rates or method not in slack_limits.CALLS_PER_MINUTE:
            return False
        recent = sum(name == method and at > time.monotonic() - 60 for name, _, at in self.calls)
        return recent > slack_limits.CALLS_PER_MINUTE[method]

    def _answer(self, method, arguments, authorization):
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        channel = self.workspace.channels.get(arguments.get("channel"))
        kind = {"im": "im", "group": "groups"}.get(channel and channel.kind, "channels")
        scope = _NEEDS.get(method, "").format(kind=kind)
        try:
            require(authorization == f"Bearer {token}", "invalid_auth")
            require(not scope or scope in self.scopes, "missing_scope")
            require(hasattr(self, name := method.replace(".", "_").lower()), "unknown_method")
            if "channel" in arguments:
                require(channel and (channel.has_bot or kind == "channels"), "channel_not_found")
                require(channel.has_bot or "history" not in scope, "not_in_channel")
                arguments = {**arguments, "channel": channel}
            return {"ok": True, **getattr(self, name)(**arguments)}
        except SlackError as error:
            self.rejections.append((method, str(error)))
            needed = {"needed": scope} if str(error) == "missing_scope" else {}
            return {"ok": False, "error": str(error), **needed}

    def apps_connections_open(self):
        return {"url": f"{self.workspace.url.replace('http', 'ws')}/socket"}

    def auth_test(self):
        return {"team_id": TEAM, "user_id": BOT_USER, "bot_id": BOT, "url": SITE}

    def chat_postmessage(self, channel, text="", blocks=(), thread_ts=None, metadata=None, **rest):
        self._check_thread(channel, thread_ts, "cannot_reply_to_message")
        slack_limits.check_message(text, blocks, max_text=40_000)
        require(not self.refused_blocks & {block["type"] for block in blocks}, "invalid_blocks")
        require(slack_limits.characters_in(blocks) <= self.most_in_blocks, "msg_blocks_too_long")
        previews = rest.get("unfurl_links", True) or rest.get("unfurl_media", True)
        if previews and "://" in shown(text, blocks):
            self.unfurled.append(shown(text, blocks))
        kept = {"metadata": metadata} if metadata and "." not in metadata["event_type"] else {}
        kept |= {"attachments": rest["attachments"]} if rest.get("attachments") else {}
        message = self.workspace.add_from_bot(channel, thread_ts, text=text, blocks=blocks, **kept)
        self._announce(channel, message)
        return {"channel": channel.id, "ts": message["ts"], "message": message}

    def chat_postephemeral(self, channel, user, text="", blocks=(), thread_ts=None, **_):
        self._check_thread(channel, thread_ts, "cannot_reply_to_message")
        slack_limits.check_message(text, blocks, max_text=40_000)
        if not thread_ts or channel.messages[thread_ts].get("reply_count"):  # or it is never shown
            self.workspace.whispers.append((user, shown(text, blocks)))
        return {"message_ts": self.workspace.now()}

    def chat_update(self, channel, ts, text="", blocks=(), **_):
        message = self._own_message(channel, ts, "cant_update_message")
        slack_limits.check_message(text, blocks, max_text=4000)
        post = self.workspace.sent[ts].post
        post.earlier_texts.append(post.text)
        message.update(text=text, blocks=blocks)
        self.workspace.show(message)
        return {"channel": channel.id, "ts": ts}

    def chat_delete(self, channel, ts):
        self._own_message(channel, ts, "cant_delete_message")
        del channel.messages[ts]
        self.workspace.sent[ts].post.deleted = True
        return {"channel": channel.id, "ts": ts}

    def chat_getpermalink(self, channel, message_ts):
        require(message_ts in channel.messages, "message_not_found")
        path = f"archives/{channel.id}/p{message_ts.replace('.', '')}"
        return {"permalink": SITE + path}

    def reactions_add(self, channel, timestamp, name):
        require(timestamp in channel.messages, "message_not_found")
        reactions = channel.messages[timestamp].setdefault("reactions", [])
        require({"name": name} not in reactions, "already_reacted")
        reactions.append({"name": name})
        return {}

    def views_open(self, trigger_id, view):
        require(trigger_id not in self.views, "exchanged_trigger_id")
        require(self.triggers.get(trigger_id, 0) > time.monotonic(), "expired_trigger_id")
        slack_limits.check_view(view)
        self.views[trigger_id] = {**view, "id": f"V{len(self.views) + 1:08}"}
        return {"view": self.views[trigger_id]}

    def conversations_replies(self, channel, ts, oldest="0", include_all_metadata="0", **paging):
        self._check_thread(channel, ts, "thread_not_found")
        replies = [each for each in _after(channel, oldest) if each.get("thread_ts") == ts]
        page = self._page("messages", [each for each in replies if each["ts"] != ts], **paging)
        page["messages"].insert(0, channel.messages[ts])  # on every page, however old it is
        return _with_metadata(page, include_all_metadata)

    def conversations_history(
        self, channel, oldest="0", latest="inf", include_all_metadata="0", **paging
    ):
        within = (each for each in _after(channel, oldest) if float(each["ts"]) < float(latest))
        top = [each for each in within if each.get("thread_ts") in (None, each["ts"])]
        return _with_metadata(self._page("messages", top[::-1], **paging), include_all_metadata)

    def conversations_info(self, channel):
        flags = {"is_private": channel.kind == "group", "is_ext_shared": False}
        flags |= {channel.shared: True} if channel.shared else {}
        return {"channel": {"id": channel.id, "name": channel.name, **flags}}

    def users_conversations(self, types, **paging):
        kinds = {"public_channel": "channel", "private_channel": "group"}
        wanted = [kinds[name] for name in types.split(",")]
        own = (c for c in self.workspace.channels.values() if c.has_bot and c.kind in wanted)
        return self._page("channels", [{"id": c.id, "name": c.name} for c in own], **paging)

    def conversations_members(self, channel, **paging):
        return self._page("members", [BOT_USER, *sorted(channel.members)], **paging)

    def users_info(self, user):
        found = [each for each in self.workspace.users.values() if each["id"] == user]
        require(found, "user_not_found")
        return {"user": found[0]}

    def usergroups_list(self, include_users="0"):
        groups = self.workspace.groups.items()
        wanted = include_users == "1"
        return {"usergroups": [{"id": id_, "users": users * wanted} for id_, users in groups]}

    def files_getuploadurlexternal(self, filename, length):
        require(not self.refuse_uploads, "file_uploads_disabled")
        require(int(length) > 0, "missing_argument")
        file = self.workspace.new_file(filename, int(length))
        return {"file_id": file.id, "upload_url": f"{self.workspace.url}/upload/{file.id}"}

    def files_completeuploadexternal(self, files, channel_id, thread_ts=None):
        channel = self.workspace.channels[channel_id]
        self._check_thread(channel, thread_ts, "cannot_reply_to_message")
        file = self.workspace.files[json.loads(files)[0]["id"]]
        require(file.data is not None and len(file.data) == file.size, "file_not_found")

        def share():
            message = self.workspace.add_from_bot(channel, thread_ts, text="", files=[file.json()])
            scope = "public" if channel.kind == "channel" else "private"
            file.shares = {scope: {channel.id: [{"ts": message["ts"], "thread_ts": thread_ts}]}}
            self._announce(channel, message)

        asyncio.get_running_loop().call_later(self.share_delay, share)
        return {"files": [{"id": file.id, "title": file.name}]}

    def files_info(self, file):
        require(upload := self.workspace.files.get(file), "file_not_found")
        return {"file": {**upload.json(), "shares": upload.shares}}

    async def _take_file(self, request):
        self.workspace.files[request.match_info["file"]].data = await request.read()
        return web.Response(text="OK")

    async def _serve_file(self, request):
        if self.sign_in_page or request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}":
            return web.Response(
                text="<!DOCTYPE html><title>Sign in</title>", content_type="text/html"
            )
        file = self.workspace.files[request.match_info["file"]]
        kind = "text/html" if file.name.endswith(".html") else "application/octet-stream"
        return web.Response(body=file.data, content_type=kind)

    def _check_thread(self, channel, ts, if_missing):
        require(Thread(channel.id, ts) not in self.forbidden, "not_in_channel")
        require(ts is None or ts in channel.messages, if_missing)

    def _own_message(self, channel, ts, if_not_own):
        require(ts in channel.messages, "message_not_found")
        require(ts in self.workspace.sent, if_not_own)
        require(self.workspace.sent[ts].thread not in self.forbidden, "not_in_channel")
        return channel.messages[ts]

    def _page(self, field, items, cursor="0", limit="100"):
        end = int(cursor) + min(int(limit), self.page_size)
        following = {"next_cursor": str(end) if end < len(items) else ""}
        return {field: items[int(cursor) : end], "response_metadata": following}


def _after(channel, oldest):
    return [one for ts, one in sorted(channel.messages.items()) if float(ts) > float(oldest)]


def _with_metadata(page, wanted):
    if wanted == "1":
        return page
    bare = [{k: v for k, v in each.items() if k != "metadata"} for each in page["messages"]]
    return {**page, "messages": bare}
