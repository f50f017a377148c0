"""Events waiting for their thread's turn, and the threads they belong to.

Each change is one SQL statement, so none can be left half done.
"""

import json
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Literal

Row = Mapping[str, Any]
Query = Callable[[str, Sequence[object]], Awaitable[list[Row]]]

ACTIVITY_SECONDS = 10  # a channel's is kept no finer, so that a burst of requests writes it once


@dataclass(frozen=True)
class Entry:
    key: str
    body: str
    interrupt: str  # the pause that it answers, once bound
    answer: Any  # the value that it resumes that pause with
    failures: int


@dataclass(frozen=True)
class Followed:
    """A thread or a channel that the bot was addressed in."""

    id: str
    place: str
    read_until: float  # history up to here, by the platform's clock, is not looked at again
    active_at: float


@dataclass(frozen=True)
class ThreadRow(Followed):
    is_ours: bool  # it began with a message to the bot
    summary: dict[str, Any]


class Inbox:
    def __init__(self, query: Query) -> None:
        self._query = query

    async def _run(self, sql: str, *values: object) -> list[Row]:
        return await self._query(sql, values)

    async def add(
        self, key: str, *, thread: str, sender: str, body: str, text: str, at: float
    ) -> None:
        """Store an event, unless its key is known. `at` is by the platform's clock."""
        await self._run(
            "INSERT INTO events (key, thread, sender, body, digest, sent_at)"
            " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO NOTHING",
            *(key, thread, sender, body, _digest(text), at),
        )

    async def amend(
        self, key: str, *, body: str, text: str, at: float
    ) -> Literal["amended", "too_late", "unknown"]:
        """Replace an event that no turn has taken yet. An edit that a later one beat is dropped."""
        await self._run(
            "UPDATE events SET body = ?, digest = ?, edited_at = ?"
            " WHERE key = ? AND status = 'waiting' AND edited_at <= ?",
            *(body, _digest(text), at, key, at),
        )
        rows = await self._run("SELECT digest, edited_at FROM events WHERE key = ?", key)
        if not rows:
            return "unknown"
        is_settled = rows[0]["digest"] == _digest(text) or rows[0]["edited_at"] > at
        return "amended" if is_settled else "too_late"

    async def unhandled(self, thread: str) -> list[Entry]:
        """Those that a turn has begun on, and then the rest in the order they were sent."""
        rows = await self._run(
            "SELECT * FROM events WHERE thread = ? AND status IN ('waiting', 'taken')"
            " ORDER BY interrupt = '', status = 'waiting', sent_at, seq",
            thread,
        )
        return [_entry(row) for row in rows]

    async def take(self, key: str) -> Entry:
        """Close an event to edits, and return it as it then stands."""
        rows = await self._run("UPDATE events SET status = 'taken' WHERE key = ? RETURNING *", key)
        return _entry(rows[0])

    async def bind(self, keys: Sequence[str], interrupt: str, answer: object) -> None:
        """Fix which pause these events answer, so that a replay can never answer the next one."""
        await self._run(
            f"UPDATE events SET interrupt = ?, answer = ? WHERE key IN ({_slots(keys)})",
            *(interrupt, json.dumps(answer), *keys),
        )

    async def finish(self, keys: Sequence[str]) -> None:
        """Mark events as handled. Only the keys stay, to recognise redeliveries."""
        await self._run(
            "UPDATE events SET status = 'done', body = '', answer = 'null'"
            f" WHERE key IN ({_slots(keys)})",
            *keys,
        )

    async def count_failure(self, key: str) -> int:
        rows = await self._run(
            "UPDATE events SET failures = failures + 1 WHERE key = ? RETURNING failures", key
        )
        return int(rows[0]["failures"])

    async def set_aside(self, key: str) -> None:
        """Give up on an event and those bound with it, but keep them for the operator."""
        await self._run(
            "UPDATE events SET status = 'failed' WHERE status IN ('waiting', 'taken')"
            " AND (key = ? OR (thread, interrupt) IN"
            " (SELECT thread, interrupt FROM events WHERE key = ? AND interrupt <> ''))",
            *(key, key),
        )

    async def threads_ahead_of(self, key: str) -> int:
        """How many other threads are still at work on earlier events from the same sender."""
        rows = await self._run(
            "SELECT COUNT(DISTINCT other.thread) AS total FROM events AS other, events AS this"
            " WHERE this.key = ? AND other.status IN ('waiting', 'taken')"
            " AND other.sender = this.sender AND other.thread <> this.thread"
            " AND other.seq < this.seq",
            key,
        )
        return int(rows[0]["total"])

    async def busy_threads(self) -> list[str]:
        rows = await self._run(
            "SELECT DISTINCT thread FROM events WHERE status IN ('waiting', 'taken')"
        )
        return [row["thread"] for row in rows]

    async def join(self, thread: str, *, place: str, is_ours: bool, at: float) -> None:
        """Start following a thread, from a moment by the platform's clock."""
        await self._run(
            "INSERT INTO threads (id, place, is_ours, read_until, active_at)"
            " VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
            *(thread, place, int(is_ours), at, time.time()),
        )

    async def thread(self, thread: str) -> ThreadRow | None:
        rows = await self._run("SELECT * FROM threads WHERE id = ?", thread)
        return _thread(rows[0]) if rows else None

    async def threads(self) -> list[ThreadRow]:
        """Every thread, the most recently active first."""
        rows = await self._run("SELECT * FROM threads ORDER BY active_at DESC")
        return [_thread(row) for row in rows]

    async def recent_threads(self, most: int) -> list[ThreadRow]:
        rows = await self._run("SELECT * FROM threads ORDER BY active_at DESC LIMIT ?", most)
        return [_thread(row) for row in rows]

    async def threads_idle_since(self, moment: float) -> list[str]:
        rows = await self._run("SELECT id FROM threads WHERE active_at < ?", moment)
        return [row["id"] for row in rows]

    async def unreminded_threads(self) -> dict[str, ThreadRow]:
        """Those that wait for an approval, by the key of a reminder that is not in the inbox."""
        rows = await self._run(
            "SELECT * FROM threads WHERE reminder <> ''"
            " AND NOT EXISTS (SELECT 1 FROM events WHERE key = reminder)"
        )
        return {row["reminder"]: _thread(row) for row in rows}

    async def describe(
        self, thread: str, *, place: str, summary: Mapping[str, object], reminder: str = ""
    ) -> None:
        """Record where a thread stands, so that listing threads loads no checkpoint."""
        await self._run(
            "UPDATE threads SET place = ?, summary = ?, reminder = ?, active_at = ? WHERE id = ?",
            *(place, json.dumps(summary), reminder, time.time(), thread),
        )

    async def mark_read(self, thread: str, until: float) -> None:
        await self._run(
            "UPDATE threads SET read_until = ? WHERE id = ? AND read_until < ?",
            *(until, thread, until),
        )

    async def join_channel(self, channel: str, *, place: str, at: float) -> None:
        """Follow a channel that a request was made in, from a moment by the platform's clock."""
        await self._run(
            "INSERT INTO channels (id, place, read_until, active_at) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET active_at = excluded.active_at"
            " WHERE channels.active_at < ?",
            *(channel, place, at, at, at - ACTIVITY_SECONDS),
        )

    async def channels(self) -> list[Followed]:
        return [Followed(**row) for row in await self._run("SELECT * FROM channels")]

    async def mark_channel_read(self, channel: str, until: float) -> None:
        await self._run(
            "UPDATE channels SET read_until = ? WHERE id = ? AND read_until < ?",
            *(until, channel, until),
        )

    async def erase(self, thread: str) -> None:
        await self._run("DELETE FROM events WHERE thread = ?", thread)
        await self._run("DELETE FROM threads WHERE id = ?", thread)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _slots(values: Sequence[object]) -> str:
    return ", ".join("?" for _ in values)


def _entry(row: Row) -> Entry:
    answer = json.loads(row["answer"])
    return Entry(row["key"], row["body"], row["interrupt"], answer, row["failures"])


def _thread(row: Row) -> ThreadRow:
    return ThreadRow(
        id=row["id"],
        place=row["place"],
        is_ours=bool(row["is_ours"]),
        read_until=row["read_until"],
        active_at=row["active_at"],
        summary=json.loads(row["summary"]),
    )
