"""What `copydesk doctor` finds out about the Discord application."""

import discord

from bots.discord.client import INTENT_OFF, calling, log_in, new_client, reads_messages
from bots.discord.setup import invite_link
from bots.platform import Finding, PlatformError

CLICKS_GO_ELSEWHERE = (
    "Clicks are sent to another server. In the Developer Portal, open General Information and "
    "clear Interactions Endpoint URL."
)


async def check(token: str) -> list[Finding]:
    async with new_client() as client:
        try:
            async with calling(client):
                await log_in(client, token)
                servers = [server async for server in client.fetch_guilds(limit=1)]
        except PlatformError as error:
            return [Finding("Discord token", str(error))]
        return _findings(client, is_invited=bool(servers))


def _findings(client: discord.Client, *, is_invited: bool) -> list[Finding]:
    application = client.application
    assert application, "the client has logged in"
    uninvited = f"The bot is in no server. Add it with {invite_link(application.id)}"
    return [
        Finding("Discord token"),
        Finding("Discord intent", "" if reads_messages(client) else INTENT_OFF),
        Finding(
            "Discord buttons", CLICKS_GO_ELSEWHERE if application.interactions_endpoint_url else ""
        ),
        Finding("Discord server", "" if is_invited else uninvited),
    ]
