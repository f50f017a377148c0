"""The README's example against one plain prompt, on the real embedded model."""

import io
import time
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from rich.console import Console

from agent.llm.embedded import default_model
from agent.llm.types import Prompt
from benchmarks.parts import Row
from bots.app import open_dispatcher
from bots.settings import Settings
from bots.terminal.adapter import Terminal
from bots.terminal.events import terminal_event, terminal_place
from bots.threads.thread import Thread

REQUEST = "200 words on why we write things down, for new hires"
PLAIN = Prompt("plain", "You are a helpful assistant.", REQUEST, temperature=0.5, max_tokens=1000)
MOST_TIMES = 3
RUNS = 3  # a small model's replies vary much in length


async def embedded():
    """Both sides share one loaded model, and take turns. COPYDESK_MODEL may name another."""
    with TemporaryDirectory() as folder:
        settings = Settings(
            _env_file=None,
            openai_api_key=None,
            openai_base_url=None,
            copydesk_database_url=None,
            copydesk_data_dir=folder,
        )
        terminal = Terminal(Console(file=io.StringIO()), Path(folder))
        async with open_dispatcher(settings, [terminal]) as dispatcher:
            plain, ours = [], []
            for run in range(RUNS):
                plain.append(await _timed(dispatcher.services.models.write(PLAIN)))
                ours.append(await _timed(_reviewed_draft(dispatcher, terminal_place(f"run-{run}"))))
    ratio = sum(seconds for seconds, _ in ours) / sum(seconds for seconds, _ in plain)
    return [
        Row("Embedded model", settings.copydesk_model or default_model()),
        Row(f"One plain prompt, mean of {RUNS}", _means(plain)),
        Row(f"The README's example, request to reviewed draft, mean of {RUNS}", _means(ours)),
        Row(
            "The example / one prompt", f"{ratio:.2f}", f"at most {MOST_TIMES}", ratio <= MOST_TIMES
        ),
    ]


async def _reviewed_draft(dispatcher, place):
    for text in (REQUEST, "approve"):
        await dispatcher.receive(terminal_event(place, "Ann", text))
        await dispatcher.settled(place)
    thread = Thread(dispatcher.services, place, dispatcher.receive, REQUEST)
    await thread.load()
    if not await thread.review(1):
        raise RuntimeError(f"No reviewed draft came: {thread.state['halt']}")
    return " ".join(section["text"] for section in thread.state["draft"]["sections"])


async def _timed(writing):
    started = time.monotonic()
    text = await writing
    return time.monotonic() - started, len(text.split())


def _means(runs):
    seconds, words = map(mean, zip(*runs, strict=True))
    return f"{seconds:.1f} s, {words:.0f} words"
