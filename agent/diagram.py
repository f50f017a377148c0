"""The graph as a picture, in Mermaid: a box for each stage, and each step with what it does."""

from collections.abc import Callable, Iterator
from inspect import getdoc

from agent.conversation.listen import listen
from agent.graph import STAGES, STEPS
from agent.nodes import successors

# When each way is taken, where a step has several.
CONDITIONS = {
    "understand": {
        "intake": "a request",
        "research": "new sources",
        "plan": "change the plan",
        "prepare": "approve the plan",
        "scope": "change the draft",
        "restore": "undo",
        "publish": "an edited copy",
        "finalize": "approve the draft",
        "answer": "a question",
        "resume": "retry",
        "start_over": "new article",
    },
    "intake": {
        "research": "with sources",
        "prepare": "no approval needed",
        "publish": "their own draft",
        "answer": "a small job",
    },
    "plan": {"prepare": "no approval needed"},
    "prepare": {"draft": "in order", "draft_body": "in parallel"},
    "draft": {"draft": "sections left"},
    "stitch": {"draft_body": "retry"},
    "review": {"revise": "under the pass score", "publish": "the best round"},
    "scope": {"score": "no edits"},
    "edit": {"score": "nothing changed"},
    "publish": {"scope": "sent with a request"},
    "score": {"scope": "changes wait"},
}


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
        yield from (f"    {_arrow(name, one)}" for one in successors(step) if one != "listen")


def _arrow(step: str, successor: str) -> str:
    """What a person's message sets off is dotted, and what the bot goes on to by itself is not."""
    line = "-.->" if step == "understand" else "-->"
    condition = CONDITIONS.get(step, {}).get(successor)
    return f"{step} {line}|{condition}| {successor}" if condition else f"{step} {line} {successor}"


def _box(step: Callable[..., object]) -> str:
    name, does = step.__name__, (getdoc(step) or "").partition("\n")[0].rstrip(".")
    label = f'"<b>{name}</b><br>{does}"'
    return f"{name}([{label}])" if "listen" in successors(step) else f"{name}[{label}]"
