"""`copydesk run`, as a process of its own that ends at each gate."""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager

import pytest

from tests.e2e.team import REQUEST, Answer
from tests.servers.chat import until


@pytest.fixture
def running(chat, model, request):
    @asynccontextmanager
    async def running(*, ended_by):
        settings = {"COPYDESK_DRAFT_AHEAD": "false", "PYTHONPATH": str(request.config.rootpath)}
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "tests.servers.launch", "run"),
            env=os.environ | model.env | chat.env | settings,
            stderr=asyncio.subprocess.PIPE,
        )
        try:
            await process.stderr.readuntil(b"Serving")
            await chat.connected()
            yield
        finally:
            if process.returncode is None:
                process.send_signal(ended_by)
            await process.communicate()
        assert process.returncode == (0 if ended_by == signal.SIGTERM else -ended_by)

    return running


@pytest.mark.on("slack", "discord")
async def test_buttons_and_replies_work_after_a_restart_at_each_gate(chat, model, running):
    def said():
        return Answer(chat.posts(thread))

    async with running(ended_by=signal.SIGKILL):
        thread = await chat.ask("Ann", REQUEST)
        await until(lambda: "Approve" in said().buttons)

    async with running(ended_by=signal.SIGTERM):
        await chat.click(thread, "Ann", "Approve")
        await until(lambda: "**Draft v1**" in said().text)
    draft = said().article

    await chat.reply(thread, "Bob", "approve")  # while nothing runs
    async with running(ended_by=signal.SIGTERM):
        final = await until(lambda: said().files.get("merge-daily-sleep-nightly.md"))

    assert final.decode() == draft
    for text in ("**Plan v1**", "**Draft v1**", "v1 approved by Bob"):
        assert said().text.count(text) == 1
    steps = ["intake", "plan", "outline", *["draft"] * 4, "review"]
    assert [call.step for call in model.calls] == steps
