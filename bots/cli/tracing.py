"""`copydesk trace`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import regex
import typer

from bots.app import open_storage
from bots.cli.starting import fail
from bots.settings import Settings
from bots.threads.spending import article_spending
from memory.inbox import ThreadRow
from memory.storage import Storage
from memory.threads import Spending, Step, ThreadRecords

_COLUMNS = "{:<19}  {:<16} {:>8} {:>5} {:>10} {:>10} {:>5}  {}"
_HEADINGS = ("Time (UTC)", "Step", "Seconds", "Calls", "Tokens in", "Tokens out", "Score", "Halted")


@dataclass
class _Line:
    name: str
    step: Step | None = None
    calls: list[Spending] = field(default_factory=list)


async def print_trace(settings: Settings, wanted: str | None) -> None:
    async with open_storage(settings, read_only=True) as storage:
        rows = await storage.inbox.threads()
        row = next((row for row in rows if row.id in (wanted, f"terminal:{wanted}")), None)
        if row:
            steps = await ThreadRecords(storage.store, row.id).steps.all()
            table = _table(list(steps.values()), await _calls(storage, row.id))
            typer.echo("\n".join([_summary(row), "", *table]))
            return
    typer.echo("\n".join(map(_summary, rows)) or "There are no threads yet.")
    if wanted:
        fail(f"There is no thread {wanted}. Those that exist are listed above.")


async def _calls(storage: Storage, thread: str) -> list[Spending]:
    """For all of the thread's articles."""
    checkpoint = await storage.checkpoints.aget({"configurable": {"thread_id": thread}})
    articles = checkpoint["channel_values"].get("article", 1) if checkpoint else 1
    records = ThreadRecords(storage.store, thread)
    return [call for n in range(1, articles + 1) for call in await article_spending(records, n)]


def _summary(row: ThreadRow) -> str:
    stage = row.summary.get("stage", "new") + (", halted" if row.summary.get("is_paused") else "")
    text = f"{_clock(row.active_at)}  {row.id}  {stage}  {row.summary.get('title', '')}"
    return regex.sub(r"\p{C}", " ", text).rstrip()  # a title must not steer the terminal


def _table(steps: Sequence[Step], calls: Sequence[Spending]) -> Iterator[str]:
    yield _COLUMNS.format(*_HEADINGS)
    for line in [*_lines(steps, calls), _Line("total", calls=list(calls))]:
        step = line.step
        yield _COLUMNS.format(
            _clock(step["at"]) if step else "",
            line.name,
            f"{step['seconds']:.1f}" if step else "",
            len(line.calls),
            f"{sum(call['input_tokens'] for call in line.calls):,}",
            f"{sum(call['output_tokens'] for call in line.calls):,}",
            f"{step['score']:.1f}" if step and step["score"] else "",
            step["failure"] if step else "",
        ).rstrip()


def _lines(steps: Sequence[Step], calls: Sequence[Spending]) -> list[_Line]:
    """A call belongs to the step that it ended in; of several, to the one that ended next."""
    lines = [_Line(step["name"], step) for step in sorted(steps, key=_end)]
    ahead, outside = _Line("(drafting ahead)"), _Line("(outside steps)")
    for call in calls:
        running = (one for one in lines if one.step and _holds(one.step, call["at"]))
        (ahead if call["ahead"] else next(running, outside)).calls.append(call)
    return [*lines, *(line for line in (ahead, outside) if line.calls)]


def _end(step: Step) -> float:
    return step["at"] + step["seconds"]


def _holds(step: Step, moment: float) -> bool:
    return step["at"] <= moment <= _end(step)


def _clock(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S}"
