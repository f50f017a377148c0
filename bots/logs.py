"""Logs as lines of JSON, with the thread's id, and without secrets or people's text.

Copydesk's own log calls name nobody's text. Exceptions and other libraries make no such promise,
so they are described by type and place, unless `COPYDESK_LOG_PROMPTS` is on.
"""

import json
import logging
import sqlite3
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

from prometheus_client import Counter

from agent.llm.types import ModelError
from bots.platform import PlatformError
from bots.settings import Settings
from bots.turns.dispatcher import current_thread
from memory.folder import make_writable
from memory.outages import Outage
from memory.storage import StorageError

LINES = Counter("copydesk_log_lines", "Lines logged.", ["level"])
FILE_BYTES = 5_000_000
WITHHELD = "(text withheld; COPYDESK_LOG_PROMPTS shows it)"

PACKAGES = ("bots", "agent", "memory")
_FOLDERS = [Path(__file__).parents[1] / name for name in PACKAGES]


def start_logging(settings: Settings, *, to_file: bool = False) -> None:
    """Log to stderr or, where the terminal is the conversation, to a file in the data folder."""
    handler: logging.Handler = logging.StreamHandler()
    if to_file:
        make_writable(settings.copydesk_data_dir)  # on Postgres, nothing else creates it
        path = settings.copydesk_data_dir / "copydesk.log"
        handler = RotatingFileHandler(
            path, maxBytes=FILE_BYTES, backupCount=1, encoding="utf-8", delay=True
        )
    handler.setFormatter(_JsonLines(settings))
    handler.addFilter(_count)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in PACKAGES:
        logging.getLogger(name).setLevel(logging.INFO)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # its report of a failed log call would print the arguments


def silence_logs() -> None:
    """For a command that reports failures itself. Without a handler, Python would print them."""
    logging.basicConfig(handlers=[logging.NullHandler()])


def _count(record: logging.LogRecord) -> bool:
    LINES.labels(record.levelname.lower()).inc()
    return True


class _JsonLines(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._secrets = sorted(settings.secrets, key=len, reverse=True)
        self._shows_text = settings.copydesk_log_prompts

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage() if self._shows_text else _discreet_message(record)
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "thread": current_thread.get(),
            "message": self._masked(message),
        }
        if record.exc_info and (error := record.exc_info[1]):
            trace = traceback.format_exception if self._shows_text else _discreet_trace
            line["error"] = self._masked("".join(trace(error)))
        return json.dumps(line, ensure_ascii=False)

    def _masked(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text


def _discreet_message(record: logging.LogRecord) -> str:
    # By the caller's file, not the logger's name: Slack's SDK is handed one of our loggers.
    if not any(map(Path(record.pathname).is_relative_to, _FOLDERS)):
        # Without arguments, there is no telling a fixed wording from one with values in it.
        wording = record.msg if record.args else WITHHELD
        return f"{record.filename}:{record.lineno}: {wording}"
    if not isinstance(record.args, tuple) or not record.args:
        return record.getMessage()
    values = (_described(one) if isinstance(one, BaseException) else one for one in record.args)
    return str(record.msg) % tuple(values)


def _described(error: BaseException) -> str:
    kind = type(error).__name__
    match error:
        case PlatformError() | ModelError() | StorageError() | Outage():  # written to be shown
            return str(error)
        case sqlite3.Error(sqlite_errorname=code) | OSError(strerror=str(code)):
            return f"{kind}: {code}"
    return kind


def _discreet_trace(error: BaseException) -> Iterator[str]:
    """Like a traceback, causes first."""
    if cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        yield from _discreet_trace(cause)
    yield from traceback.format_tb(error.__traceback__)
    yield f"{_described(error)}\n"
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from _discreet_trace(member)
