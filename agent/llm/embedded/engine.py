"""The embedded model's process: `python -m agent.llm.embedded.engine MODEL CONTEXT_TOKENS`.

It reads a Request from each line of stdin, or `{}`, which ends the reply under way. It writes JSON
lines to stdout: a Piece, an error, or `{}` when it is ready for the next request. It ends with its
input, so it never outlives the bot.
"""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from queue import SimpleQueue
from threading import Thread
from typing import Any

from agent.llm.embedded.runtimes import LlamaCpp, MistralRs
from agent.llm.types import ModelError, Piece, Request

Line = dict[str, Any]


def serve(model: str, context_tokens: int, write: Callable[[Line], None]) -> None:
    waiting = SimpleQueue[Line]()
    Thread(target=_listen, args=[waiting], daemon=True).start()

    def send(piece: Piece) -> bool:
        if piece != Piece():
            write(asdict(piece))
        return waiting.empty()

    try:
        runtime = _load(model, context_tokens)
        while True:
            write({})
            request = next(filter(None, iter(waiting.get, None)))
            runtime.generate(Request(**request), send)
    except ModelError as error:
        write({"cause": error.cause, "detail": error.detail, "said": error.said})


def _listen(waiting: SimpleQueue[Line]) -> None:
    for line in sys.stdin:
        waiting.put(json.loads(line))
    os._exit(0)


def _load(model: str, context_tokens: int) -> LlamaCpp | MistralRs:
    try:
        from agent.llm.embedded.conversion import converted, is_smollm2
        from agent.llm.embedded.weights import gist, locate

        path = locate(model)
        if path.is_file():
            return LlamaCpp(path, context_tokens)
        if is_smollm2(path):
            # Without OpenMP's library or room on the disk, it still runs, if slower.
            with suppress(ImportError, OSError, RuntimeError, ValueError, KeyError):
                return LlamaCpp(converted(path), context_tokens)
        return MistralRs(path)
    except ModuleNotFoundError:
        detail = "the embedded model needs Copydesk's `local` extra: install it, or set a model key"
        raise ModelError("no_such_model", detail) from None
    except (ImportError, RuntimeError, ValueError) as error:
        raise ModelError("no_such_model", f"{model} did not load: {gist(error)}") from None


if __name__ == "__main__":
    # The runtimes log to stdout, so the replies get that pipe to themselves.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    with suppress(BrokenPipeError):
        serve(
            sys.argv[1],
            int(sys.argv[2]),
            lambda line: print(json.dumps(line), file=replies, flush=True),
        )
    os._exit(0)  # an orderly exit would wait for the thread that reads stdin
