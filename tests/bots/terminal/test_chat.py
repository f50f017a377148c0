import asyncio
import io
from types import SimpleNamespace

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from rich.console import Console

from bots.platform import Message
from bots.terminal.adapter import Terminal
from bots.terminal.chat import converse
from bots.terminal.events import terminal_place

PLACE = terminal_place("launch")


@pytest.fixture
def pipe(tmp_path, monkeypatch):
    async def run(data):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        terminal = Terminal(Console(file=io.StringIO(), color_system=None), tmp_path)
        events, unanswered = [], []

        async def receive(event):
            events.append(event)
            unanswered.append(event)

        async def settled():
            while unanswered:
                await terminal.send(PLACE, "k", Message(f"Heard {unanswered.pop().text}"))

        await converse(terminal, PLACE, "A", receive=receive, settled=settled)
        return events, terminal.console.file.getvalue()

    return run


@pytest.fixture
def keyboard(tmp_path, monkeypatch):
    async def run(keys, *, busy=False):
        monkeypatch.setattr("sys.stdin", SimpleNamespace(isatty=lambda: True))
        terminal = Terminal(Console(file=io.StringIO(), force_terminal=True), tmp_path)
        texts = []

        async def receive(event):
            texts.append(event.text)

        async def settled():
            if busy:
                await asyncio.Event().wait()

        with create_pipe_input() as source, create_app_session(source, DummyOutput()):
            source.send_text(keys)
            await converse(terminal, PLACE, "A", receive=receive, settled=settled)
        return texts

    return run


async def test_piped_lines_are_echoed_and_answered_in_turn(pipe):
    _, screen = await pipe("\ufeffone\r\n\r\n/as B\n二".encode())
    assert screen.split("\n\n") == ["A › one", "Heard one", "A › /as B", "B › 二", "Heard 二", ""]


async def test_only_commands_are_kept_from_the_bot(pipe):
    events, screen = await pipe(b"// aside\n/usr/bin is odd\n/atach x\n/quit\nunsent\n")
    assert [event.text for event in events] == ["// aside", "/usr/bin is odd"]
    assert "/attach PATH" in screen


async def test_input_in_another_encoding_is_refused(pipe):
    events, screen = await pipe("写文章\napprove\n".encode("gbk"))
    assert not events
    assert "not UTF-8" in screen


@pytest.mark.parametrize(
    "typed",
    ["~/Al's notes.md", '"~/Al\'s notes.md"', r"~/Al\'s\ notes.md ", r"~/'Al'\''s notes.md'"],
)
async def test_a_file_goes_with_the_next_message_only(pipe, tmp_path, monkeypatch, typed):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "Al's notes.md").write_text("notes")
    (first, second), _ = await pipe(f"/attach {typed}\nuse this\nthanks\n".encode())
    assert [(file.name, file.size) for file in first.attachments] == [("Al's notes.md", 5)]
    assert not second.attachments


@pytest.mark.parametrize("typed", ["no such.md", "it's", "~nobody-here/a", "a\0b"])
async def test_a_missing_file_is_named_at_once(pipe, typed):
    _, screen = await pipe(f"/attach {typed}\n".encode())
    assert "There is no file at" in screen


@pytest.mark.parametrize(
    ("keys", "busy", "sent"),
    [
        ("write\rstatus\r\x04", True, ["write", "status"]),
        ("\x1b[200~one\r\ntwo\x1b[201~\x1b\rthree\r/quit\r", False, ["one\ntwo\nthree"]),
        ("write\r\x03\x03", True, ["write", "stop"]),
    ],
)
async def test_typing(keyboard, keys, busy, sent):
    assert await keyboard(keys, busy=busy) == sent


async def test_ctrl_c_at_rest_clears_the_line_then_leaves(keyboard):
    assert await keyboard("oops\x03fine\r\x03") == ["fine"]
