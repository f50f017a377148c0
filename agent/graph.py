"""The whole flow. Node names are part of the stored format."""

from collections.abc import Callable

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from agent import steps
from agent.context import Context
from agent.nodes import node
from agent.state import State

Graph = CompiledStateGraph[State, Context, State, State]
Edge = Callable[[State], str | list[Send]]

# Where a reply can lead. `retry` leads back to whichever step was halted.
WORK = ["intake", "research", "plan", "prepare", "scope", "publish", "restore", "finalize"]
RETRIES = ["outline", "draft", "realign", "stitch", "review", "revise", "edit", "score"]


def build_graph(checkpoints: BaseCheckpointSaver[str] | None = None) -> Graph:
    graph = StateGraph(State, context_schema=Context)
    graph.add_node(steps.listen)
    for step in steps.FALLIBLE:
        graph.add_node(step.__name__, node(step))
    for step in steps.CERTAIN:
        graph.add_node(step.__name__, node(step, fallible=False))

    def route(source: str, edge: Edge, *targets: str) -> None:
        """After a failure, or `stop`, every step leads back to `listen`."""
        graph.add_conditional_edges(
            source,
            lambda state: "listen" if state["halt"] else edge(state),
            [*targets, "listen"],
        )

    def then(source: str, target: str) -> None:
        route(source, lambda _: target, target)

    graph.add_edge(START, "listen")
    graph.add_edge("listen", "understand")
    route("understand", _answer_first, "answer", "start_over", *WORK, *RETRIES)
    route("answer", _chosen, *WORK, *RETRIES)
    graph.add_edge("start_over", "listen")

    route("intake", _chosen, "research", "publish")
    then("research", "plan")
    then("plan", "outline")
    route("outline", _chosen, "prepare")

    route("prepare", _in_order_or_at_once, "draft", "draft_body")
    route("draft", _next_section, "draft", "realign", "review")
    then("realign", "draft")
    graph.add_edge("draft_body", "stitch")
    then("stitch", "review")
    route("review", lambda state: "publish" if state["proof"] else "revise", "publish", "revise")
    then("revise", "review")

    route("scope", _chosen, "edit")
    route("edit", _chosen, "publish")
    route("restore", _chosen, "publish")
    route("publish", _chosen, "score")
    route("score", lambda state: "scope" if state["changes"] else "listen", "scope")
    graph.add_edge("finalize", "listen")
    return graph.compile(checkpoints)


def _chosen(state: State) -> str:
    return state["next"]


def _answer_first(state: State) -> str:
    return "answer" if state["questions"] and state["next"] != "start_over" else state["next"]


def _in_order_or_at_once(state: State) -> str | list[Send]:
    if state["next"] == "draft":
        return "draft"
    return [Send("draft_body", state | {"unwritten": [name]}) for name in state["unwritten"][1:-1]]


def _next_section(state: State) -> str:
    if not state["unwritten"]:
        return "review"
    return "realign" if steps.is_time_to_realign(state) else "draft"
