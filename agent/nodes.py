"""What turns a step into a node: its failures become state, and its run is recorded."""

import logging
import time
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, Protocol, get_args, get_type_hints

from langgraph.runtime import Runtime
from langgraph.types import Command

from agent.context import Context, Halted, Progress
from agent.history.passages import without_erased
from agent.llm.types import ModelError
from agent.state import Halt, State, Update
from agent.style.forgetting import without_forgotten
from agent.upgrade import upgraded
from memory.leases import Superseded
from memory.outages import storage_outage
from memory.threads import Step

log = logging.getLogger(__name__)

StepFunction = Callable[[State, Context], Awaitable[Command[Any]]]


class Node(Protocol):
    def __call__(self, state: State, *, runtime: Runtime[Context]) -> Awaitable[Command[Any]]: ...


def successors(step: Callable[..., object]) -> tuple[str, ...]:
    """The nodes that a step names in its return type, `Command[Literal[...]]`."""
    [names] = get_args(get_type_hints(step)["return"])
    return get_args(names)


def node(step: StepFunction, *, fallible: bool = True) -> Node:
    """A step that is not fallible calls no model. It runs to its end even after `stop`."""
    name = step.__name__

    async def run(state: State, *, runtime: Runtime[Context]) -> Command[Any]:
        context = replace(runtime.context, report=runtime.stream_writer)
        state, started = upgraded(state), time.time()
        try:
            if fallible:
                state = await without_forgotten(state, context.thread)
                state = await without_erased(state, context.thread)
                context.report(Progress(name))
                async with context.cancellation.scope():
                    command = await step(state, context)
            else:
                command = await step(state, context)
        except (ModelError, Halted) as error:
            log.warning("%s halted: %s", name, error.cause)  # the detail may quote a server
            command = _halted(name, state, Halt(cause=error.cause, detail=error.detail))
        except Exception as error:
            # The step is not at fault when the storage is, so the whole turn is repeated.
            if not fallible or isinstance(error, Superseded) or storage_outage(error):
                raise
            log.exception("%s failed", name)
            command = _halted(name, state, Halt(cause="internal", detail=type(error).__name__))
        update: Update = dict(command.update or {})
        await context.thread.steps.put(uuid.uuid4().hex, _record(name, started, state, update))
        if "notices" in update:
            update["notices"] = [*state["notices"], *update["notices"]]
        return replace(command, update=update)

    return run


def _halted(name: str, state: State, halt: Halt) -> Command[Any]:
    """End the turn, and note where `retry` is to go on."""
    goto, step = "listen", name
    match name:
        case "understand":  # its replies wait in the state
            step = state["unfinished"]
        case "answer":  # its questions wait in the state, and so must the work behind them
            step = state["unfinished"] if state["next"] == "listen" else state["next"]
        case "draft_body":  # the branches beside it must end first
            goto = step = "stitch"
    return Command(goto=goto, update={"halt": halt, "unfinished": step})


def _record(name: str, started: float, state: State, update: Update) -> Step:
    return Step(
        name=name,
        at=started,
        seconds=time.time() - started,
        score=_score_given(state, update),
        failure=update["halt"]["cause"] if update.get("halt") else "",
    )


def _score_given(state: State, update: Update) -> float:
    """By a round of review or on a score card, else 0."""
    cards = [one["values"] for one in update.get("notices", []) if one["kind"] == "scores"]
    new_round = update.get("loop") if update.get("loop") != state["loop"] else None
    scored = cards[0] if cards else new_round
    return float(scored["scores"][-1]) if scored else 0
