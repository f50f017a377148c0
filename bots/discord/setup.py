"""The text of `copydesk setup discord`."""

import base64
from contextlib import suppress

import discord

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    create_public_threads=True,
    send_messages_in_threads=True,
    read_message_history=True,
    attach_files=True,
    embed_links=True,
    add_reactions=True,
)
PLACEHOLDER = "YOUR_APPLICATION_ID"


def instructions(token: str | None) -> str:
    application_id = _application_id(token or "")
    hint = f"\n   Replace {PLACEHOLDER} with the Application ID under General Information."
    return f"""\
Set up Copydesk on Discord

1. Open https://discord.com/developers/applications and choose New Application.
2. Under Bot, switch on Message Content Intent. Without it, the bot cannot read replies.
   Once 10,000 people can see the app, even in one server, Discord must review it for this intent.
3. On the same page, choose Reset Token, and put the token in .env as DISCORD_TOKEN=...
4. Add the bot to your server, as someone who may manage it:
   {invite_link(application_id or PLACEHOLDER)}{"" if application_id else hint}
5. Run `copydesk doctor`, then `copydesk run`, and mention the bot in a channel.
"""


def invite_link(application_id: int | str) -> str:
    return (
        "https://discord.com/oauth2/authorize"
        f"?client_id={application_id}&scope=bot&permissions={PERMISSIONS.value}"
    )


def _application_id(token: str) -> int | None:
    """A token opens with the bot's id in Base64, and a bot shares that id with its application."""
    with suppress(ValueError):
        return int(base64.urlsafe_b64decode(token.strip().partition(".")[0] + "=="))
    return None
