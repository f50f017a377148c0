"""Slack's channels and threads as sources."""

import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bots.conversations import CannotRead, Conversation, Said, Wanted
from bots.events import Place
from bots.slack.directory import Directory
from bots.slack.incoming import SPOKEN, Identity, is_direct
from bots.slack.material import all_words
from bots.slack.mrkdwn import USER
from bots.slack.web import Json, Rejected, Web, ignoring, pages
from memory.routines import Exposure

# History lists a thread under its first message alone, so one that has come back to life is
# found only by looking at older messages.
REVIVED_SECONDS = 30 * 86_400
MOST_OLDER = 1000
_CHANNEL_ID = re.compile(r"[CG][A-Z0-9]{8,}")


@dataclass(frozen=True)
class History:
    web: Web
    me: Identity
    directory: Directory
    site: str  # the workspace's address

    async def conversation(self, place: Place, person_id: str, wanted: Wanted) -> Conversation:
        with _explained():
            channel = wanted.channel or await self._named(wanted.name)
            info = (await self.web.conversations_info(channel=channel))["channel"]
            is_open = not (
                is_direct(channel) or any(map(info.get, ("is_private", "is_im", "is_mpim")))
            )
            if not await self._may_read(person_id, channel, is_open=is_open):
                raise CannotRead("no_access")
            exposures = set[Exposure]()
            if channel != place.channel and place.audience != "direct":
                if not is_open:
                    exposures.add("private_source")
                if await self._is_shared(place.channel):
                    exposures.add("shared_channel")
        return Conversation(
            channel=channel,
            name="DM" if is_direct(channel) else f"#{info['name']}",
            url=self._url(channel, wanted.message),
            is_thread=bool(wanted.message),
            is_direct=is_direct(channel),
            exposures=frozenset(exposures),
            threads=self._threads(channel, wanted, place),
        )

    async def _named(self, name: str) -> str:
        if _CHANNEL_ID.fullmatch(name):  # a mention that came without its name
            return name
        kinds = "public_channel,private_channel"
        async for channel in pages(self.web.users_conversations, "channels", types=kinds):
            if channel["name"].casefold() == name.casefold():
                return str(channel["id"])
        raise CannotRead("no_access")

    async def _may_read(self, person_id: str, channel: str, *, is_open: bool) -> bool:
        """Nothing here is remembered: who has just left a channel can no longer read it."""
        user = Json()
        with ignoring("user_not_found", "user_not_visible"):
            user = (await self.web.users_info(user=person_id))["user"]
        if user.get("deleted"):
            return False
        is_guest = user.get("is_restricted") or user.get("is_ultra_restricted")
        if is_open and user.get("team_id") == self.me.team_id and not is_guest:
            return True
        members = pages(self.web.conversations_members, "members", channel=channel)
        return person_id in [member async for member in members]

    async def _is_shared(self, channel: str) -> bool:
        """With another organisation or workspace, even one that has yet to accept."""
        info = (await self.web.conversations_info(channel=channel))["channel"]
        return any(map(info.get, ("is_ext_shared", "is_pending_ext_shared", "is_org_shared")))

    async def _threads(
        self, channel: str, wanted: Wanted, place: Place
    ) -> AsyncGenerator[list[Said]]:
        with _explained():
            if wanted.message:
                yield await self._said(channel, await self._whole_thread(channel, wanted.message))
                return
            async for first in self._first_messages(channel, wanted):
                if (channel, first["ts"]) != (place.channel, place.thread):
                    replies = await self._replies(channel, first, wanted.since)
                    # An old thread is news only if somebody has added to it in the period.
                    times = (float(one["ts"]) for one in (first, *replies) if self._counts(one))
                    if any(wanted.since <= time <= wanted.until for time in times):
                        yield await self._said(channel, [first, *replies])

    async def _first_messages(self, channel: str, wanted: Wanted) -> AsyncIterator[Json]:
        """Those of the period, and then older ones that have replies since it began."""
        oldest, older = max(wanted.since - REVIVED_SECONDS, 0), 0
        bounds = {"oldest": f"{oldest:.6f}", "latest": f"{wanted.until:.6f}"}
        async for one in pages(
            self.web.conversations_history, "messages", channel=channel, **bounds
        ):
            is_first = one.get("thread_ts", one["ts"]) == one["ts"]  # and no reply sent on here
            if is_first and float(one.get("latest_reply", one["ts"])) >= wanted.since:
                yield one
            older += float(one["ts"]) < wanted.since
            if older == MOST_OLDER:
                return

    async def _replies(self, channel: str, first: Json, since: float) -> list[Json]:
        if first.get("reply_count"):
            with ignoring("thread_not_found"):  # it was deleted just now
                thread = await self._thread(channel, first["ts"])
                return [one for one in thread[1:] if float(one["ts"]) >= since]
        return []

    async def _whole_thread(self, channel: str, ts: str) -> list[Json]:
        """Given a reply's own `ts`, Slack returns that reply alone."""
        thread = await self._thread(channel, ts)
        root = thread[0].get("thread_ts", ts)
        return thread if root == thread[0]["ts"] else await self._thread(channel, root)

    async def _thread(self, channel: str, ts: str) -> list[Json]:
        messages = pages(self.web.conversations_replies, "messages", channel=channel, ts=ts)
        by_time = {float(one["ts"]): one async for one in messages}  # each page repeats the first
        return [by_time[time] for time in sorted(by_time)]

    def _counts(self, message: Json) -> bool:
        """The bot's own drafts are no evidence, nor are notices of who has joined."""
        return message.get("subtype") in SPOKEN and not self.me.wrote(message)

    async def _said(self, channel: str, thread: list[Json]) -> list[Said]:
        said, root = [], thread[0]["ts"]
        for message in filter(self._counts, thread):
            text, ts = all_words(message), message["ts"]
            for user in set(USER.findall(str(message))) - {self.me.user_id}:
                text = text.replace(f"@{user}", f"@{await self.directory.name_of(user)}")
            author_id = message.get("user") or message.get("bot_id", "")
            author = message.get("username") or message.get("bot_profile", {}).get("name")
            said.append(
                Said(
                    url=self._url(channel, ts, root),
                    author_id=author_id,
                    author=author or await self.directory.name_of(author_id),
                    at=float(ts),
                    text=text.replace(f"@{self.me.user_id}", "@Copydesk"),
                    replies_to="" if ts == root else self._url(channel, root),
                )
            )
        return said

    def _url(self, channel: str, ts: str, root: str = "") -> str:
        """As `chat.getPermalink` would give it, which would cost a call for each message."""
        url = f"{self.site.rstrip('/')}/archives/{channel}"
        url += f"/p{ts.replace('.', '')}" if ts else ""
        return url if root in ("", ts) else f"{url}?thread_ts={root}&cid={channel}"


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Rejected as refusal:
        match refusal.code:
            case "channel_not_found" | "access_denied":
                raise CannotRead("no_access") from None
            case "not_in_channel":
                raise CannotRead("not_invited") from None
            case "thread_not_found":
                raise CannotRead("gone") from None
            case "missing_scope":
                raise CannotRead("missing_scope", refusal.needed) from None
        raise
