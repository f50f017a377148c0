"""Where a thread stands."""

from agent.state import State, has_work_left, title
from bots.cards.common import gate_name
from bots.cards.deadlines import when_due
from bots.messages import Markdown, Words, lines
from bots.threads.spending import article_spending, cost_of, tokens_of
from bots.threads.thread import Thread
from memory.deadlines import deadlines


def signed(state: State, words: Words) -> Markdown:
    names = words.listed(approval["name"] for approval in state["approvals"])
    return words("approval.signed", number=state["version"], names=names)


async def whose_turn(thread: Thread) -> dict[str, str]:
    """Names by id: the approvers who have yet to approve a draft, or else the requester."""
    state = thread.state
    named = (await thread.channel.approvers())["people"] if state["stage"] == "draft" else {}
    done = {approval["id"] for approval in state["approvals"]}
    requester = {state["brief"]["by"]["id"]: state["brief"]["by"]["name"]}
    return {person: name for person, name in named.items() if person not in done} or requester


async def _usage(thread: Thread) -> Markdown:
    spent = await article_spending(thread.records, thread.state["article"])
    cost = cost_of(spent, thread.services.prices)
    tokens = thread.words("unit.tokens", count=tokens_of(spent))
    return thread.words.listed(
        [tokens, "" if cost is None else thread.words("unit.cost", cost=cost)]
    )


async def status_text(thread: Thread) -> Markdown:
    state, words = thread.state, thread.words
    if thread.doing:
        standing = words("status.working", doing=thread.doing)
    elif has_work_left(state):
        standing = words("status.halted")
    elif state["stage"] in ("idle", "asking"):
        return words(f"status.{state['stage']}")
    elif state["asked"]:
        standing = words("status.asked", question=state["asked"])
    elif state["stage"] == "final":
        standing = words("status.final", signed=signed(state, words))
    else:
        names = words.listed((await whose_turn(thread)).values())
        standing = words("status.waiting", names=names, what=gate_name(state["gate"], words))
    heading = words("status.title", title=title(state)) if title(state) else ""
    deadline = await deadlines(thread.records.store).get(thread.place.id)
    due = words("deadline.shown", when=when_due(deadline, words)) if deadline else ""
    return lines(heading, standing, due, words("status.used", usage=await _usage(thread)))
