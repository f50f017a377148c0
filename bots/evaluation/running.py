"""A run. Each result is saved as it comes, and what is saved is not asked for again."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

from agent.context import Halted
from agent.llm.client import Models
from agent.llm.types import ModelError
from agent.sources.documents import Unreadable
from bots.evaluation.briefs import Expected, labelled_requests, read_request
from bots.evaluation.faults import Piece, pieces, review_faulty, score_clean
from bots.evaluation.judging import compare, find_inventions
from bots.evaluation.results import SIDES, Case, Results, Side
from bots.evaluation.retrieval import Known, known_questions, retrieve_widened, sign_off_passages
from bots.evaluation.routing import Labelled, labelled_replies, route
from bots.evaluation.sides import by_one_prompt, new_context, review_score, through_copydesk
from bots.turns.dispatcher import Dispatcher

Item = TypeVar("Item")
WRITERS = {"copydesk": through_copydesk, "plain": by_one_prompt}


@dataclass(frozen=True)
class Run:
    """It holds no results itself, since other processes may be adding to the folder."""

    folder: Path
    keys: Sequence[str]  # of the requests to work on
    at_once: int

    def cases(self) -> list[Case]:
        saved = Results.load(self.folder).every_case
        return [saved[key] for key in self.keys]

    async def write_articles(self, sides: Sequence[Side], dispatcher: Dispatcher) -> None:
        async def write(key: str) -> None:
            for side in sides:
                if not (case := self._case(key)).finished(side):
                    attempt = await WRITERS[side](case.request, dispatcher)
                    with self._editing(key) as saved:
                        # Another process's text may be there by now, and already judged.
                        saved.attempts[side] = saved.finished(side) or attempt

        await _each("Articles", self.keys, write, self.at_once)

    async def review_articles(self, dispatcher: Dispatcher) -> None:
        """Both sides are reviewed afresh and alike, to be set against the judge."""

        async def review(key: str) -> None:
            case = self._case(key)
            for side in SIDES:
                if case.is_pair and side not in case.review_scores:
                    # An article without a score is left out of the agreement, whose totals show it.
                    with suppress(ModelError, Halted):
                        score = await review_score(
                            case.request, case.attempts[side].text, dispatcher
                        )
                        with self._editing(key) as saved:
                            saved.review_scores[side] = score

        await _each("Reviews", self.keys, review, self.at_once)

    async def judge_articles(self, orders: Sequence[Side], judge: Models) -> None:
        async def judge_one(key: str) -> None:
            for first in orders:
                if (case := self._case(key)).is_pair:
                    await self._judge(key, case, first, judge)

        await _each("Judging", self.keys, judge_one, self.at_once)

    async def _judge(self, key: str, case: Case, first: Side, judge: Models) -> None:
        """One order: the comparison, and then the facts of the text that stood first."""
        with self._editing(key) as saved:
            saved.judge_failures.pop(first, None)
        try:
            if first not in case.opinions:
                opinion = await compare(case, first, judge)
                with self._editing(key) as saved:
                    saved.opinions[first] = opinion
            if first not in case.inventions:
                inventions = await find_inventions(case, first, judge)
                with self._editing(key) as saved:
                    saved.inventions[first] = inventions
        except (ModelError, Unreadable) as error:
            with self._editing(key) as saved:
                saved.judge_failures[first] = str(error)

    async def route_replies(self, dispatcher: Dispatcher) -> None:
        known = Results.load(self.folder).routed

        async def route_one(reply: Labelled) -> None:
            last = known.get(reply.key)
            if not last or last.taken_for == "failed" or last.label != reply.label:
                routed = await route(reply, dispatcher)
                with Results.editing(self.folder) as results:
                    results.routed[reply.key] = routed

        await _each("Routing", labelled_replies(), route_one, self.at_once)

    async def read_requests(self, dispatcher: Dispatcher) -> None:
        known = Results.load(self.folder).briefed

        async def read_one(expected: Expected) -> None:
            if expected.request not in known or known[expected.request].failure:
                briefed = await read_request(expected, dispatcher)
                with Results.editing(self.folder) as results:
                    results.briefed[expected.request] = briefed

        await _each("Requests", labelled_requests(), read_one, self.at_once)

    async def widen_questions(self, dispatcher: Dispatcher) -> list[str]:
        """Gives the failures."""
        done, failures = Results.load(self.folder).widened, []

        async def widen(known: Known) -> None:
            try:
                retrieved = await retrieve_widened(known, dispatcher)
            except (ModelError, Halted) as error:
                failures.append(f"{known.question}: {error}")
            else:
                with Results.editing(self.folder) as results:
                    results.widened[known.question] = retrieved

        await sign_off_passages(dispatcher)
        left = [one for one in known_questions() if one.question not in done]
        await _each("Retrieval", left, widen, self.at_once)
        return failures

    async def plant_faults(self, dispatcher: Dispatcher) -> list[str]:
        """No faulty text is sent until every clean one has a score. Gives the failures."""
        failures = []

        async def advance(piece: Piece) -> None:
            known = Results.load(self.folder).planted.get(piece.name)
            context = new_context(dispatcher, f"{piece.name}-{'faulty' if known else 'clean'}")
            try:
                planted = await (
                    review_faulty(piece, known, context) if known else score_clean(piece, context)
                )
            except (ModelError, Halted) as error:
                failures.append(f"{piece.name}: {error}")
            else:
                with Results.editing(self.folder) as results:
                    results.planted[piece.name] = planted

        saved = Results.load(self.folder).planted
        unscored = [piece for piece in pieces() if piece.name not in saved]
        await _each("Clean texts", unscored, advance, self.at_once)
        if not failures:
            done = {name for name, planted in saved.items() if planted.revised}
            left = [piece for piece in pieces() if piece.name not in done]
            await _each("Faulty texts", left, advance, self.at_once)
        return failures

    def _case(self, key: str) -> Case:
        return Results.load(self.folder).every_case[key]

    @contextmanager
    def _editing(self, key: str) -> Iterator[Case]:
        with Results.editing(self.folder) as results:
            yield results.every_case[key]


async def _each(
    name: str, items: Sequence[Item], work: Callable[[Item], Awaitable[None]], at_once: int
) -> None:
    """Work through the items, and show progress."""
    waiting = iter(items)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=1) as progress:
        task = progress.add_task(name, total=len(items))

        async def worker() -> None:
            for item in waiting:
                await work(item)
                progress.advance(task)

        await asyncio.gather(*(worker() for _ in items[:at_once]))
