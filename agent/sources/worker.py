"""The process that `isolation` starts. It answers pickled calls until its input closes."""

import gc
import os
import pickle
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from agent.sources.documents import MEGABYTE, Unreadable

LEAN_BYTES = 200 * MEGABYTE  # a process that has grown past this is not kept for the next file


def main() -> None:
    # A service manager signals every process. The bot ends this one, and knows then why it ended.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.set_threshold(100_000)  # a parser makes many objects that all stay in use
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # in case a library prints
    requests = os.fdopen(sys.stdin.fileno(), "rb")
    while requests.peek():
        outcome = _call(*pickle.load(requests))
        pickle.dump((outcome, _peak_bytes() < LEAN_BYTES), replies)
        replies.flush()
        del outcome
        gc.collect()


def _call(
    function: Callable[..., object], arguments: tuple[object, ...], seconds: float, memory: int
) -> object:
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (memory, resource.getrlimit(resource.RLIMIT_AS)[1]))
    # The kernel ends the process, even inside native code, and even if the bot has died.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return function(*arguments)
    except Unreadable as refusal:
        return Unreadable(refusal.cause, refusal.detail)  # without the frames that hold the file
    except MemoryError:
        pass
    except Exception as error:
        return RuntimeError(f"{function.__name__} failed: {error!r}")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return Unreadable("too_much_memory")


def _peak_bytes() -> int:
    try:
        # On Linux, ru_maxrss starts from the size of the bot that forked this process.
        with open("/proc/self/status") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if "VmHWM" in line) * 1024
    except (OSError, StopIteration):
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    main()
