"""Commands that confirm or discard the rules proposed from a style guide."""

import re

from agent.style.guides import Proposal, proposals
from agent.style.rulebook import save
from bots.commands.declaration import ButtonSpec, Command, Declaration, Group
from bots.commands.memory import read_saved
from bots.events import Event
from bots.messages import lines
from bots.style.lessons import origin_of
from bots.style.proposals import has_house_style
from bots.threads.thread import Thread
from memory.preferences import MAX_RULES, Preferences

commands = Group("proposed_rules")

_EXCEPT = "except|but|除了"
_RANGE = r"(\d{1,3})(?: ?[-–] ?(\d{1,3}))?"
_CHOICE = rf"[:：]? ?(?P<text>(?:(?:{_EXCEPT}) ?)?\d(?:[-–\d ,，、和]|and)*)?"


@commands.add(
    Declaration(
        "save_rules",
        rf"(?:save (?:all |the |house )?rules?|保存(?:为频道)?规则){_CHOICE}",
        not_as_question=True,
        button=ButtonSpec(("rules",), "success"),
        is_in_help=False,
        inferable=True,
    )
)
@commands.add(
    Declaration(
        "save_my_rules",
        rf"(?:save (?:as )?my rules?|保存为我的规则){_CHOICE}",
        not_as_question=True,
        button=ButtonSpec(("rules", "own_rules")),
        is_in_help=False,
        inferable=True,
    )
)
async def save_rules(command: Command, event: Event, thread: Thread) -> None:
    words, name = thread.words, event.sender.name
    if not (found := await _proposal(event, thread)):
        return
    gate, proposal = found
    if not (chosen := _chosen(command.text, proposal["rules"])):
        await thread.answer(event, words("proposed.no_such_number", count=len(proposal["rules"])))
        return
    is_house = command.name == "save_rules" and has_house_style(thread)
    owner = thread.place.channel_key if is_house else event.place.person_key(event.sender.id)
    preferences = Preferences(thread.records.store, owner)
    lesson = await save(preferences, chosen, origin_of(event.key, name, thread), "guide")
    key = "proposed.saved_house" if is_house else "proposed.saved_own"
    saved = words(key, count=len(lesson.added), name=name) if lesson.added else ""
    full = words("memory.full", limit=MAX_RULES) if lesson.full else ""
    await thread.answer(event, lines(saved, full))
    if not lesson.full:
        await _close(gate, proposal, thread)
    await read_saved(lesson, preferences, event, thread)


@commands.add(
    Declaration(
        "discard_rules",
        "discard (?:the )?rules|save no(?:ne| rules)|放弃规则",
        not_as_question=True,
        button=ButtonSpec(("rules", "own_rules")),
        is_in_help=False,
        inferable=True,
    )
)
async def discard_rules(command: Command, event: Event, thread: Thread) -> None:
    if found := await _proposal(event, thread):
        gate, proposal = found
        key = "proposed.discarded_late" if proposal["is_answered"] else "proposed.discarded"
        await thread.answer(event, thread.words(key))
        await _close(gate, proposal | {"rules": []}, thread)


async def _proposal(event: Event, thread: Thread) -> tuple[str, Proposal] | None:
    """The one whose button was clicked, or else the latest. If there is none, that is answered."""
    kept = await proposals(thread.records).all()
    gate = event.gate or max(kept, key=lambda gate: kept[gate]["at"], default="")
    if gate in kept and kept[gate]["rules"]:
        return gate, kept[gate]
    await thread.answer(event, thread.words("proposed.none"))
    return None


def _chosen(choice: str, rules: list[str]) -> list[str]:
    """All, or those such as "1, 3-5" or "except 2". None, if a number is not on the list."""
    ranges = [(int(first), int(last or first)) for first, last in re.findall(_RANGE, choice)]
    if not all(1 <= first <= last <= len(rules) for first, last in ranges):
        return []
    named = {number for first, last in ranges for number in range(first, last + 1)}
    keeps_named = bool(named) and not re.match(_EXCEPT, choice, re.IGNORECASE)
    return [rule for number, rule in enumerate(rules, 1) if (number in named) == keeps_named]


async def _close(gate: str, proposal: Proposal, thread: Thread) -> None:
    await proposals(thread.records).put(gate, proposal | {"is_answered": True})
    await thread.retire_buttons()
