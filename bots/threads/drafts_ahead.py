"""The drafts that are being written while their plans wait for approval."""

import asyncio
import logging
from dataclasses import dataclass

from agent.context import Context, Halted
from agent.drafting.ahead import draft_ahead
from agent.llm.client import Models
from agent.llm.types import ModelError
from agent.state import State
from bots.threads.spending import Account

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Job:
    task: asyncio.Task[None]
    account: Account
    models: Models


class DraftsAhead:
    def __init__(self, *, enabled: bool) -> None:
        self._enabled = enabled
        self._jobs: dict[str, _Job] = {}

    @property
    def is_idle(self) -> bool:
        return not self._jobs

    def is_drafting(self, thread: str) -> bool:
        return thread in self._jobs

    def start(self, state: State, context: Context, account: Account) -> None:
        """Draft a new plan, in place of the thread's last one."""
        thread = context.thread.thread
        self.cancel(thread)
        if self._enabled:
            account.background = True
            task = asyncio.create_task(_draft(state, context, account))
            job = self._jobs[thread] = _Job(task, account, context.models)
            task.add_done_callback(lambda _: self._forget(thread, job))

    def prioritise(self, thread: str) -> None:
        """Somebody is waiting for it now."""
        if job := self._jobs.get(thread):
            job.account.background = False
            job.models.reconsider_queue()

    def cancel(self, thread: str) -> None:
        if job := self._jobs.get(thread):
            job.task.cancel()

    async def close(self) -> None:
        tasks = [job.task for job in self._jobs.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _forget(self, thread: str, job: _Job) -> None:
        if self._jobs.get(thread) is job:
            del self._jobs[thread]


async def _draft(state: State, context: Context, account: Account) -> None:
    """A failure is only logged. If it lasts, the real draft meets it too, and reports it."""
    try:
        async with context.cancellation.scope():
            await draft_ahead(state, context, lambda: account.background)
    except (ModelError, Halted) as error:
        log.info("Drafting ahead ended early: %s", error.cause)
    except Exception:
        log.exception("Drafting ahead failed")
