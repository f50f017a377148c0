"""The graph's nodes, one to a file."""

from copydesk.agent.nodes import StepFunction
from copydesk.agent.steps.answer import answer
from copydesk.agent.steps.draft import draft, prepare
from copydesk.agent.steps.edit import edit
from copydesk.agent.steps.finalize import finalize
from copydesk.agent.steps.intake import intake
from copydesk.agent.steps.listen import listen
from copydesk.agent.steps.outline import outline
from copydesk.agent.steps.parallel import draft_body, stitch
from copydesk.agent.steps.plan import plan
from copydesk.agent.steps.publish import publish
from copydesk.agent.steps.realign import is_time_to_realign, realign
from copydesk.agent.steps.research import research
from copydesk.agent.steps.restore import restore
from copydesk.agent.steps.review import review
from copydesk.agent.steps.revise import revise
from copydesk.agent.steps.scope import scope
from copydesk.agent.steps.score import score
from copydesk.agent.steps.start_over import start_over
from copydesk.agent.steps.understand import understand

__all__ = ["CERTAIN", "FALLIBLE", "is_time_to_realign", "listen"]

FALLIBLE: list[StepFunction] = [
    *(understand, answer, intake, research, plan, outline),
    *(draft, realign, draft_body, stitch, review, revise),
    *(scope, edit, score),
]
CERTAIN: list[StepFunction] = [start_over, prepare, restore, publish, finalize]
