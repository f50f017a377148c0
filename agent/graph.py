"""The whole flow. Each step names its successors in its return type.

Node names are part of the stored format.
"""

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from agent.context import Context
from agent.conversation.answer import answer
from agent.conversation.finalize import finalize
from agent.conversation.listen import listen
from agent.conversation.resume import resume
from agent.conversation.start_over import start_over
from agent.conversation.understand import understand
from agent.drafting.draft import draft, prepare
from agent.drafting.parallel import draft_body, stitch
from agent.editing.edit import edit
from agent.editing.restore import restore
from agent.editing.scope import scope
from agent.final.present import present
from agent.nodes import StepFunction, node, successors
from agent.planning.intake import intake
from agent.planning.plan import plan
from agent.research.research import research
from agent.review.review import review
from agent.review.revise import revise
from agent.review.score import score
from agent.state import State
from agent.upgrade import RETIRED_NODES
from agent.versions import publish

Graph = CompiledStateGraph[State, Context, State, State]

STAGES: dict[str, list[StepFunction]] = {
    "Conversation": [understand, answer, resume, start_over],
    "Planning": [intake, research, plan],
    "Drafting": [prepare, draft, draft_body, stitch],
    "Review": [review, revise],
    "Editing": [scope, edit, restore],
    "Versions": [publish, score, finalize, present],
}
STEPS = {step.__name__: step for steps in STAGES.values() for step in steps}
# They call no model or, like `present`, can do without its reply.
NEVER_HALTED = {resume, start_over, prepare, restore, publish, finalize, present}
# What `retry` can go on from. The others keep their work in the state, or in a branch.
RESUMABLE = {*STEPS, *RETIRED_NODES} - {
    "understand",
    "answer",
    "resume",
    "start_over",
    "draft_body",
}


def build_graph(checkpoints: BaseCheckpointSaver[str] | None = None) -> Graph:
    graph = StateGraph(State, context_schema=Context)
    graph.add_edge(START, "listen")
    graph.add_node(listen)
    for name, step in (STEPS | {old: STEPS[new] for old, new in RETIRED_NODES.items()}).items():
        run = node(step, fallible=step not in NEVER_HALTED)
        graph.add_node(name, run, destinations=successors(step))
    return graph.compile(checkpoints)
