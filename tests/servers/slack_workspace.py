"""The people, channels and messages of the loopback Slack."""

import re
import time
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.sax.saxutils import escape

from tests.servers import slack_limits
from tests.servers.chat import Post

TEAM, BOT_USER, BOT = "T0TEAM", "U0COPYDESK", "B0COPYDESK"
SITE = "https://team.slack.example/"


class Thread(NamedTuple):
    channel: str
    ts: str  # also the id of its first message


@dataclass
class Channel:
    id: str
    name: str
    members: set = field(default_factory=set)
    messages: dict = field(default_factory=dict)  # by ts, oldest first
    has_bot: bool = True
    shared: str = ""  # the flag that says how, such as "is_ext_shared"

    @property
    def kind(self):
        if self.id.startswith("D"):
            return "im"
        return "group" if self.name.startswith("private") else "channel"


@dataclass
class Upload:
    id: str
    name: str
    size: int
    url: str
    data: bytes | None = None
    shares: dict = field(default_factory=dict)

    def json(self):
        urls = {"url_private": self.url, "url_private_download": self.url}
        return {"id": self.id, "name": self.name, "size": self.size, "mode": "hosted", **urls}


@dataclass
class Sent:
    """A message from the bot, with what a test may want to know about it."""

    thread: Thread
    post: Post
    buttons: dict = field(default_factory=dict)  # by label: all that it has ever had


class Workspace:
    def __init__(self):
        self.url = ""
        self.users = {}  # by name
        self.groups = {}  # id -> user ids
        self.channels = {}  # by id
        self.files = {}  # by id
        self.sent = {}  # by ts
        self.whispers = []  # (user id, text)
        self._microseconds = 0

    def now(self):
        """A timestamp later than any before it."""
        self._microseconds = max(self._microseconds + 1, time.time_ns() // 1000)
        return f"{self._microseconds // 10**6}.{self._microseconds % 10**6:06}"

    def user(self, name):
        new = {
            "id": f"U{len(self.users) + 1:08}",
            "team_id": TEAM,
            "profile": {"display_name": name, "real_name": name},
            "is_admin": name == "Root",
            "is_bot": False,
        }
        return self.users.setdefault(name, new)

    def channel(self, name, prefix="C"):
        for channel in self.channels.values():
            if (channel.name, channel.id[0]) == (name, prefix):
                return channel
        channel = Channel(f"{prefix}{len(self.channels) + 1:08}", name)
        return self.channels.setdefault(channel.id, channel)

    def new_file(self, name, size, data=None):
        id_ = f"F{len(self.files) + 1:08}"
        return self.files.setdefault(id_, Upload(id_, name, size, f"{self.url}/files/{id_}", data))

    def add(self, channel, thread_ts, **fields):
        message = {"type": "message", "ts": self.now(), "team": TEAM, **fields}
        if thread_ts:
            message["thread_ts"] = thread_ts
            if root := channel.messages.get(thread_ts):
                root.update(thread_ts=thread_ts, reply_count=root.get("reply_count", 0) + 1)
                root["latest_reply"] = max(root.get("latest_reply", ""), message["ts"])
        channel.messages[message["ts"]] = message
        return message

    def add_from_bot(self, channel, thread_ts, **fields):
        message = self.add(channel, thread_ts, user=BOT_USER, bot_id=BOT, **fields)
        ts = message["ts"]
        files = [self.files[file["id"]] for file in message.get("files", ())]
        post = Post(ts, files={file.name: file.data for file in files})
        self.sent[ts] = Sent(Thread(channel.id, thread_ts or ts), post)
        self.show(message)
        return message

    def show(self, message):
        """Bring a `Post` up to date with the bot's message."""
        sent, blocks = self.sent[message["ts"]], message.get("blocks", [])
        attached = [block for one in message.get("attachments", ()) for block in one["blocks"]]
        buttons = {one["text"]["text"]: one for one in slack_limits.buttons_of(blocks + attached)}
        names = {user["id"]: name for name, user in self.users.items()}
        pinged = [names.get(each, each) for each in slack_limits.mentions(message["text"], blocks)]
        sent.buttons |= buttons
        sent.post.text = shown(message["text"], blocks)
        sent.post.buttons = list(buttons)
        sent.post.pings = list(dict.fromkeys(sent.post.pings + pinged))

    def on_the_wire(self, typed, mention=False):
        """Typed text as Slack passes it on."""

        def token(match):
            if match["url"]:
                return f"<{match['url']}>"
            if match["channel"]:  # Slack no longer sends the name along
                named = (c for c in self.channels.values() if c.name == match["channel"])
                return next((f"<#{c.id}|>" for c in named if c.kind != "im"), match[0])
            name = match["name"]
            if name in ("here", "channel", "everyone"):
                return f"<!{name}>"
            if name == "Copydesk":
                return f"<@{BOT_USER}>"
            is_person = name in self.users or name[0].isupper()
            return f"<@{self.user(name)['id']}>" if is_person else match[0]

        pattern = r"(?P<url>https?://[!-~]*[\w/])|(?<![A-Za-z0-9])@(?P<name>\w+)"
        pattern += r"|#(?P<channel>[a-z][a-z0-9-]*)"
        return re.sub(pattern, token, escape(f"@Copydesk {typed}".strip() if mention else typed))


def shown(text, blocks):
    sections = [block["text"] for block in blocks if block["type"] == "section"]
    plain = [section["text"] for section in sections if section["type"] == "plain_text"]
    return "\n\n".join([*slack_limits.markdown_of(blocks), *plain]) if blocks else text
