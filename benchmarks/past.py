"""A question about past articles, from mention to answer, with a model that takes no time."""

import asyncio
import time
from statistics import median
from tempfile import TemporaryDirectory

from agent.document.structure import parse
from agent.state import blank, empty_draft
from agent.versions import next_version
from benchmarks.parts import Row
from benchmarks.sources import english_page
from bots.events import Place
from memory.threads import LedgerEntry, ThreadRecords
from tests.e2e.team import Team
from tests.servers.chat import until
from tests.servers.model import ModelServer
from tests.servers.postgres import Postgres, query
from tests.servers.replies.past import choosing
from tests.servers.slack import SlackChat
from tests.servers.slack_workspace import TEAM
from tests.servers.writer import Writer

ARTICLES, RUNS, TARGET_SECONDS = 2000, 5, 1
POSTS = ["1.plan.1", "1.draft.1", "1.draft.1", "1.final.1"]  # what each thread was shown
WANTED = "Piece 7"  # among the oldest, and the only one on its subject


async def past():
    rows = await _measure("SQLite")
    with Postgres() as server:
        return rows + await _measure("Postgres", COPYDESK_DATABASE_URL=server.new_database())


async def _measure(database, **settings):
    async with SlackChat() as chat, ModelServer(Writer()) as model:
        with TemporaryDirectory() as folder:
            team = Team(chat, model)
            team.writer.always("intake", {"job": "small", "recalls": True, "search": "fee price"})
            team.writer.always("recall", choosing(meant=WANTED))
            team.writer.always("answer", {"message": "Answered."})
            try:
                await team.start(COPYDESK_DATA_DIR=folder, COPYDESK_MONITOR_PORT=0, **settings)
                none = median([await _answer(team, "empty", "Answered.") for _ in range(RUNS)])
                await _fill(team.dispatcher.services.storage, chat.workspace.channel("full").id)
                if url := settings.get("COPYDESK_DATABASE_URL"):
                    query(url, "ANALYZE store")  # as autovacuum has, in a database that old
                upgraded = await _answer(team, "full", WANTED)
                await team.start()
                restarted = await _answer(team, "full", WANTED)
                usual = median([await _answer(team, "full", WANTED) for _ in range(RUNS)])
            finally:
                await team.stop()
    name = f"{database}, {ARTICLES:,} past articles"
    return [
        Row(f"{database}, no past articles", f"{none:.2f} s"),
        Row(name, f"{usual:.2f} s", f"under {TARGET_SECONDS} s", usual < TARGET_SECONDS),
        Row(f"{name}, first after a start", f"{restarted:.1f} s"),
        Row(f"{name}, first after the upgrade", f"{upgraded:.1f} s"),
    ]


async def _answer(team, channel, expected):
    started = time.monotonic()
    thread = await team.chat.ask("Ann", "what have we written about pricing?", channel=channel)
    await until(lambda: expected in team.said(thread).text, seconds=300)
    seconds = time.monotonic() - started
    await team.rest()
    return seconds


async def _fill(storage, channel):
    """Threads of 1,000 words each, as a release that kept no list of pieces left them."""

    async def add(number):
        title = f"Piece {number}"
        place = Place(platform="slack", workspace=TEAM, channel=channel, thread=f"{number}.0")
        subject = ["The fee for a seat has risen."] * (title == WANTED)
        text = "\n\n".join([f"# {title}", *english_page(), *subject, *english_page()])
        version = next_version(blank(), empty_draft("") | {"sections": parse(text)}, "writer", [])
        records, where = ThreadRecords(storage.store, place.id), place.model_dump_json()
        await records.versions(1).put("1", version)
        for key, gate in enumerate(POSTS):
            entry = LedgerEntry(
                begun_at=number,
                message_id=str(key),
                sent_at=number,
                shows=gate,
                buttons_for="",
                text="",
                is_progress=False,
            )
            await records.ledger.put(str(key), entry)
        await storage.inbox.join(place.id, place=where, is_ours=True, at=time.time())
        summary = {"title": title, "stage": "final", "gate": POSTS[-1]}
        await storage.inbox.describe(place.id, place=where, summary=summary)

    for start in range(0, ARTICLES, 20):
        await asyncio.gather(*map(add, range(start, start + 20)))
