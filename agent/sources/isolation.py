"""Parse in another process, so that no file can slow the bot, exhaust it or outlast a `stop`."""

import asyncio
import atexit
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import TypeVar, cast

from agent.sources.documents import (
    MAX_CPU_SECONDS,
    MAX_MEMORY_BYTES,
    Cause,
    Document,
    Unreadable,
)
from agent.sources.formats.file import WEB_PAGE, File
from agent.sources.reading import FORMATS, check, extension_of, read_as

Result = TypeVar("Result")

MAX_WORKERS = 4
SMALL_TEXT_BYTES = 100_000  # which take less time to decode than a process takes to start
DEATHS: dict[int, Cause] = {
    -signal.SIGPROF: "too_slow",
    -signal.SIGABRT: "too_much_memory",  # how native code fails to allocate
    -signal.SIGTRAP: "too_much_memory",  # how PDFium does
    -signal.SIGKILL: "too_much_memory",  # by the system, when a container is full
}

_threads = ThreadPoolExecutor(MAX_WORKERS, "reader")  # each waits for one process
_idle: deque[Popen[bytes]] = deque()  # at most one, with its libraries already imported
_lock = threading.Lock()


async def read(name: str, data: bytes) -> Document:
    """Read a file by its extension."""
    return await read_in_format(extension_of(name), File(data), name)


async def read_in_format(extension: str, file: File, title: str, url: str = "") -> Document:
    check(extension, file.data)
    is_text = FORMATS[extension].reader.startswith("text:") and not WEB_PAGE.match(file.data)
    if is_text and len(file.data) <= SMALL_TEXT_BYTES:
        return await asyncio.to_thread(read_as, extension, file, title, url)
    return await isolated(read_as, extension, file, title, url)


async def isolated(function: Callable[..., Result], *arguments: object) -> Result:
    """Call a module's function under the caps. To cancel the call is to kill its process."""
    job = _Job(pickle.dumps((function, arguments, MAX_CPU_SECONDS, MAX_MEMORY_BYTES)))
    try:
        outcome = await asyncio.wrap_future(_threads.submit(job.run))
    finally:
        job.abandon()
    if isinstance(outcome, Exception):
        raise outcome
    return cast(Result, outcome)


class _Job:
    def __init__(self, request: bytes) -> None:
        self._request = request
        self._worker: Popen[bytes] | None = None
        self._is_abandoned = False

    def run(self) -> object:
        worker = _idle_worker() or _start_worker()
        assert worker.stdin
        assert worker.stdout
        with _lock:
            self._worker = worker
            if self._is_abandoned:
                worker.kill()
        try:
            worker.stdin.write(self._request)
            worker.stdin.flush()
            outcome, is_lean = pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = worker.wait()
            _end(worker)
            if status > 0:
                return RuntimeError(f"The process that reads files exited with {status}")
            return Unreadable(DEATHS.get(status, "corrupt"))
        with _lock:
            self._worker = None
            if is_lean and not self._is_abandoned and not _idle:
                _idle.append(worker)
                return outcome
        _end(worker)
        return outcome

    def abandon(self) -> None:
        with _lock:
            self._is_abandoned = True
            if self._worker:
                self._worker.kill()


def _idle_worker() -> Popen[bytes] | None:
    with _lock:
        worker = _idle.pop() if _idle else None
    if worker and worker.poll() is not None:
        _end(worker)
        return None
    return worker


def _start_worker() -> Popen[bytes]:
    # Not multiprocessing: a fork copies the bot's locks, and a spawn imports all of the bot again.
    return Popen(
        [sys.executable, "-P", "-m", "agent.sources.worker"],
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,  # the libraries' warnings quote the file
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # out of reach of Ctrl-C
    )


def _end(worker: Popen[bytes]) -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()


@atexit.register
def end_idle_worker() -> None:
    if worker := _idle_worker():
        _end(worker)
