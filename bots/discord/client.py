"""discord.py's client as Copydesk sets it up, and its failures in Copydesk's terms."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
import discord

from agent.http import route_to
from agent.proxies import proxy_for
from bots.platform import PlatformError, Refused, Unavailable

CALL_SECONDS = 30.0
WRONG_TOKEN = (
    "Discord refused DISCORD_TOKEN. In the Developer Portal, open Bot, choose Reset Token "
    "and use the new one."
)
INTENT_OFF = (
    "Discord's Message Content intent is off. In the Developer Portal, open Bot and switch on "
    "Message Content Intent."
)

# There is no voice here, so the warnings about its missing libraries would only mislead.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


def new_client() -> discord.Client:
    return discord.Client(
        intents=discord.Intents(guilds=True, messages=True, reactions=True, message_content=True),
        allowed_mentions=discord.AllowedMentions.none(),
        max_ratelimit_timeout=CALL_SECONDS,
        guild_ready_timeout=0.1,  # a server that is announced later is fetched when needed
        **route_to(discord.http.Route.BASE),
    )


async def log_in(client: discord.Client, token: str) -> None:
    if not token.strip().isprintable():  # it could not even be sent
        raise Refused(WRONG_TOKEN)
    await client.login(token)


def own_id(client: discord.Client) -> int:
    assert client.user, "the client has not logged in"
    return client.user.id


def reads_messages(client: discord.Client) -> bool:
    """Whether the Message Content intent was on at login."""
    flags = client.application_flags
    return flags.gateway_message_content or flags.gateway_message_content_limited


@asynccontextmanager
async def calling(client: discord.Client, *, patience: int = 1) -> AsyncIterator[None]:
    """Give the calls inside a deadline, and raise their failures as `PlatformError`."""
    try:
        async with asyncio.timeout(CALL_SECONDS * patience):
            try:
                yield
            except asyncio.CancelledError:
                # Cancelled during a global rate limit, discord.py would block all later calls.
                if global_limit_over := client.http._global_over:
                    global_limit_over.set()
                raise
    except (discord.DiscordException, aiohttp.ClientError, OSError) as error:
        raise explain(error) from error
    except (LookupError, TypeError, ValueError) as error:
        # discord.py reads a reply without checking its shape.
        raise Unavailable("Discord's answer could not be read.") from error


def explain(error: BaseException) -> PlatformError:
    match error:
        case (
            discord.LoginFailure()
            | discord.HTTPException(status=401)
            | discord.ConnectionClosed(code=4004)
        ):
            return Refused(WRONG_TOKEN)
        case discord.PrivilegedIntentsRequired():
            return Refused(INTENT_OFF)
        case discord.RateLimited() | discord.HTTPException(status=429):
            return Unavailable("Discord is limiting the bot's rate.")
        case discord.HTTPException(status=status) if status >= 500:
            return Unavailable(f"Discord is having trouble (HTTP {status}).")
        case discord.HTTPException(status=status, code=code, text=text):
            cause = " ".join(text.split())[:200]
            return Refused(f"Discord refused: {cause} (HTTP {status}, code {code}).")
        case TimeoutError():
            return Unavailable("Discord did not answer in time.")
        case _:
            route = " through the proxy" if proxy_for(discord.http.Route.BASE) else ""
            return Unavailable(f"The connection to Discord{route} failed ({type(error).__name__}).")
