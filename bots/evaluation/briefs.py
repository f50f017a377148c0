"""Reading requests alone: the brief that the first call makes of each, against the right one."""

import tomllib
from dataclasses import replace
from importlib.resources import files

from pydantic import BaseModel

from agent.context import Halted, Options
from agent.llm.types import ModelError
from agent.planning.intake import intake
from agent.state import Brief
from bots.evaluation.results import Briefed
from bots.evaluation.sides import context_of, thread_for
from bots.terminal.events import terminal_event
from bots.turns.admission import admit
from bots.turns.dispatcher import Dispatcher
from memory.articles import Limit


class Expected(BaseModel):
    request: str
    language: str = "English"
    limits: list[str] = []  # on the whole, such as "most 400 words"
    item_limits: list[str] = []
    may_have: list[str] = []  # limits on the whole that follow from the others
    skip_plan: bool = False
    parallel: bool = False


def labelled_requests() -> list[Expected]:
    table = tomllib.loads((files(__package__) / "data/briefs.toml").read_text("utf-8"))
    return [Expected.model_validate(one) for one in table["requests"]]


async def read_request(expected: Expected, dispatcher: Dispatcher) -> Briefed:
    thread = thread_for(expected.request, dispatcher)
    reply = await admit(terminal_event(thread.place, "Ann", expected.request), thread, is_ours=True)
    assert reply is not None
    # As in a chat, where somebody is there to see a plan.
    reply["may_need_chat"] = True
    context = replace(context_of(thread), options=Options(), web=None)
    try:
        update = (await intake(thread.state | {"replies": [reply]}, context)).update or {}
    except (ModelError, Halted) as error:
        return Briefed(request=expected.request, failure=error.cause)
    if update.get("stage") != "plan":
        return Briefed(request=expected.request, faults={"job": "no piece was begun"})
    return Briefed(request=expected.request, faults=_faults(update["brief"], expected))


def _faults(brief: Brief, expected: Expected) -> dict[str, str]:
    whole = [_spelled(limit) for limit in brief["limits"] if not limit["section"]]
    read = {
        "language": brief["language"],
        "limits": [limit for limit in whole if limit not in expected.may_have],
        "item_limits": [_spelled(limit) for limit in brief["limits"] if limit["section"]],
        "skip_plan": brief["skip_plan"],
        "parallel": brief["parallel"],
    }
    right = expected.model_dump()
    return {name: f"{read[name]}, for {right[name]}" for name in read if read[name] != right[name]}


def _spelled(limit: Limit) -> str:
    amounts = {"least": limit["least"], "most": limit["most"], "target": limit["target"]}
    return " ".join([*(f"{how} {n}" for how, n in amounts.items() if n), limit["unit"]])
