"""Counting tokens, and keeping them within the limits."""

import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from agent.context import Halted
from agent.llm.types import Prompt, Usage
from bots import metrics
from bots.threads.limits import Limits, Prices
from memory.records import Records
from memory.threads import Spending, ThreadRecords, daily_spending


async def article_spending(records: ThreadRecords, article: int) -> list[Spending]:
    return list((await records.spending(article).all()).values())


def tokens_of(spent: Iterable[Spending]) -> int:
    return sum(one["input_tokens"] + one["output_tokens"] for one in spent)


def cost_of(spent: Iterable[Spending], prices: Prices | None) -> float | None:
    if prices is None:
        return None
    return sum(
        (prices.fast if one["fast"] else prices.writer).of(
            one["input_tokens"], one["output_tokens"]
        )
        for one in spent
    )


@dataclass
class Account:
    """Charges model calls to an article, and to the person who set them off."""

    records: ThreadRecords
    article: int
    owner: str
    limits: Limits
    background: bool = False

    async def allow(self, prompt: Prompt) -> None:
        for cause, limit, records in (
            ("article_budget", self.limits.article_tokens, self.records.spending(self.article)),
            ("daily_budget", self.limits.daily_tokens, self._today()),
        ):
            if limit and tokens_of((await records.all()).values()) >= limit:
                metrics.BUDGET_REFUSALS.labels(cause).inc()
                raise Halted(cause, f"{limit:,}")

    async def record(self, prompt: Prompt, usage: Usage) -> None:
        metrics.MODEL_REQUESTS.labels(prompt.step).inc()
        metrics.TOKENS.labels(usage.model, "input").inc(usage.input_tokens)
        metrics.TOKENS.labels(usage.model, "output").inc(usage.output_tokens)
        spending = Spending(
            at=time.time(),
            fast=prompt.fast,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            ahead=self.background,
        )
        # A request that is made again is paid for again, so each has a key of its own.
        key = uuid.uuid4().hex
        await self.records.spending(self.article).put(key, spending)
        await self._today().put(key, spending)

    def _today(self) -> Records[Spending]:
        return daily_spending(self.records.store, datetime.now(UTC).date().isoformat(), self.owner)
