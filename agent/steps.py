"""The graph's nodes, one to a file."""

from agent.conversation.answer import answer
from agent.conversation.finalize import finalize
from agent.conversation.listen import listen
from agent.conversation.start_over import start_over
from agent.conversation.understand import understand
from agent.drafting.draft import draft, prepare
from agent.drafting.parallel import draft_body, stitch
from agent.drafting.realign import is_time_to_realign, realign
from agent.editing.edit import edit
from agent.editing.restore import restore
from agent.editing.scope import scope
from agent.nodes import StepFunction
from agent.planning.intake import intake
from agent.planning.outline import outline
from agent.planning.plan import plan
from agent.review.review import review
from agent.review.revise import revise
from agent.review.score import score
from agent.sources.research import research
from agent.versions import publish

__all__ = ["CERTAIN", "FALLIBLE", "is_time_to_realign", "listen"]

FALLIBLE: list[StepFunction] = [
    *(understand, answer, intake, research, plan, outline),
    *(draft, realign, draft_body, stitch, review, revise),
    *(scope, edit, score),
]
CERTAIN: list[StepFunction] = [start_over, prepare, restore, publish, finalize]
