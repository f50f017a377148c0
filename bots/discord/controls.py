"""Buttons and the form. All their state is in `custom_id`, so they outlive the process."""

from collections.abc import Sequence
from typing import Any, cast

import discord

from bots.discord.rooms import Room, person_in, place_in
from bots.events import Event
from bots.platform import FORM_ACTION, Button

FORM_CHARACTERS = 4000
STYLES = {"success": discord.ButtonStyle.success, "primary": discord.ButtonStyle.primary}


def custom_id(button: Button) -> str:
    return f"{button.action}:{button.gate}"


def to_view(buttons: Sequence[Button]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in buttons:
        style = STYLES.get(button.style, discord.ButtonStyle.secondary)
        view.add_item(
            discord.ui.Button(label=button.label, style=style, custom_id=custom_id(button))
        )
    view.stop()  # or discord.py would keep it in memory, to dispatch its clicks
    return view


def labels(message: discord.Message) -> dict[str | None, str | None]:
    """The label of each button on a message, by `custom_id`."""
    rows = [row for row in message.components if isinstance(row, discord.ActionRow)]
    buttons = [item for row in rows for item in row.children if isinstance(item, discord.Button)]
    return {button.custom_id: button.label for button in buttons}


def form_for(interaction: discord.Interaction) -> discord.ui.Modal | None:
    """The form that this click opens, if any. It speaks the language of its button."""
    clicked = _data(interaction)["custom_id"]
    action, _, gate = clicked.partition(":")
    if action != FORM_ACTION or interaction.message is None:
        return None
    title = labels(interaction.message).get(clicked) or "…"
    form = discord.ui.Modal(title=title, custom_id=f"form:{gate}")
    field: discord.ui.TextInput[discord.ui.Modal] = discord.ui.TextInput(
        custom_id="text", style=discord.TextStyle.paragraph, max_length=FORM_CHARACTERS
    )
    form.add_item(discord.ui.Label(text=title, component=field))
    form.stop()
    return form


async def to_event(interaction: discord.Interaction, room: Room | None) -> Event:
    assert interaction.channel_id, "buttons are only posted in channels"
    assert interaction.message, "and forms are only opened by buttons"
    data = _data(interaction)
    action, _, gate = data["custom_id"].partition(":")
    is_form = interaction.type is discord.InteractionType.modal_submit
    return Event(
        key=f"discord:interaction:{interaction.id}",
        kind="form" if is_form else "click",
        place=place_in(room, interaction.channel_id, interaction.message.id),
        sender=await person_in(room, interaction.user),
        text=data["components"][0]["component"]["value"].strip() if is_form else action,
        sent_at=interaction.created_at.timestamp(),
        message_id=str(interaction.message.id),
        to_bot=True,
        gate=gate,
    )


def _data(interaction: discord.Interaction) -> dict[str, Any]:
    return cast("dict[str, Any]", interaction.data)
