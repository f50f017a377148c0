"""The command: it checks what it is given, runs the parts asked for, and reports."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

import typer
from rich.console import Console

from agent.llm import embedded
from bots.app import open_dispatcher, open_models
from bots.cli.starting import fail, warn_if_embedded
from bots.evaluation.requests import CannotEvaluate, Request, read_requests
from bots.evaluation.results import Case, Results
from bots.evaluation.retrieval import retrieve_all
from bots.evaluation.running import Run
from bots.evaluation.sides import Bench
from bots.logs import start_logging
from bots.settings import Settings
from bots.terminal.adapter import Terminal


async def evaluate(
    settings: Settings, file: Path | None, folder: Path, parts: Collection[str], limit: int | None
) -> None:
    _need_plotting()
    try:
        requests = _requests(file)[:limit] if "articles" in parts else []
        run = Run(_resumed(folder, settings), folder)
    except CannotEvaluate as error:
        fail(str(error))
    cases = run.results.cases_for(requests) if requests else []
    if "retrieval" in parts:
        run.results.retrieved = retrieve_all()
        run.results.save(folder)
    if cases or "routing" in parts:
        await _run_the_bot(run, cases, settings, routing="routing" in parts)
    if cases and settings.copydesk_judge_model:
        as_judge = settings.model_copy(update={"copydesk_model": settings.copydesk_judge_model})
        async with open_models(as_judge) as judge:
            await run.judge_articles(cases, judge)
    report(folder)
    _name_failures(cases)


def report(folder: Path) -> None:
    _need_plotting()
    from bots.evaluation.reporting import write_report

    try:
        results = Results.load(folder)
    except CannotEvaluate as error:
        fail(str(error))
    if not results.model:
        fail(f"There are no results in {folder}.")
    write_report(results, folder)


def _name_failures(cases: Sequence[Case]) -> None:
    writing = (attempt.failure for case in cases for attempt in case.attempts.values())
    causes = Counter(filter(None, [*writing, *(case.judge_failure for case in cases)]))
    for cause, times in causes.most_common():
        typer.echo(f"Failed ({times}×): {cause}", err=True)
    if cases and not any(case.is_pair for case in cases):
        fail("No request was finished. `copydesk doctor` checks the model.")


def _need_plotting() -> None:
    if not find_spec("matplotlib"):
        fail("The report needs matplotlib. In the checkout, run: pip install '.[eval]'")


def _requests(file: Path | None) -> list[Request]:
    if file is None:
        raise CannotEvaluate("Name a file of requests, or pass --part routing or --part retrieval.")
    return read_requests(file)


def _resumed(folder: Path, settings: Settings) -> Results:
    """One folder holds one model's results, and one judge's."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CannotEvaluate(f"Cannot make the folder {folder} ({error.strerror}).") from None
    results = Results.load(folder)
    model = settings.copydesk_model or embedded.default_model()
    judge = settings.copydesk_judge_model or results.judge
    for earlier, now, has_worked in (
        (results.model, model, results.has_answers),
        (results.judge, judge, results.has_opinions),
    ):
        if has_worked and earlier != now:
            raise CannotEvaluate(f"{folder} holds results from {earlier}. Choose another with -o.")
    results.model, results.judge = model, judge
    return results


async def _run_the_bot(
    run: Run, cases: Sequence[Case], settings: Settings, *, routing: bool
) -> None:
    # A new data folder for each sitting, or an interrupted article would be taken up unasked.
    data = run.folder / "data" / f"{datetime.now().astimezone():%Y%m%d-%H%M%S-%f}"
    apart = settings.model_copy(update={"copydesk_data_dir": data, "copydesk_database_url": None})
    warn_if_embedded(settings)
    start_logging(apart, to_file=True)
    terminal = Terminal(Console(quiet=True), data / "articles")
    async with open_dispatcher(apart, [terminal], unattended=True) as dispatcher:
        bench = Bench.at(dispatcher)
        if cases:
            await run.write_articles(cases, bench)
        if cases and settings.copydesk_judge_model:
            await run.review_articles(cases, bench)
        if routing:
            await run.route_replies(bench)
