"""The operator's commands, run beside a bot that is at work; and what the bot forgets."""

import asyncio
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from bots.cli import app
from bots.turns import maintenance
from tests.e2e.team import BY_SECTION
from tests.servers.chat import until
from tests.servers.model import KEY, Hang, Says, Status
from tests.servers.wordpress import WordPressServer
from tests.servers.writer import verdict

DATA = Path("data")


async def copydesk(*arguments, **env):
    return await asyncio.to_thread(CliRunner().invoke, app, arguments, env=env)


def stored_bytes():
    return b"".join(path.read_bytes() for path in DATA.iterdir())


def rows(name, sql):
    with closing(sqlite3.connect(DATA / name)) as connection:
        return connection.execute(sql).fetchall()


@pytest.mark.parametrize(
    ("command", "env", "reason"),
    [
        ("run", {}, "Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_TOKEN."),
        ("run", {"COPYDESK_MAX_REVISIONS": "two"}, "COPYDESK_MAX_REVISIONS: Input should be"),
        ("doctor", {"OPENAI_API_KEY": KEY}, "Set COPYDESK_MODEL"),
        ("trace", {}, "There is no data in"),
    ],
)
def test_what_stops_a_start_is_one_line(command, env, reason):
    result = CliRunner().invoke(app, [command], env=env)
    assert result.exit_code == 1
    assert re.fullmatch(f"copydesk: {re.escape(reason)}.*\n", result.output)


@pytest.mark.on("slack", "discord")
async def test_doctor_passes_a_sound_set_up_while_the_bot_runs(team, platform):
    team.writer.doctor = {"is_about_cats": True}
    result = await copydesk("doctor", **team.model.env, **team.chat.env, COPYDESK_FAST_MODEL="mini")

    assert result.exit_code == 0
    checked = {"slack": "Slack scopes", "discord": "Discord intent"}[platform]
    for subject in ("Data in", checked, "Model scripted", "Fast model mini"):
        assert f"ok    {subject}" in result.output
    asked = [(call.model, "response_format" in call.body) for call in team.calls()]
    assert asked == [("scripted", True), ("scripted", False), ("mini", True)]
    assert "filled in a form and wrote prose" in result.output


@pytest.mark.on("slack", "discord")
async def test_doctor_names_every_fault_with_its_fix(chat, model, platform, tmp_path):
    (tmp_path / "data").write_text("a file where the folder should be")
    model.script.doctor = Status(401, f"Incorrect API key {KEY}")
    if platform == "slack":
        chat.api.scopes.remove("files:write")
    else:
        chat.message_content_intent = False

    result = await copydesk("doctor", **model.env, **chat.env)
    data, on_platform, of_model = re.findall("^FAIL .*", result.output, re.MULTILINE)
    assert result.exit_code == 1
    assert "Check COPYDESK_DATA_DIR" in data
    assert {"slack": "Add files:write", "discord": "Message Content"}[platform] in on_platform
    assert "did not accept the key). Check OPENAI_API_KEY" in of_model
    assert KEY not in result.output


async def test_doctor_says_what_it_found_out_about_the_model(model):
    said = Says({"is_about_cats": True}, thinks=10_000)
    model.script.doctor = lambda call: Status(400, "No stream.") if call.body["stream"] else said
    result = await copydesk("doctor", **model.env)
    assert result.exit_code == 0
    assert "reasons first" in result.output
    assert "does not stream" in result.output


async def test_doctor_fails_a_model_that_only_writes_prose(model):
    model.script.doctor = "Yes, it is."
    result = await copydesk("doctor", **model.env)
    assert result.exit_code == 1
    assert "ok    Data in" in result.output
    assert "Set COPYDESK_MODEL to a model that can reply in JSON" in result.output
    assert "only the terminal will work" in result.output


async def test_doctor_tries_a_site_and_setup_gives_its_steps(model):
    model.script.doctor = {"is_about_cats": True}
    async with WordPressServer() as site:
        wrong = site.env | {"COPYDESK_WORDPRESS_PASSWORD": "for logging in"}
        result = await copydesk("doctor", **model.env, **wrong)
    assert result.exit_code == 1
    assert re.search("FAIL  WordPress at .* is an application password", result.output)
    assert "Every channel and direct message may publish there" in result.output
    assert "for logging in" not in result.output
    assert "Application Passwords" in (await copydesk("setup", "wordpress")).output


async def test_trace_lists_threads_and_their_steps(team):
    team.writer.on("review", verdict(8))
    thread = await team.drafted()
    await team.reply(thread, "Ann", "new")
    team.writer.on("intake", Status(402))
    await team.reply(thread, "Ann", "400 words on code review")

    listing, unknown = await copydesk("trace"), await copydesk("trace", "nowhere")
    assert (listing.exit_code, unknown.exit_code) == (0, 1)
    assert f"terminal:{thread}" in listing.stdout
    assert listing.stdout.endswith("asking, halted\n")
    assert unknown.stdout == listing.stdout
    assert "There is no thread nowhere" in unknown.stderr

    def usage(calls):
        sent = sum(call.input_tokens for call in calls if call.delivered)
        return rf"{len(calls)} +{sent:,} +{sum(call.output_tokens for call in calls):,}"

    trace = (await copydesk("trace", thread)).output
    for call in team.calls("draft"):
        assert re.search(rf"\d\d:\d\d:\d\d  draft +\d+\.\d +{usage([call])}\n", trace)
    assert re.search(rf"review +\S+ +{usage(team.calls('review'))} +8.0\n", trace)
    assert re.search(r"intake +\S+ +1 +0 +0 +quota\n", trace)
    assert re.search(rf"total +{usage(team.calls())}\n", trace)


@pytest.mark.on("slack")
async def test_a_backup_taken_in_mid_draft_is_restored_and_finished(team, tmp_path):
    await team.start(**BY_SECTION)
    paused = await team.ask("Bob", "400 words on code review")
    team.writer.on("draft_section", team.writer.draft_section, team.writer.draft_section, Hang())
    working = await team.ask("Ann")
    await team.send(working, "Ann", "approve")
    await until(lambda: len(team.calls("draft_section")) == 3)

    assert (await copydesk("backup", "copy")).exit_code == 0
    await team.start(COPYDESK_DATA_DIR=tmp_path / "copy")
    await team.rest()

    assert team.said(working).text.count("**Draft v1**") == 1
    sections = [call.text for call in team.calls("draft_section") if call.delivered]
    assert len(sections) == 4
    final = await team.click(working, "Ann", "Approve")
    assert all(section in final.article for section in sections)
    assert "**Draft v1**" in (await team.click(paused, "Bob", "Approve")).text
    assert "**Final**" in (await team.click(paused, "Bob", "Approve")).text


async def test_a_paused_thread_keeps_one_checkpoint_and_all_its_versions(team):
    thread = await team.ask("Ann", files={"notes.txt": b"The release took nine days."})
    await team.reply(thread, "Ann", "approve")
    first = team.said(thread).article
    await team.reply(thread, "Ann", "shorten section 2")

    [(kept,)] = rows("checkpoints.db", "SELECT checkpoint_id FROM checkpoints")
    assert rows("checkpoints.db", "SELECT DISTINCT checkpoint_id FROM writes") == [(kept,)]
    await team.start()
    assert (await team.reply(thread, "Ann", "undo")).article == first


async def test_retention_erases_idle_threads_but_not_busy_ones_or_rules(team, monkeypatch):
    idle = await team.drafted(text="800 words on zebras", files={"a.txt": b"Zebras sleep upright."})
    await team.reply(idle, "Ann", 'remember never say "leverage"')
    team.writer.on("intake", Hang())
    plans = len(team.calls("intake"))
    busy = await team.ask("Bob", wait=False)
    await until(lambda: len(team.calls("intake")) > plans)
    assert b"zebras" in stored_bytes()
    storage, now = team.dispatcher.services.storage, time.time()

    async def threads_left(*, retention_days, days_later):
        clock = SimpleNamespace(time=lambda: now + days_later * 86_400)
        with monkeypatch.context() as later:
            later.setattr(maintenance, "time", clock)
            await maintenance.delete_expired(storage, retention_days)
        return {row.id.removeprefix("terminal:") for row in await storage.inbox.threads()}

    assert await threads_left(retention_days=0, days_later=1000) == {idle, busy}
    assert await threads_left(retention_days=30, days_later=29) == {idle, busy}
    assert await threads_left(retention_days=30, days_later=31) == {busy}

    await team.start()
    await team.rest()
    await team.ask("Ann", "style")
    assert "leverage" in "".join([*team.chat.whispers("Ann"), team.chat.screen])
    await team.stop()
    assert b"zebras" not in stored_bytes().lower()
