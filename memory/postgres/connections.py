"""Reaching the server, and reaching it again."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import DictRow, dict_row
from psycopg.types.json import set_json_dumps
from psycopg_pool import AsyncConnectionPool

from memory.outages import Outage
from memory.storage import StorageError

Connection = psycopg.AsyncConnection[DictRow]

WAIT_SECONDS = 10  # for a connection; a restart that is quicker than this fails no call
_OPTIONS: dict[str, Any] = {"autocommit": True, "row_factory": dict_row}
# The URL may override these. They have a server that vanished noticed in seconds, not in hours.
_DEFAULTS: dict[str, Any] = {
    "application_name": "copydesk",
    "client_encoding": "UTF8",
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "tcp_user_timeout": 10_000,
}
_MALFORMED = (
    "COPYDESK_DATABASE_URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE."
    " In a password, write @ as %40, / as %2F and % as %25."
)
# The driver's own text is never shown: in a mistyped URL, any part may be the password.
_CAUSES = {
    "authentication failed|no password|role .* does not exist": "it refused the user or password",
    "database .* does not exist": "it has no such database",
    "pg_hba": "its pg_hba.conf does not admit this machine",
    "resolve host|translate host": "its host name is unknown",
    "Connection refused": "nothing listens at that host and port",
    "timeout": "it did not answer",
    "too many|slots are reserved": "it has no connection to spare",
    "starting up|shutting down": "it is starting or stopping",
    "SSL|certificate": "TLS could not be set up",
}
# Classes of SQLSTATE: connection, transaction state (a standby), resources, locks, shutdown, I/O.
_PASSING = ("08", "25", "40", "53", "55", "57", "58")
_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")


def conninfo(url: str) -> str:
    if not url.startswith(("postgresql://", "postgres://")):
        raise StorageError(_MALFORMED)
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        raise StorageError(_MALFORMED) from None
    if "@" in str(given.get("host")) or not re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
        raise StorageError(_MALFORMED)
    return make_conninfo("", **{**_DEFAULTS, **given})


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Connection]:
    """One connection, for a job that ends at the first failure and says why."""
    try:
        connection = await Connection.connect(conninfo(url), **_OPTIONS)
    except (psycopg.Error, UnicodeError) as error:
        causes = (cause for sign, cause in _CAUSES.items() if re.search(sign, str(error)))
        cause = next(causes, "the connection failed")
        raise StorageError(f"Cannot use Postgres: {cause}. Check COPYDESK_DATABASE_URL.") from None
    async with connection:
        set_json_dumps(_json_without_nul, connection)
        try:
            yield connection
        except psycopg.Error as error:
            reason = error.diag.message_primary or "the connection was lost"
            raise StorageError(f"Cannot use the Postgres database ({reason}).") from error


@asynccontextmanager
async def sole_conversation(url: str, thread: str) -> AsyncIterator[None]:
    """Keep a second terminal off a thread: each would be shown the other's answers."""
    async with connect(url) as connection:
        claim = "SELECT WHERE pg_try_advisory_lock(hashtextextended(%s, 0))"
        if not (await connection.execute(claim, (thread,))).rowcount:
            raise StorageError("Another Copydesk has this thread open. Name another with --thread.")
        yield


@contextmanager
def _naming_outages() -> Iterator[None]:
    """Raise a failure that will pass as an `Outage`."""
    try:
        yield
    except psycopg.Error as error:
        is_cut_off = isinstance(error, psycopg.OperationalError) and not error.sqlstate
        if is_cut_off or (error.sqlstate or "").startswith(_PASSING):
            raise Outage(f"Postgres cannot be used ({type(error).__name__}).") from error
        raise


class Pool(AsyncConnectionPool[Connection]):
    """Hands out only live connections, and gets over a restart of the server."""

    def __init__(self, url: str, *, size: int, options: dict[str, Any] = _OPTIONS) -> None:
        super().__init__(
            conninfo(url),
            kwargs=options,
            min_size=1,
            max_size=size,
            open=False,
            timeout=WAIT_SECONDS,
            reconnect_timeout=3,  # the next call tries anew, so the back-off never grows long
            configure=_configure,
            check=self._check_or_drain,
            reset=_as_it_is,
        )

    @asynccontextmanager
    async def connection(self, timeout: float | None = None) -> AsyncIterator[Connection]:  # noqa: ASYNC109
        task = asyncio.current_task()
        assert task
        cancellations = task.cancelling()
        with _naming_outages():
            async with super().connection(timeout) as connection:
                # On Python 3.11, the pool's wait drops a cancellation that meets a free connection.
                if task.cancelling() > cancellations:
                    raise asyncio.CancelledError
                yield connection

    async def _check_or_drain(self, connection: Connection) -> None:
        try:
            await self.check_connection(connection)
        except psycopg.OperationalError:
            await self.drain()  # the rest are likely dead too, and each would cost a longer pause
            raise


async def _configure(connection: Connection) -> None:
    set_json_dumps(_json_without_nul, connection)
    # A frozen process must not keep its locks.
    await connection.execute("SET idle_in_transaction_session_timeout = '15s'")
    await connection.commit()


async def _as_it_is(connection: Connection) -> None:
    """With a `reset`, the pool takes connections back in a task of its own.

    Without one, a user that is cancelled while it hands its connection to the next in the queue
    loses the connection for good, and the next waits until it times out.
    """


def _json_without_nul(value: object) -> str:
    """A checkpoint's plain strings are kept as jsonb, which cannot hold that one character."""
    return _NUL.sub(r"\1\\ufffd", json.dumps(value))
