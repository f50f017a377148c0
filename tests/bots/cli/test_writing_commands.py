"""`chat`, `write`, `graph` and `setup`."""

import asyncio
import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent.graph import STEPS
from bots.cli import app, chatting, writing
from tests.servers.model import ModelServer, Status
from tests.servers.writer import TITLE, Writer

REQUEST = "400 words on trunk-based development"


@pytest.fixture
async def model():
    async with ModelServer(Writer()) as server:
        yield server


@pytest.fixture
def copydesk(model, monkeypatch):
    """Runs the command in a thread, since it starts an event loop of its own."""
    for command in (chatting, writing):
        monkeypatch.setattr(command, "start_logging", lambda *_, **__: None)

    async def copydesk(*arguments, typed=()):
        lines = "".join(f"{line}\n" for line in typed)
        environment = model.env | {"COLUMNS": "500"}
        return await asyncio.to_thread(
            CliRunner().invoke, app, arguments, lines, environment, catch_exceptions=False
        )

    return copydesk


async def test_piped_chat_takes_a_line_at_a_time_and_a_thread_name_resumes(copydesk, tmp_path):
    first = await copydesk("chat", "--thread", "launch", typed=[REQUEST, "approve"])
    assert first.exit_code == 0
    order = ["What shall I write?", REQUEST, "Plan v1", "Type: approve", "Draft v1"]
    assert re.search(".*".join(map(re.escape, order)), first.stdout, re.DOTALL)

    other = await copydesk("chat", typed=["approve"])
    assert "nothing to approve" in other.stdout
    assert "To come back: copydesk chat --thread chat-" in other.stdout

    again = await copydesk("chat", "--thread", "launch", "--user", "ada", typed=["approve"])
    assert "v1 approved by ada" in again.stdout
    final = tmp_path / "data/articles/launch/merge-daily-sleep-nightly.md"
    assert str(final) in again.stdout
    assert final.read_text().startswith(f"# {TITLE}\n")


async def test_write_puts_the_article_alone_on_stdout(copydesk, model):
    result = await copydesk("write", REQUEST)
    (draft,) = (call.text for call in model.calls if call.step == "draft")
    assert (result.exit_code, result.stdout.rstrip()) == (0, draft)
    assert "score 9" in result.stderr


async def test_a_user_id_without_a_name_can_write(copydesk, monkeypatch):
    for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    assert (await copydesk("write", REQUEST)).exit_code == 0


@pytest.mark.parametrize(("name", "start"), [("out.md", "# Merge"), ("out.HTML", "<!doctype")])
async def test_write_reads_sources_and_saves_by_the_files_ending(
    copydesk, model, tmp_path, name, start
):
    (tmp_path / "notes.txt").write_text("Trunk-based development ended our nine-day releases.")
    result = await copydesk("write", REQUEST, "--source", "notes.txt", "-o", name)

    assert (result.exit_code, result.stdout) == (0, "")
    assert (tmp_path / name).read_text().casefold().startswith(start.casefold())
    (draft,) = (call for call in model.calls if call.step == "draft")
    assert "nine-day releases" in draft.user


async def test_a_failed_write_exits_with_the_cause_and_can_be_resumed(copydesk, model):
    model.script.on("review", Status(401))
    result = await copydesk("write", REQUEST)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "refused the API key" in result.stderr

    thread = re.search(r"copydesk chat --thread (\S+)", result.stderr)[1]
    assert "Draft v1" in (await copydesk("chat", "--thread", thread, typed=["retry"])).stdout
    assert [call.step for call in model.calls].count("draft") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" "], "Say what to write"),
        ([REQUEST, "-o", "missing/out.md"], "no folder missing"),
        ([REQUEST, "--source", "my_notes.md"], "couldn't read my_notes.md: it has no text"),
    ],
)
async def test_write_refuses_in_one_line_before_any_work(
    copydesk, model, tmp_path, arguments, cause
):
    (tmp_path / "my_notes.md").touch()
    result = await copydesk("write", *arguments)
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert (result.exit_code, result.stdout, model.calls) == (1, "", [])


def test_threads_that_start_together_are_apart():
    assert chatting.new_thread("write") != chatting.new_thread("write")


def test_graph_prints_every_step_as_mermaid():
    diagram = CliRunner().invoke(app, ["graph"]).stdout
    assert "graph TD" in diagram
    assert "listen --> understand" in diagram
    assert all(f"<b>{step}</b>" in diagram for step in STEPS)


def test_the_design_page_shows_todays_graph():
    page = (Path(__file__).parents[3] / "docs/design.md").read_text(encoding="utf-8")
    assert CliRunner().invoke(app, ["graph"]).stdout.strip() in page


def test_setup_slack_keeps_stdout_for_the_manifest():
    result = CliRunner().invoke(app, ["setup", "slack"])
    assert json.loads(result.stdout)["settings"]["socket_mode_enabled"]
    assert "SLACK_APP_TOKEN" in result.stderr


def test_setup_discord_gives_the_invite_link_and_the_intent():
    token = "MTIzNDU2Nzg5MDEyMzQ1Njc4.made.up"  # its first part is the id, in Base64
    result = CliRunner().invoke(app, ["setup", "discord"], env={"DISCORD_TOKEN": token})
    assert "client_id=123456789012345678" in result.stdout
    assert "message content" in result.stdout.casefold()
    assert "10,000 people" in result.stdout
    assert token not in result.output
