"""Health, metrics and logs, as whatever watches the bot sees them."""

import asyncio
import json
import logging
import re
import signal
import socket
import sqlite3
import sys
import warnings
from asyncio.subprocess import PIPE
from pathlib import Path

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bots.logs import start_logging
from bots.monitoring import monitoring
from bots.settings import Settings, SettingsError
from tests.e2e.team import REQUEST
from tests.servers.chat import until
from tests.servers.model import KEY, Status

CHECKOUT = Path(__file__).parents[2]
PRIVATE = "the merger with Zebra Corp"


@pytest.fixture
def port(unused_tcp_port):
    return unused_tcp_port


@pytest.fixture
def logged(tmp_path):
    """Starts logging as the commands do, and gives a function that reads the lines back."""
    root, ours = logging.getLogger(), logging.getLogger("bots")
    before = root.handlers[:], root.level, ours.level

    def start(**settings):
        root.handlers = []
        start_logging(Settings(copydesk_data_dir=tmp_path, **settings), to_file=True)
        return lambda: (tmp_path / "copydesk.log").read_text(encoding="utf-8")

    yield start
    root.handlers[0].close()
    root.handlers = before[0]
    root.setLevel(before[1])
    ours.setLevel(before[2])
    logging.captureWarnings(False)
    logging.raiseExceptions = True


async def get(port, path):
    async with aiohttp.ClientSession() as http, http.get(f"http://127.0.0.1:{port}{path}") as reply:
        return reply.status, await reply.text()


async def docker_health_check(port):
    """The exit status of the Dockerfile's own command."""
    line = re.search(
        r"^HEALTHCHECK .* CMD (.*)", (CHECKOUT / "Dockerfile").read_text(), re.MULTILINE
    )
    _python, *arguments = json.loads(line[1])
    env = {"COPYDESK_MONITOR_PORT": str(port)}
    return await (await asyncio.create_subprocess_exec(sys.executable, *arguments, env=env)).wait()


@pytest.mark.on("slack", "discord")
async def test_health_fails_when_the_connection_is_dead(team, platform, port):
    services = team.dispatcher.services
    async with monitoring(Settings(copydesk_monitor_port=port), services):
        assert await get(port, "/health") == (200, json.dumps({"connected": {platform: True}}))
        assert await docker_health_check(port) == 0

        if platform == "slack":
            team.chat.fail("500", times=1000, on="apps.connections.open")
            await team.chat.disconnect()
        else:
            await team.chat.disconnect(code=4004)  # the token was revoked
        await until(lambda: not services.platforms[platform].is_connected)
        assert await get(port, "/health") == (503, json.dumps({"connected": {platform: False}}))
        assert await docker_health_check(port) == 1


async def test_a_port_that_was_asked_for_and_is_taken_stops_the_start(team):
    with socket.create_server(("127.0.0.1", 0)) as other:
        settings = Settings(copydesk_monitor_port=other.getsockname()[1])
        with pytest.raises(SettingsError, match=r"Cannot serve /health on 127\.0\.0\.1"):
            async with monitoring(settings, team.dispatcher.services):
                pass


@pytest.mark.on("slack")
async def test_the_real_process_logs_json_counts_its_work_and_stops_on_sigterm(
    chat, model, port, monkeypatch
):
    for name, value in (chat.env | model.env).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("COPYDESK_MONITOR_PORT", str(port))
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT))
    model.script.on("intake", Status(400, f"Cannot handle {PRIVATE} for {KEY}"))
    command = (sys.executable, "-m", "tests.servers.launch", "run")
    bot = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=PIPE)
    try:
        assert json.loads(await bot.stderr.readline())["message"] == "Serving slack"
        thread = await chat.ask("Ann", f"800 words on {PRIVATE}")
        await until(lambda: any("Retry" in post.buttons for post in chat.posts(thread)))
        _, text = await get(port, "/metrics")
    finally:
        bot.send_signal(signal.SIGTERM)
        printed, log = await bot.communicate()

    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    written = sum(call.output_tokens for call in model.calls)
    assert samples["copydesk_tokens_total", "output", "scripted"] == written
    assert samples["copydesk_model_requests_total", "intake"] == 1
    assert samples["copydesk_platform_connected", "slack"] == 1
    assert samples["copydesk_log_lines_total", "warning"] == 1

    assert (bot.returncode, printed) == (0, b"")
    halted, stopped = map(json.loads, log.splitlines())
    assert halted["thread"] == f"slack:T0TEAM:{thread.channel}:{thread.ts}"
    assert halted["message"] == "intake halted: bad_request"
    assert stopped["message"].startswith("Stopped")


@pytest.mark.on("slack", "discord")
async def test_failures_that_quote_people_reach_the_log_without_their_text(
    team, platform, logged, monkeypatch
):
    read = logged(openai_api_key=KEY, copydesk_model="any")
    team.writer.on("intake", {"title": [PRIVATE]}, Status(500, f"{PRIVATE} {KEY}"))
    thread = await team.ask("Ann", f"{REQUEST} before {PRIVATE}")

    def quoting(*_, **__):
        raise ExceptionGroup(PRIVATE, [KeyError(PRIVATE)]) from ValueError(f"{PRIVATE} {KEY}")

    monkeypatch.setattr("agent.briefing.Briefing.prompt", quoting)
    await team.reply(thread, "Ann", "approve")
    monkeypatch.setattr(team.dispatcher.services.storage.inbox, "add", quoting)
    await team.chat.reply(thread, "Ann", PRIVATE)  # the SDK, or its adapter, logs this one
    await until(lambda: read().count("ExceptionGroup\\n") > 1)

    assert not re.search(f"Zebra|trunk|Ann|{KEY}", read())
    failure = next(line for line in map(json.loads, read().splitlines()) if "error" in line)
    assert failure["thread"].startswith(f"{platform}:")
    assert re.fullmatch(r"ValueError\n.*in quoting\n.*KeyError\n", failure["error"], re.DOTALL)


def test_other_libraries_are_logged_without_their_values(logged):
    read = logged()
    library = logging.getLogger("library")
    library.warning("Rate limited on %s", PRIVATE)
    library.error(f"Unhandled request: {PRIVATE}")
    with warnings.catch_warnings(action="always"):
        warnings.warn(PRIVATE, stacklevel=1)
    try:
        sqlite3.connect(":memory:").execute(PRIVATE)
    except sqlite3.Error:
        library.exception("A query failed")

    limited, *_, failed = lines = [json.loads(line) for line in read().splitlines()]
    assert len(lines) == 4
    assert "Zebra" not in read()
    assert limited["message"].endswith("Rate limited on %s")
    assert failed["error"].endswith("OperationalError: SQLITE_ERROR\n")


async def test_the_debug_setting_logs_whole_prompts_but_still_no_secret(team, logged):
    await team.start(COPYDESK_LOG_PROMPTS="true")
    read = logged(
        copydesk_log_prompts=True, discord_token="a.b.c", searxng_url="http://me:hunter2@localhost"
    )
    await team.ask("Ann")
    logging.getLogger("library").error("Sent %s", "a.b.c", exc_info=ValueError("hunter2"))

    *lines, last = map(json.loads, read().splitlines())
    assert any(team.calls("intake")[0].user in line["message"] for line in lines)
    assert (last["message"], last["error"]) == ("Sent [secret]", "ValueError: [secret]\n")
