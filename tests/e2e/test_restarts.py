"""`copydesk run`, as a process of its own that ends at each gate."""

import os
import signal
from contextlib import asynccontextmanager

import pytest

from tests.e2e.team import REQUEST, Answer
from tests.faults.processes import ForkedBot
from tests.servers.chat import until


@pytest.fixture
def running(chat, model, tmp_path):
    settings = {"COPYDESK_DATA_DIR": str(tmp_path / "data"), "COPYDESK_DRAFT_AHEAD": "false"}
    bot = ForkedBot(settings | model.env | chat.env, tmp_path, tmp_path / "bot.log")

    @asynccontextmanager
    async def running(*, ended_by):
        try:
            await bot.serving()
            await chat.connected()
            yield
            os.kill(bot.pid, ended_by)
            assert await bot.ended() == (0 if ended_by == signal.SIGTERM else -ended_by)
        finally:
            await bot.kill()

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
    steps = ["intake", "draft", "review", "present"]
    assert [call.step for call in model.calls] == steps
