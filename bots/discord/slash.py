"""Slash commands: Discord's menu for the commands that are about a thread's article."""

import logging
import re
from typing import Any, cast

import discord

from bots.commands import article, work
from bots.commands.declaration import Declaration
from bots.commands.parsing import parse_text
from bots.discord.client import calling
from bots.discord.rooms import Room, person_in, place_in
from bots.events import Event
from bots.messages import Words
from bots.platform import PlatformError

log = logging.getLogger(__name__)


async def register(client: discord.Client) -> None:
    """Replace the application's menu. Typed commands work without it."""
    declared = (*work.commands.declarations, *article.commands.declarations)
    menu = [_entry(one) for one in declared if one.pattern]
    assert client.application_id, "the client has not logged in"
    try:
        async with calling(client):
            await client.http.bulk_upsert_global_commands(client.application_id, menu)
    except PlatformError as error:
        log.warning("The slash commands were not registered. %s", error)


def _entry(declaration: Declaration) -> dict[str, Any]:
    english, chinese = (
        Words(language)(f"help.{declaration.name}").replace("`", "") for language in ("en", "zh")
    )
    described = {"description": english, "description_localizations": {"zh-CN": chinese}}
    argument = described | {
        "type": discord.AppCommandOptionType.string.value,
        "name": "which",
        "required": parse_text(declaration.name) is None,
    }
    takes_argument = re.compile(declaration.pattern).groups
    return described | {"name": declaration.name, "options": [argument] if takes_argument else []}


def refusal(interaction: discord.Interaction, room: Room | None) -> str:
    """Outside a thread or a DM, there is no article and no message to open a thread under."""
    if room is None or room.thread:
        return ""
    return Words("zh" if interaction.locale.value.startswith("zh") else "en")("general.no_thread")


async def to_event(interaction: discord.Interaction, room: Room | None) -> Event:
    """A click, whose text is the command as it would be typed."""
    assert interaction.channel_id, "commands are given in channels"
    data = cast("dict[str, Any]", interaction.data)
    return Event(
        key=f"discord:interaction:{interaction.id}",
        kind="click",
        place=place_in(room, interaction.channel_id, interaction.id),
        sender=await person_in(room, interaction.user),
        text=" ".join([data["name"], *(option["value"] for option in data.get("options", []))]),
        sent_at=interaction.created_at.timestamp(),
        to_bot=True,
    )
