"""An operator moves to Postgres, and looks after it."""

import asyncio
import subprocess

import pytest
from typer.testing import CliRunner

from bots.app import open_dispatcher
from bots.cli import app, writing
from bots.settings import Settings
from memory.postgres import copying
from memory.storage import StorageError
from tests.e2e.team import Team
from tests.faults.processes import ForkedBot
from tests.postgres.fleet import WorkerOnly
from tests.servers.postgres import PASSWORD, programs, query


class TeamOnPostgres(Team):
    async def rest(self):
        """A job starts a moment after its event, so the dispatcher may look idle too early."""
        while await self.dispatcher.services.storage.inbox.busy_threads():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        await super().rest()


@pytest.fixture
async def team(chat, model):
    team = TeamOnPostgres(chat, model)
    yield team
    await team.stop()


@pytest.fixture(autouse=True)
def _pytest_keeps_the_logs(monkeypatch):
    monkeypatch.setattr(writing, "start_logging", lambda *_, **__: None)


async def copydesk(*arguments, **env):
    return await asyncio.to_thread(CliRunner().invoke, app, arguments, env=env)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.on("slack")
@pytest.mark.slow
async def test_threads_go_on_in_postgres_from_where_they_paused(team, url, tmp_path, monkeypatch):
    await team.start()
    planned, drafted = await team.ask("Bob"), await team.drafted()
    first_draft = team.said(drafted).article
    await team.reply(drafted, "Ann", "shorten section 2")
    await team.reply(drafted, "Ann", 'remember never say "leverage"')
    in_use = await copydesk("copy-to-postgres", COPYDESK_DATABASE_URL=url)
    assert "Another Copydesk is using" in in_use.stderr
    await team.stop()
    original = contents(tmp_path / "data")

    with monkeypatch.context() as broken:
        broken.setattr(copying, "_copy_checkpoint", None)
        assert (await copydesk("copy-to-postgres", COPYDESK_DATABASE_URL=url)).exit_code == 1
    assert query(url, "SELECT id FROM threads UNION SELECT key FROM store") == []
    copied = await copydesk("copy-to-postgres", COPYDESK_DATABASE_URL=url)
    assert "(threads: 2)" in copied.stdout
    again = await copydesk("copy-to-postgres", COPYDESK_DATABASE_URL=url)
    assert "already holds" in again.stderr

    posts = team.said(drafted).posts
    await team.start(COPYDESK_DATABASE_URL=url)
    assert "Draft v1" in (await team.click(planned, "Bob", "Approve")).text
    assert team.said(drafted).posts == posts
    assert (await team.reply(drafted, "Ann", "undo")).article == first_draft
    await team.reply(drafted, "Ann", "style")
    assert "leverage" in team.chat.whispers("Ann")[-1]
    assert contents(tmp_path / "data") == original


async def test_write_doctor_trace_and_backup_need_no_data_folder(model, postgres, url, tmp_path):
    env = model.env | {"COPYDESK_DATABASE_URL": url, "PATH": str(programs())}
    written = await copydesk("write", "800 words on trunk-based development", **env)
    assert written.stdout.startswith("# Merge Daily")

    model.script.doctor = {"is_about_cats": True}
    assert "ok    Data in Postgres" in (await copydesk("doctor", **env)).stdout
    [(thread,)] = query(url, "SELECT id FROM threads")
    trace = (await copydesk("trace", thread, **env)).stdout
    assert all(f"  {step} " in trace for step in ("intake", "draft", "review"))

    assert (await copydesk("backup", "monday", **env)).exit_code == 0
    restored = postgres.new_database()
    restore = [programs() / "pg_restore", "-d", restored, tmp_path / "monday/copydesk.dump"]
    await asyncio.to_thread(subprocess.run, restore, check=True)
    assert thread in (await copydesk("trace", COPYDESK_DATABASE_URL=restored)).stdout
    assert not list(tmp_path.rglob("*.db"))


@pytest.mark.on("slack")
async def test_run_stops_with_one_line(chat, model, url, tmp_path):
    env = chat.env | model.env | {"COPYDESK_DATABASE_URL": url.replace(PASSWORD, "hunter2")}
    wrong, alone = (
        ForkedBot(env, tmp_path, tmp_path / "wrong"),
        WorkerOnly(chat.env, tmp_path, tmp_path / "alone"),
    )
    for bot in (wrong, alone):
        bot.start()
        assert await bot.ended() == 1
    assert wrong.log.read_text() == (
        "copydesk: Cannot use Postgres: it refused the user or password."
        " Check COPYDESK_DATABASE_URL.\n"
    )
    assert "needs COPYDESK_DATABASE_URL" in alone.log.read_text()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("", "may not create tables"),
        ("OWNER copydesk ENCODING 'SQL_ASCII' TEMPLATE template0", "ENCODING 'UTF8'"),
    ],
)
async def test_doctor_refuses_an_empty_database_that_run_would(model, postgres, options, said):
    model.script.doctor = {"is_about_cats": True}
    url = postgres.new_database(options)
    examined = await copydesk("doctor", **model.env, COPYDESK_DATABASE_URL=url)
    assert examined.exit_code == 1
    assert said in examined.stdout


async def test_a_second_terminal_is_kept_off_a_thread(model, url):
    settings = Settings(**{k.lower(): v for k, v in model.env.items()}, copydesk_database_url=url)

    async def open_thread(name):
        async with open_dispatcher(settings, [], only_thread=f"terminal:{name}") as dispatcher:
            return dispatcher

    async with open_dispatcher(settings, [], only_thread="terminal:x"):
        assert await open_thread("y")
        with pytest.raises(StorageError, match="has this thread open"):
            await open_thread("x")
    assert await open_thread("x")
