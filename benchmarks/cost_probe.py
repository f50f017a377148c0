"""Measures one checkout's costs, and prints them as JSON. Linux only.

It is run as a script with that checkout's Python, so each side is driven by its own scripted model
and loopback Slack. It may use only what the first release's benchmark had too.
"""

import asyncio
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import aiohttp
from aiohttp.test_utils import unused_port

from benchmarks import bot as bots
from benchmarks.workload import paced_model, request
from tests.servers import model as models

COPYDESK = Path(sys.executable).with_name("copydesk")
# Both sides get compiled bytecode, outside their checkouts.
BYTECODE = {"PYTHONPYCACHEPREFIX": os.environ["PYTHONPYCACHEPREFIX"]}
STARTS = 3
LONG_WORDS, LONG_SECTIONS, LONG_PACE = 20_000, 40, 600


async def token_by_token(server, text):
    await asyncio.sleep(server.first_token_seconds)
    began = time.monotonic()
    for count, token in enumerate(
        models._tokens(text if isinstance(text, str) else json.dumps(text))
    ):
        await asyncio.sleep(began + (count + 1) / server.tokens_per_second - time.monotonic())
        yield token


def started_with_notes(folder, settings, start=bots._start):
    """Note each bot's process, and when it was started, under its port."""
    began = time.monotonic()
    process = start(folder, settings | BYTECODE)
    PROCESSES[settings["COPYDESK_MONITOR_PORT"]] = process.pid, began
    return process


PROCESSES = {}
models.ModelServer._paced, bots._start = token_by_token, started_with_notes


def cpu_of(port):
    fields = Path(f"/proc/{PROCESSES[port][0]}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def command_cpu(*arguments, **settings):
    with TemporaryDirectory() as folder:
        env = BYTECODE | settings | {"COPYDESK_DATA_DIR": folder}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = await asyncio.to_thread(
            subprocess.Popen, [COPYDESK, *arguments], cwd=folder, env=env, **quiet
        )
        _, process.returncode, used = await asyncio.to_thread(os.wait4, process.pid, 0)
    assert process.returncode == 0, f"copydesk {arguments[0]} failed"
    return used.ru_utime + used.ru_stime


async def write_cpu(pace=None):
    async with paced_model() as model:
        model.tokens_per_second = pace or model.tokens_per_second
        return await command_cpu("write", request(), **model.env)


async def start_up():
    port = str(unused_port())
    async with bots.running_bot(COPYDESK_MONITOR_PORT=port):
        return time.monotonic() - PROCESSES[port][1], cpu_of(port)


async def article(bot, words=2000, person="Ann"):
    thread = await bot.planned(f"{request(words)}, for {person}'s team", person)
    await bot.answered(thread, "approve", bots.asks_approval, person)
    await bot.answered(thread, "approve", lambda post: post.files, person)


async def warm(bot):
    """What a bot does only once is no cost of an article."""
    pace, bot.model.tokens_per_second = bot.model.tokens_per_second, 5000
    await article(bot, person="First")
    bot.model.tokens_per_second = pace


async def article_cpu():
    port = str(unused_port())
    async with bots.running_bot(COPYDESK_MONITOR_PORT=port) as bot:
        await warm(bot)
        before = cpu_of(port)
        await article(bot)
        return cpu_of(port) - before


async def longest_stall():
    """The longest that the bot took to answer on its monitoring port, and its CPU meanwhile."""
    port, stalls = str(unused_port()), []
    async with (
        bots.running_bot(LONG_WORDS, LONG_SECTIONS, COPYDESK_MONITOR_PORT=port) as bot,
        aiohttp.ClientSession() as session,
    ):
        bot.model.tokens_per_second, bot.poll_seconds = LONG_PACE, 0.2
        await bot.chat.reply(await bot.planned(request(LONG_WORDS), "First"), "First", "stop")
        writing = asyncio.create_task(article(bot, LONG_WORDS))
        while not writing.done():
            began, cpu = time.monotonic(), cpu_of(port)
            async with session.get(f"http://127.0.0.1:{port}/none") as response:
                await response.read()
            stalls.append((time.monotonic() - began, cpu_of(port) - cpu))
            await asyncio.sleep(0.02)
        await writing
    return max(seconds for seconds, _ in stalls), max(map(min, stalls))


async def main():
    await asyncio.gather(write_cpu(pace=5000), start_up(), command_cpu("--help"))  # compiles
    costs = {"help": median([await command_cpu("--help") for _ in range(STARTS)])}
    starts = [await start_up() for _ in range(STARTS)]
    costs["start"], costs["start_cpu"] = map(median, zip(*starts, strict=True))
    costs["article"], costs["write"] = await asyncio.gather(article_cpu(), write_cpu())
    costs["stall"], costs["stall_cpu"] = await longest_stall()
    print(json.dumps(costs))


if __name__ == "__main__":
    asyncio.run(main())
