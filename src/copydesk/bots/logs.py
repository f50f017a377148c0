"""Logs, with the thread's id on every line."""

import logging
from pathlib import Path

from copydesk.bots.desk.desk import current_thread


def _with_thread(record: logging.LogRecord) -> bool:
    record.chat_thread = current_thread.get() or "-"
    return True


def _install(handler: logging.Handler) -> None:
    handler.addFilter(_with_thread)
    line = "%(asctime)s %(levelname)s %(name)s %(chat_thread)s %(message)s"
    logging.basicConfig(level=logging.WARNING, format=line, handlers=[handler], force=True)
    logging.getLogger("copydesk").setLevel(logging.INFO)


def log_to_stderr() -> None:
    _install(logging.StreamHandler())


def log_to_file(folder: Path) -> None:
    """For commands whose terminal is the conversation."""
    _install(logging.FileHandler(folder / "copydesk.log", encoding="utf-8", delay=True))
