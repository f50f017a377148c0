"""What people do with the bot in each run."""

import asyncio
import time
from dataclasses import dataclass

from benchmarks.bot import asks_approval, running_bot
from benchmarks.timing import Span
from benchmarks.workload import ISSUES, MENDED, ROUNDS, WORDS, request

READING_SECONDS = 60
VERSIONS = 5
CHANGE = "The middle paragraph of the fifth section is too abstract"


async def reviewed_draft(bot, words=WORDS):
    """From the request to the reviewed draft, with the plan approved as soon as it is shown."""
    started = time.monotonic()
    thread = await bot.planned(request(words))
    await bot.answered(thread, "approve", asks_approval)
    span = Span.since(started, bot.model)
    patches = sum(call.text.count(MENDED) for call in span.calls if call.step == "revise")
    assert patches >= ROUNDS * ISSUES, f"Only {patches} patches were made: the work differs."
    return span


async def after_reading(bot):
    """From the approval to the reviewed draft, and the tokens drafted ahead in vain."""
    thread = await bot.planned(request())
    await asyncio.sleep(READING_SECONDS)
    return await bot.answered(thread, "approve", asks_approval), _thrown_away(bot, thread)


async def after_a_late_change(bot):
    """The worst case: the tokens thrown away when a plan changes with its draft ready."""
    thread = await bot.planned(request())
    await asyncio.sleep(READING_SECONDS)
    await bot.answered(thread, "make it about feature flags too", asks_approval)
    await bot.answered(thread, "approve", asks_approval)
    return _thrown_away(bot, thread)


def _thrown_away(bot, thread):
    """A reply was used if the draft has its last paragraph, which no review asks to change."""
    draft = b"".join(data for post in bot.chat.posts(thread) for data in post.files.values())
    sections = [call for call in bot.model.calls if call.step.startswith("draft")]
    return sum(call.output_tokens for call in sections if call.text[-100:].encode() not in draft)


async def changed_and_signed_off(bot):
    """Take the bot's one draft to five versions and sign-off. Time the first change's diff."""
    [thread], spans = bot.chat.threads(), []
    for number in range(2, VERSIONS + 1):
        known = bot.post_ids(thread)
        spans.append(await bot.answered(thread, CHANGE, lambda p, n=number: f"v{n}" in p.text))
        await bot.shown(thread, known, asks_approval)
    await bot.answered(thread, "approve", lambda post: post.files)
    return spans[0]


@dataclass(frozen=True)
class Crowd:
    finished: int
    seconds: float
    acknowledgements: list
    peak_bytes: int
    cpu_seconds: float


async def crowd(size):
    """Everybody asks at the same moment, and approves the plan and the draft on sight."""

    async def write(person):
        thread = await bot.planned(f"{request()}, for {person}'s team", person)
        await bot.answered(thread, "approve", asks_approval, person)
        await bot.answered(thread, "approve", lambda post: post.files, person)

    async with running_bot(COPYDESK_MODEL_CONCURRENCY="0") as bot:
        await bot.planned(request(), "First")  # a bot that has been running has its client loaded
        bot.poll_seconds, started = 1, time.monotonic()
        people = (write(f"Writer{number}") for number in range(size))
        failures = list(filter(None, await asyncio.gather(*people, return_exceptions=True)))
        seconds = time.monotonic() - started
    return Crowd(
        size - len(failures), seconds, bot.chat.ack_latencies, bot.peak_bytes, bot.cpu_seconds
    )
