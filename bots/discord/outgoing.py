"""A message as Discord takes it, and how to know it again."""

import hashlib
import io
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import discord

from bots.discord import controls
from bots.platform import File, Message, Receipt

NONCE_CHARACTERS = 25
NONCE_SECONDS = 60  # well within the "few minutes" for which Discord remembers a nonce
CLOCK_SKEW_SECONDS = 10
BAD_FORM = (50035, 200000, 240000)  # an invalid body; words or links that a server's filter blocks


def nonce(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:NONCE_CHARACTERS]


async def send(channel: discord.abc.Messageable, key: str, message: Message) -> Receipt:
    for form in _forms(message):
        try:
            return await _send(channel, key, form)
        except discord.HTTPException as error:
            if error.code not in BAD_FORM:
                raise
            refusal = error
    raise refusal


def _forms(message: Message) -> Iterator[Message]:
    """The message at its best, and then plainer and plainer, for when Discord refuses a form."""
    yield message
    if message.text and not message.is_progress:
        plain = replace(message, text=discord.utils.remove_markdown(message.text) or message.text)
        yield plain
        yield replace(message, text="📄", file=File("message.md", message.text.encode()))
        yield replace(plain, buttons=())


async def _send(channel: discord.abc.Messageable, key: str, message: Message) -> Receipt:
    files = [message.file] if message.file else []
    sent = await channel.send(
        **_body(message),
        files=[discord.File(io.BytesIO(file.data), file.name) for file in files],
        nonce=nonce(key),
        suppress_embeds=True,  # the flag stays on through edits
        silent=message.is_progress and not message.ping,
    )
    return _receipt(sent)


async def edit(posted: discord.PartialMessage, message: Message) -> None:
    await posted.edit(**_body(message))


async def find(
    channel: discord.abc.Messageable, message: Message, since: float, bot_id: int
) -> Receipt | None:
    """Look for the message by what it says, since history need not show a nonce."""
    # Allowing for clock skew could mistake an earlier, equal message for this one. While the
    # nonce still holds, a miss costs nothing: Discord answers a resend with the first message.
    if time.time() - since > NONCE_SECONDS:
        since -= CLOCK_SKEW_SECONDS
    async for posted in channel.history(limit=None, after=after(since), oldest_first=True):
        if posted.author.id == bot_id and any(_is_same(posted, form) for form in _forms(message)):
            return _receipt(posted)
    return None


def after(seconds: float) -> discord.Object:
    """The last id that Discord could have given out by a Unix time."""
    # `time_snowflake` truncates a float, and so can fall a millisecond short.
    milliseconds = round(seconds * 10**6) // 1000 - discord.utils.DISCORD_EPOCH
    return discord.Object(((max(milliseconds, 0) + 1) << 22) - 1)


def _body(message: Message) -> dict[str, Any]:
    pinged = [discord.Object(int(message.ping))] if message.ping else []
    return {
        "content": _content(message),
        "view": controls.to_view(message.buttons),
        "allowed_mentions": discord.AllowedMentions(
            everyone=False, roles=False, replied_user=False, users=pinged
        ),
    }


def _content(message: Message) -> str:
    # The ping has its own line, so that a heading or a fence still starts one.
    return f"<@{message.ping}>\n{message.text}" if message.ping else message.text


def _is_same(posted: discord.Message, message: Message) -> bool:
    """Discord trims a text and may rename a file."""
    sizes = [len(message.file.data)] if message.file else []
    return (
        posted.content.strip() == _content(message).strip()
        and [file.size for file in posted.attachments] == sizes
        and list(controls.labels(posted)) == list(map(controls.custom_id, message.buttons))
    )


def _receipt(posted: discord.Message) -> Receipt:
    return Receipt(str(posted.id), posted.created_at.timestamp())
