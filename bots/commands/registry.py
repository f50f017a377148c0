"""All commands, and what follows from their declarations: help, buttons and a model's list."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from agent.gates import Gate
from bots.commands import (
    article,
    channel,
    deadlines,
    final,
    library,
    memory,
    private_messages,
    proposed_rules,
    publishing,
    routines,
    work,
)
from bots.commands.declaration import Command, Declaration
from bots.events import Event
from bots.messages import Markdown, Words, paragraphs, titled
from bots.platform import Button
from bots.publishing.destination import Destination
from bots.threads.thread import Thread

GROUPS = (
    work.commands,
    article.commands,
    final.commands,
    publishing.commands,
    library.commands,
    private_messages.commands,
    memory.commands,
    proposed_rules.commands,
    channel.commands,
    deadlines.commands,
    routines.commands,
)


@work.commands.add(Declaration("help", r"help|commands|\?|帮助", inferable=True))
async def help_command(command: Command, event: Event, thread: Thread) -> None:
    await thread.answer(event, help_text(thread.words))


DECLARATIONS = {one.name: one for group in GROUPS for one in group.declarations}


def help_text(words: Words) -> Markdown:
    listed = defaultdict(list)
    for group in GROUPS:
        for one in group.declarations:
            if one.is_listed:
                listed[group.name].append(words(f"help.{one.name}"))
    lists = (titled(words(f"help_group.{name}"), entries) for name, entries in listed.items())
    return paragraphs(words("general.help"), *lists)


def abilities() -> list[str]:
    """For a model that routes replies: how each command is typed, and what it does."""
    words = Words("en")
    return [
        words(f"help.{name}") + ("" if one.inferable else " (only when typed or clicked)")
        for name, one in DECLARATIONS.items()
        if one.is_listed
    ]


def confirming(command: Command, gate: str) -> str:
    """The gate of a card whose button gives this command, if one can. `gate` is the article's."""
    button = DECLARATIONS[command.name].button
    if not button or command.text or command.numbers:
        return ""
    if not button.on:
        return f"confirm-{command.name}"
    return gate if Gate.parse(gate).stage in button.on else ""


def buttons_for(
    gate: str, words: Words, destinations: Collection[Destination] = ()
) -> tuple[Button, ...]:
    """The buttons of a card, in the order of their declarations."""
    parsed, buttons = Gate.parse(gate), []
    for name, one in DECLARATIONS.items():
        if one.button and ((parsed.stage or gate) in one.button.on or gate == f"confirm-{name}"):
            label = (parsed.warned and one.button.warned_label) or name
            button = Button(name, words(f"button.{label}"), gate, one.button.style)
            is_several = one.button.per_destination
            buttons += _for_each(destinations, button, words) if is_several else [button]
    return tuple(buttons)


def _for_each(destinations: Collection[Destination], button: Button, words: Words) -> list[Button]:
    """Each names its destination, so that a change of the settings cannot send it elsewhere."""
    return [
        replace(
            button,
            action=f"{button.action} {one.name}",
            label=words("button.publish_to", site=one.label)
            if len(destinations) > 1
            else button.label,
        )
        for one in destinations
    ]
