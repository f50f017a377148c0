"""What only a real process can show."""

import os
import resource
import signal

import pytest

from tests.e2e.team import BY_SECTION
from tests.faults.processes import ForkedBot
from tests.servers.chat import until
from tests.servers.discord import DiscordChat
from tests.servers.model import Hang, ModelServer
from tests.servers.slack import SlackChat
from tests.servers.writer import Writer

REQUEST = "800 words on why we moved to trunk-based development"


@pytest.fixture
async def model():
    async with ModelServer(Writer()) as server:
        yield server


@pytest.fixture(params=[SlackChat, DiscordChat])
async def chat(request):
    async with request.param() as chat:
        yield chat


@pytest.fixture
async def bot(chat, model, tmp_path):
    settings = {"COPYDESK_DATA_DIR": str(tmp_path / "data"), "COPYDESK_DRAFT_AHEAD": "false"}
    bot = ForkedBot(settings | BY_SECTION | chat.env | model.env, tmp_path, tmp_path / "bot.log")
    yield bot
    await bot.kill()


async def card(chat, thread, name):
    await until(lambda: any(name in p.text and p.buttons for p in chat.posts(thread)), 60)


async def planned(bot, chat):
    await bot.serving()
    thread = await chat.ask("Ann", REQUEST)
    await card(chat, thread, "Plan v1")
    return thread


async def test_sigterm_ends_it_while_model_and_platform_hang(bot, chat, model):
    thread = await planned(bot, chat)
    model.script.on("draft_section", model.script.draft_section, Hang())
    await chat.reply(thread, "Ann", "approve")
    await until(lambda: sum(call.step == "draft_section" for call in model.calls) == 2)
    chat.fail("hang", on="send")
    await chat.reply(thread, "Ann", "status")
    await until(lambda: not chat.pending_faults)
    chat.go_deaf()

    os.kill(bot.pid, signal.SIGTERM)
    assert await bot.ended(seconds=10) == 0

    bot.start()
    await card(chat, thread, "Draft v1")
    assert sum(call.step == "draft_section" and call.delivered for call in model.calls) == 4


@pytest.mark.parametrize("chat", [SlackChat], indirect=True)
async def test_a_second_process_is_refused(bot, chat, tmp_path):
    thread = await planned(bot, chat)
    second = ForkedBot(bot.env, tmp_path, tmp_path / "second.log")
    second.start()
    assert await second.ended(seconds=90) == 1
    [line] = second.log.read_text().splitlines()
    assert "Another Copydesk is using" in line
    await chat.reply(thread, "Ann", "approve")
    await card(chat, thread, "Draft v1")


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
@pytest.mark.slow
async def test_a_full_disk_pauses_the_work_and_loses_nothing(bot, chat, model):
    def limit_files(size):
        resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def fill_the_disk(call):
        limit_files(40_000)  # less than any database has, and more than the log needs
        return model.script.draft_section(call)

    bot.env["LOOPBACK_HURRY"] = "1"
    thread = await planned(bot, chat)
    model.script.on("draft_section", model.script.draft_section, fill_the_disk)
    await chat.reply(thread, "Ann", "approve")
    await until(lambda: bot.log.read_text().count("will be repeated") > 4)  # a bad event gets 3
    assert "Check its disk for free space" in bot.log.read_text()
    assert sum(call.step == "draft_section" for call in model.calls) == 2
    await chat.reply(thread, "Bob", "shorten section 2", mention=True)
    await until(lambda: "cannot be stored" in bot.log.read_text())

    limit_files(resource.RLIM_INFINITY)
    await card(chat, thread, "Draft v2")
    said = "\n".join(post.text for post in chat.posts(thread))
    assert said.count("I can't save anything just now") == 1
    assert "set it aside" not in said
