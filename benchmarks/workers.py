"""One worker against two, on a real Postgres. The exit status is 1 after a miss."""

import asyncio
import os
import sys
import time
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bot import Bot, asks_approval
from benchmarks.workload import paced_model, request
from tests.faults.processes import ForkedBot
from tests.servers.chat import until
from tests.servers.postgres import Postgres, query
from tests.servers.slack import SlackChat

ARTICLES, TURNS_AT_ONCE, TARGET = 16, 8, 1.8
STATISTICS_SECONDS = 2  # for the server to count what its closed connections did


@dataclass
class Run:
    seconds: float
    an_article: Counter  # what one used, on average


async def write_articles(url, workers, folder):
    async with SlackChat() as chat, paced_model() as model, AsyncExitStack() as processes:
        settings = {
            "COPYDESK_DATABASE_URL": url,
            "COPYDESK_TURNS_AT_ONCE": str(TURNS_AT_ONCE),
            "COPYDESK_MODEL_CONCURRENCY": "0",
        }
        for number in range(workers):
            process = ForkedBot(chat.env | model.env | settings, folder, folder / f"{number}.log")
            process.start()
            processes.push_async_callback(process.kill)
        await until(lambda: len(chat.sockets.open) == workers, seconds=120)

        bot, started, empty = Bot(chat, model, poll_seconds=0.2), time.monotonic(), _size(url)
        await asyncio.gather(*(_write(bot, f"Writer{number}") for number in range(ARTICLES)))
        seconds = time.monotonic() - started
    await asyncio.sleep(STATISTICS_SECONDS)

    used = Counter(f"Slack: {method}" for method, *_ in chat.api.calls)
    used["Model: requests"] = len(model.calls)
    used["Model: tokens in"] = sum(call.input_tokens for call in model.calls)
    used["Model: tokens out"] = sum(call.output_tokens for call in model.calls)
    used["Postgres: transactions"] = _transactions(url)
    used["Postgres: kB, before a vacuum"] = (_size(url) - empty) / 1000
    return Run(seconds, Counter({name: total / ARTICLES for name, total in used.items()}))


async def _write(bot, person):
    thread = await bot.planned(f"{request()}, for {person}'s team", person)
    await bot.answered(thread, "approve", asks_approval, person)
    await bot.answered(thread, "approve", lambda post: post.files, person)


def _size(url):
    return query(url, "SELECT pg_database_size(current_database())")[0][0]


def _transactions(url):
    return query(
        url, "SELECT xact_commit FROM pg_stat_database WHERE datname = current_database()"
    )[0][0]


def main():
    runs = []
    print("| Workers | Seconds | Articles a minute | Load before and after |\n|---|---|---|---|")
    with Postgres(fsync=True) as server:
        for workers in (1, 2):
            before = os.getloadavg()[0]
            with TemporaryDirectory() as folder:
                runs.append(
                    run := asyncio.run(write_articles(server.new_database(), workers, Path(folder)))
                )
            rate, load = 60 * ARTICLES / run.seconds, f"{before:.1f}, {os.getloadavg()[0]:.1f}"
            print(f"| {workers} | {run.seconds:.0f} | {rate:.1f} | {load} |", flush=True)
    gain = runs[0].seconds / runs[1].seconds
    print(f"\n{gain:.2f} times the throughput (target {TARGET}), on {os.cpu_count()} cores.\n")
    print("| For each article, with two workers | |\n|---|---|")
    for name, amount in sorted(runs[1].an_article.items()):
        print(f"| {name} | {amount:,.1f} |")
    return int(gain < TARGET)


if __name__ == "__main__":
    sys.exit(main())
