"""Links into a chat. They are read through the chat's API, and never fetched as web pages."""

import re
from typing import NamedTuple

from yarl import URL

_SLACK_HOST = re.compile(r"(?:^|\.)slack(?:-gov)?\.com$")
_SLACK_PERMALINK = re.compile(r"/archives/(?P<channel>[CDG][A-Z0-9]+)(?:/p(?P<digits>\d{16}))?/?")
_SLACK_CLIENT = re.compile(
    r"/client/\w+/(?P<channel>[CDG][A-Z0-9]+)(?:/thread/\w+-(?P<ts>\d+\.\d{6}))?.*"
)
_SLACK_TS = re.compile(r"\d+\.\d{6}")
_DISCORD_HOST = re.compile(r"(?:^|\.)discord(?:app)?\.com$")
_DISCORD_PATH = re.compile(r"/channels/(\d{1,19}|@me)/(\d{1,19})(?:/(\d{1,19}))?/?")


class ChatLink(NamedTuple):
    platform: str
    workspace: str  # empty where the link does not give its id
    channel: str  # on Discord, it may be a thread
    message: str  # on Slack, the first of its thread; empty for a whole channel


def chat_link(link: str) -> ChatLink | None:
    try:
        url = URL(link)
        host = url.host or ""
    except ValueError:
        return None
    if _DISCORD_HOST.search(host) and (found := _DISCORD_PATH.fullmatch(url.path)):
        return ChatLink("discord", found[1], found[2], found[3] or "")
    is_slack = bool(_SLACK_HOST.search(host))
    if is_slack and (found := _SLACK_CLIENT.fullmatch(url.path)):
        return ChatLink("slack", "", found["channel"], found["ts"] or "")
    # The path of a message's link is Slack's own, also behind a company's proxy.
    if (found := _SLACK_PERMALINK.fullmatch(url.path)) and (is_slack or found["digits"]):
        digits, root = found["digits"], _SLACK_TS.fullmatch(url.query.get("thread_ts", ""))
        own = f"{digits[:10]}.{digits[10:]}" if digits else ""
        return ChatLink("slack", "", found["channel"], root[0] if root else own)
    return None
