"""What turns a step into a node: its failures become state, and its run is recorded."""

import logging
import time
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Protocol

from langgraph.runtime import Runtime

from agent.context import Context, Halted, Progress
from agent.llm.types import ModelError
from agent.state import OWNERS, Halt, State, Update
from agent.style.forgetting import without_forgotten
from memory.leases import Superseded
from memory.outages import storage_outage
from memory.threads import Step

log = logging.getLogger(__name__)

StepFunction = Callable[[State, Context], Awaitable[Update]]


class Node(Protocol):
    def __call__(self, state: State, *, runtime: Runtime[Context]) -> Awaitable[Update]: ...


def node(step: StepFunction, *, fallible: bool = True) -> Node:
    """A step that is not fallible calls no model. It runs to its end even after `stop`."""
    name = step.__name__

    async def run(state: State, *, runtime: Runtime[Context]) -> Update:
        context = replace(runtime.context, report=runtime.stream_writer)
        started = time.time()
        try:
            if fallible:
                state = await without_forgotten(state, context.thread)
                context.report(Progress(name))
                async with context.cancellation.scope():
                    update = await step(state, context)
            else:
                update = await step(state, context)
            _check_ownership(name, update)
        except (ModelError, Halted) as error:
            log.warning("%s halted: %s", name, error.cause)  # the detail may quote a server
            update = _halt(name, state, Halt(cause=error.cause, detail=error.detail))
        except Exception as error:
            # The step is not at fault when the storage is, so the whole turn is repeated.
            if not fallible or isinstance(error, Superseded) or storage_outage(error):
                raise
            log.exception("%s failed", name)
            update = _halt(name, state, Halt(cause="internal", detail=type(error).__name__))
        await context.thread.steps.put(uuid.uuid4().hex, _record(name, started, state, update))
        if "notices" in update:
            update["notices"] = [*state["notices"], *update["notices"]]
        return update

    return run


def _check_ownership(name: str, update: Update) -> None:
    if foreign := update.keys() - OWNERS[name] - {"notices"}:
        raise RuntimeError(f"{name} wrote fields that it does not own: {sorted(foreign)}")


def _halt(name: str, state: State, halt: Halt) -> Update:
    match name:
        case "understand":  # its replies wait in the state
            step = state["unfinished"]
        case "answer":  # its questions wait in the state, and so must the work behind them
            step = state["unfinished"] if state["next"] == "listen" else state["next"]
        case "draft_body":
            step = "prepare"
        case _:
            step = name
    return {"halt": halt, "unfinished": step}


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
