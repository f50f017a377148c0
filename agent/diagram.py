"""The graph as a picture, in Mermaid: a box for each stage, and each step with what it does."""

from collections.abc import Callable, Iterator
from inspect import getdoc

from agent.conversation.listen import listen
from agent.graph import STAGES, STEPS
from agent.nodes import successors


def diagram() -> str:
    return "\n".join(_lines())


def _lines() -> Iterator[str]:
    yield "graph TD"
    yield f"    {_box(listen)}"
    for stage, steps in STAGES.items():
        yield f"    subgraph {stage}"
        yield from (f"        {_box(step)}" for step in steps)
        yield "    end"
    # Most steps can end a turn. Arrows for that would hide all others, so a shape says it.
    every: dict[str, Callable[..., object]] = {"listen": listen, **STEPS}
    for name, step in every.items():
        if onward := [one for one in successors(step) if one != "listen"]:
            yield f"    {name} --> {' & '.join(onward)}"


def _box(step: Callable[..., object]) -> str:
    name, does = step.__name__, (getdoc(step) or "").partition("\n")[0].rstrip(".")
    label = f'"<b>{name}</b><br>{does}"'
    return f"{name}([{label}])" if "listen" in successors(step) else f"{name}[{label}]"
