"""The graph's nodes, one to a file."""

from agent.nodes import StepFunction
from agent.steps.answer import answer
from agent.steps.draft import draft, prepare
from agent.steps.edit import edit
from agent.steps.finalize import finalize
from agent.steps.intake import intake
from agent.steps.listen import listen
from agent.steps.outline import outline
from agent.steps.parallel import draft_body, stitch
from agent.steps.plan import plan
from agent.steps.publish import publish
from agent.steps.realign import is_time_to_realign, realign
from agent.steps.research import research
from agent.steps.restore import restore
from agent.steps.review import review
from agent.steps.revise import revise
from agent.steps.scope import scope
from agent.steps.score import score
from agent.steps.start_over import start_over
from agent.steps.understand import understand

__all__ = ["CERTAIN", "FALLIBLE", "is_time_to_realign", "listen"]

FALLIBLE: list[StepFunction] = [
    *(understand, answer, intake, research, plan, outline),
    *(draft, realign, draft_body, stitch, review, revise),
    *(scope, edit, score),
]
CERTAIN: list[StepFunction] = [start_over, prepare, restore, publish, finalize]
