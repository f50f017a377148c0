"""A run. Each result is saved as it comes, and what is saved is not asked for again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

from agent.context import Halted
from agent.llm.client import Models
from agent.llm.types import ModelError
from bots.evaluation import sides
from bots.evaluation.judging import compare
from bots.evaluation.results import SIDES, Case, Results
from bots.evaluation.routing import labelled_replies, route
from bots.evaluation.sides import Bench

Item = TypeVar("Item")
WRITERS = {"copydesk": sides.through_copydesk, "plain": sides.by_one_prompt}


@dataclass(frozen=True)
class Run:
    results: Results
    folder: Path

    async def write_articles(self, cases: Sequence[Case], bench: Bench) -> None:
        for case, side in self._each("Articles", [(c, side) for c in cases for side in SIDES]):
            if not case.finished(side):
                case.attempts[side] = await WRITERS[side](case.request, bench)

    async def review_articles(self, cases: Sequence[Case], bench: Bench) -> None:
        """Both sides are reviewed afresh and alike, to be set against the judge."""
        for case, side in self._each(
            "Reviews", [(c, s) for c in cases if c.is_pair for s in SIDES]
        ):
            if side not in case.review_scores:
                # An article without a score is left out of the agreement, whose totals show it.
                with suppress(ModelError, Halted):
                    text = case.attempts[side].text
                    case.review_scores[side] = await sides.review_score(case.request, text, bench)

    async def judge_articles(self, cases: Sequence[Case], judge: Models) -> None:
        for case in self._each("Judging", [case for case in cases if case.is_pair]):
            case.judge_failure = ""
            try:
                for first in SIDES:
                    if first not in case.opinions:
                        case.opinions[first] = await compare(case, first, judge)
            except ModelError as error:
                case.judge_failure = str(error)

    async def route_replies(self, bench: Bench) -> None:
        routed = self.results.routed
        for reply in self._each("Routing", labelled_replies()):
            if reply.text not in routed or routed[reply.text].taken_for == "failed":
                routed[reply.text] = await route(reply, bench)

    def _each(self, name: str, items: Sequence[Item]) -> Iterator[Item]:
        """Show progress through the items, and save after each."""
        columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), refresh_per_second=1) as progress:
            task = progress.add_task(name, total=len(items))
            for item in items:
                yield item
                self.results.save(self.folder)
                progress.advance(task)
