"""`copydesk run` in a process of its own, between a loopback Slack and the paced model."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Span
from benchmarks.workload import SECTIONS, WORDS, paced_model
from tests.servers.chat import until
from tests.servers.slack import SlackChat

CONTEXT_TOKENS = 32_000
PATIENCE_SECONDS = 1200
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass
class Bot:
    chat: SlackChat
    model: object
    poll_seconds: float = 0.02
    # Known once it has stopped
    peak_bytes: int = 0
    cpu_seconds: float = 0
    disk_bytes: int = 0

    async def planned(self, text, person="Ann"):
        thread = await self.chat.ask(person, text)
        await self.shown(thread, set(), asks_approval)
        return thread

    async def answered(self, thread, text, wanted, person="Ann"):
        """Reply, and wait for a new post of the kind wanted."""
        known, started = self.post_ids(thread), time.monotonic()
        await self.chat.reply(thread, person, text)
        await self.shown(thread, known, wanted)
        return Span.since(started, self.model)

    def post_ids(self, thread):
        return {post.id for post in self.chat.posts(thread)}

    async def shown(self, thread, known, wanted):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                new = [post for post in self.chat.posts(thread) if post.id not in known]
                if failure := next((post for post in new if "Retry" in post.buttons), None):
                    raise RuntimeError(f"The bot failed: {failure.text}")
                if any(map(wanted, new)):
                    return
                await asyncio.sleep(self.poll_seconds)


def asks_approval(post):
    return "Approve" in post.buttons


@asynccontextmanager
async def running_bot(words=WORDS, sections=SECTIONS, **settings):
    async with SlackChat() as chat, paced_model(words, sections) as model:
        with TemporaryDirectory() as folder:
            data, bot = Path(folder, "data"), Bot(chat, model)
            fixed = {"COPYDESK_DATA_DIR": str(data), "COPYDESK_CONTEXT_TOKENS": str(CONTEXT_TOKENS)}
            process = _start(folder, chat.env | model.env | fixed | settings)
            try:
                await until(lambda: chat.sockets.open, seconds=120)
                yield bot
            except Exception as error:
                error.add_note(_end_of_log(folder))
                raise
            finally:
                os.kill(process.pid, signal.SIGTERM)
                _, process.returncode, used = await asyncio.to_thread(os.wait4, process.pid, 0)
            bot.peak_bytes = used.ru_maxrss * MAXRSS_BYTES
            bot.cpu_seconds = used.ru_utime + used.ru_stime
            bot.disk_bytes = _size(data)


def _start(folder, settings):
    """With no other environment and no `.env`, the developer's own tokens stay out of it."""
    command = [Path(sys.executable).with_name("copydesk"), "run"]
    with Path(folder, "log").open("w") as log:
        return subprocess.Popen(command, cwd=folder, env=settings, stderr=log)


def _end_of_log(folder):
    return Path(folder, "log").read_text()[-3000:]


def _size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*"))
