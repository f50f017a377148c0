"""The command: it checks what it is given, runs the parts asked for, and reports."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Self

import typer
from rich.console import Console

from agent.llm import embedded
from bots.app import open_dispatcher, open_models
from bots.cli.starting import fail, warn_if_embedded
from bots.evaluation.requests import CannotEvaluate, Request, read_requests
from bots.evaluation.results import SIDES, Case, Results, Side
from bots.evaluation.retrieval import retrieve_all
from bots.evaluation.running import Run
from bots.logs import start_logging
from bots.settings import Settings
from bots.terminal.adapter import Terminal


@dataclass(frozen=True)
class Share:
    """The work on articles that one process takes on."""

    writers: Sequence[Side]
    orders: Sequence[Side]  # to judge, each named by the side that is shown first
    judge: str
    is_whole: bool

    @classmethod
    def of(cls, sides: Collection[str], first: Side | None, settings: Settings) -> Self:
        judge = settings.copydesk_judge_model or ""
        if sides:
            judge = (judge or _model(settings)) if "judge" in sides else ""
        if first and not judge:
            raise CannotEvaluate("--order needs a judge. Pass --side judge.")
        return cls(
            writers=[side for side in SIDES if side in sides or not sides],
            orders=[side for side in SIDES if judge and first in (side, None)],
            judge=judge,
            is_whole=not sides,
        )


async def evaluate(
    settings: Settings,
    file: Path | None,
    folder: Path,
    parts: Collection[str],
    limit: int | None,
    *,
    sides: Collection[str] = (),
    first: Side | None = None,
    at_once: int = 1,
) -> None:
    _need_plotting()
    asks_model = any(part in parts for part in ("routing", "requests", "faults"))
    asks_model |= _widens(parts, settings)
    try:
        share = Share.of(sides, first, settings)
        requests = _requests(file)[:limit] if "articles" in parts else []
        _make(folder)
        with Results.editing(folder) as results:
            _claim(results, share, _model(settings) if share.writers or asks_model else "", folder)
            keys = results.take_up(requests, keep_others=not (requests and share.is_whole))
            if "retrieval" in parts:
                results.retrieved = retrieve_all()
    except CannotEvaluate as error:
        fail(str(error))
    run = Run(folder, keys, at_once)
    if (keys and share.writers) or asks_model:
        await _run_the_bot(run, share, settings, parts)
    if keys and share.judge:
        as_judge = settings.model_copy(update={"copydesk_model": share.judge})
        async with open_models(as_judge) as judge:
            await run.judge_articles(share.orders, judge)
    report(folder)
    if keys:
        _name_failures(run.cases(), share)


def _widens(parts: Collection[str], settings: Settings) -> bool:
    """A small model widens no search, so it is not started for that."""
    return "retrieval" in parts and not settings.is_small_model


def report(folder: Path) -> None:
    _need_plotting()
    from bots.evaluation.reporting import write_report

    try:
        results = Results.load(folder)
    except CannotEvaluate as error:
        fail(str(error))
    if not (results.model or results.cases):
        fail(f"There are no results in {folder}.")
    # Under the lock, so that the last process to finish leaves the fullest report.
    with Results.editing(folder) as latest:
        write_report(latest, folder)


def _name_failures(cases: Sequence[Case], share: Share) -> None:
    writing = [case.attempts[side].failure for case in cases for side in share.writers]
    judging = [case.judge_failures.get(first) for case in cases for first in share.orders]
    for cause, times in Counter(filter(None, [*writing, *judging])).most_common():
        typer.echo(f"Failed ({times}×): {cause}", err=True)
    if not any(all(map(case.finished, share.writers)) for case in cases):
        fail("No request was finished. `copydesk doctor` checks the model.")
    if share.judge and not share.is_whole:
        if unpaired := sum(not case.is_pair for case in cases):
            typer.echo(f"Not judged ({unpaired}×): a side has yet to write its text.", err=True)
        if not any(first in case.opinions for case in cases for first in share.orders):
            fail("No request was judged.")


def _need_plotting() -> None:
    if not find_spec("matplotlib"):
        fail("The report needs matplotlib. Install Copydesk with its `eval` extra.")


def _requests(file: Path | None) -> list[Request]:
    if file is None:
        raise CannotEvaluate(
            "Name a file of requests, or pass --part routing, requests or retrieval."
        )
    return read_requests(file)


def _model(settings: Settings) -> str:
    return settings.copydesk_model or embedded.default_model()


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CannotEvaluate(f"Cannot make the folder {folder} ({error.strerror}).") from None


def _claim(results: Results, share: Share, model: str, folder: Path) -> None:
    """One folder holds one model's results, and one judge's for each order."""
    claims = [(results.judges.get(s), share.judge, results.has_opinions(s)) for s in share.orders]
    for earlier, name, has_worked in [(results.model, model, results.has_answers), *claims]:
        if has_worked and name and earlier != name:
            raise CannotEvaluate(f"{folder} holds results from {earlier}. Choose another with -o.")
    results.model = model or results.model
    results.judges |= dict.fromkeys(share.orders, share.judge)


async def _run_the_bot(run: Run, share: Share, settings: Settings, parts: Collection[str]) -> None:
    # A new data folder for each sitting, or an interrupted article would be taken up unasked.
    data = run.folder / "data" / f"{datetime.now().astimezone():%Y%m%d-%H%M%S-%f}"
    apart = settings.model_copy(update={"copydesk_data_dir": data, "copydesk_database_url": None})
    warn_if_embedded(settings)
    start_logging(apart, to_file=True)
    terminal = Terminal(Console(quiet=True), data / "articles")
    async with open_dispatcher(apart, [terminal], unattended=True) as dispatcher:
        if run.keys and share.writers:
            await run.write_articles(share.writers, dispatcher)
        if run.keys and share.judge and share.is_whole:
            await run.review_articles(dispatcher)
        failures = await run.plant_faults(dispatcher) if "faults" in parts else []
        failures += await run.widen_questions(dispatcher) if _widens(parts, settings) else []
        for failure in failures:
            typer.echo(f"Failed, and left for the next run: {failure}", err=True)
        if "routing" in parts:
            await run.route_replies(dispatcher)
        if "requests" in parts:
            await run.read_requests(dispatcher)
