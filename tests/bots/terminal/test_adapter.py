import io
from pathlib import Path

import pytest
from rich.console import Console

from bots.events import Attachment
from bots.platform import Button, File, Message, Refused
from bots.terminal import files
from bots.terminal.adapter import Terminal
from bots.terminal.events import terminal_event, terminal_place
from tests.servers.terminal import TerminalChat

PLACE = terminal_place("launch")


@pytest.fixture
def terminal(tmp_path):
    return Terminal(Console(file=io.StringIO(), width=40, color_system=None), tmp_path)


def screen(terminal):
    return terminal.console.file.getvalue()


async def test_a_card_keeps_its_lines_and_says_what_to_type(terminal):
    buttons = (Button("approve", "通过", "g"), Button("changes", "Change", "g"))
    await terminal.send(PLACE, "k", Message("# Plan\nFor: all\nClaim: a\\*b", buttons))
    assert screen(terminal) == (
        "Plan\n\nFor: all\nClaim: a*b\nType: approve (通过) · what you want changed\n\n"
    )


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[red]x[/red] :smile: <b>y</b>", "[red]x[/red] :smile: <b>y</b>"),
        ("<div>\nkept\n</div>", "<div>\nkept\n</div>"),
        ("a\x1b[2J\x9bb\u202e", "a[2Jb"),
        ("```\n\x1b[2J\n```", "[2J"),
        ("<http://a.b/%1B>", "http://a.b/"),
        ("[docs](http://a.b)", "docs (http://a.b)"),
        ("~~old~~ **new**", "~~old~~ **new**"),
    ],
)
async def test_text_is_shown_and_never_obeyed(terminal, text, shown):
    await terminal.send(PLACE, "k", Message(text))
    assert screen(terminal).strip() == shown


async def test_a_wide_table_loses_nothing(terminal):
    await terminal.send(PLACE, "k", Message(f"|a|b|\n|-|-|\n|{'x' * 60}|{'y' * 60}|"))
    assert screen(terminal).count("x") == screen(terminal).count("y") == 60


async def test_other_threads_and_whispers_are_labelled(terminal):
    terminal.open_thread = PLACE.thread
    await terminal.send(PLACE, "k", Message("here"))
    await terminal.send(terminal_place("[b]"), "k", Message("there", only_for="A"))
    assert screen(terminal) == "here\n\n(in thread [b] · only for A)\nthere\n\n"


async def test_piped_progress_is_one_line_a_step(terminal):
    receipt = await terminal.send(PLACE, "k", Message("**Writing** 1 s", is_progress=True))
    for text in ["Writing ▰ 2 s", "Writing ▰▰ 3 s", "Reviewing 4 s"]:
        await terminal.edit(PLACE, receipt.message_id, Message(text, is_progress=True))
    await terminal.delete(PLACE, receipt.message_id)
    assert screen(terminal) == "Writing 1 s\nReviewing 4 s\n"
    assert not terminal.progress.text


@pytest.mark.parametrize("name", ["../../up", "..", "", "a\\b:c", "文" * 300])
async def test_files_stay_inside_the_folder(terminal, tmp_path, name):
    await terminal.send(terminal_place(name), "k", Message(file=File(f"{name}.md", b"text")))
    path = Path(screen(terminal).removeprefix("Saved ").strip())
    assert path.parent.parent == tmp_path
    assert files.read(path) == b"text"


def test_a_different_file_is_never_overwritten(tmp_path):
    paths = [files.save(tmp_path, "t", File("a.md", data)) for data in (b"1", b"2", b"1")]
    assert [path.name for path in paths] == ["a.md", "a-2.md", "a.md"]


async def test_downloads_name_what_is_wrong(terminal, tmp_path):
    (tmp_path / "big").write_bytes(bytes(files.MAX_BYTES + 1))
    for name, cause in [("big", "larger than 20 MB"), ("gone", "no file"), (".", "no file")]:
        with pytest.raises(Refused, match=cause):
            await terminal.download(Attachment(name=name, size=1, location=str(tmp_path / name)))


async def test_a_branch_is_stable_and_its_link_is_a_command(terminal):
    one, same, other = [await terminal.branch(PLACE, key, "Title") for key in "aab"]
    assert one == same != other
    assert one.thread.startswith("launch-")
    assert await terminal.link(terminal_place("a b")) == "`copydesk chat --thread 'a b'`"


@pytest.mark.parametrize(
    ("typed", "text", "to_bot", "mentions"),
    [
        ("write to ada@example.com", "write to ada@example.com", True, []),
        ("@Copydesk, ask @Ada.", "ask @Ada.", True, ["Ada"]),
        ("@Ada what do you think?", "@Ada what do you think?", False, ["Ada"]),
        ("请@小李，看看", "请@小李，看看", True, ["小李"]),
    ],
)
def test_mentions(typed, text, to_bot, mentions):
    event = terminal_event(PLACE, "B", typed)
    assert (event.text, event.to_bot, event.to_someone_else) == (text, to_bot, not to_bot)
    assert [person.id for person in event.mentions] == mentions


async def test_the_test_chat_carries_both_directions():
    events = []

    class Listener:
        async def receive(self, event):
            events.append(event)

        def connected(self, platform):
            assert platform == "terminal"

    async with TerminalChat() as chat:
        thread = await chat.ask("A", "write", files={"a.md": b"notes"})
        await chat.platform.listen(Listener())
        assert await chat.platform.download(events[0].attachments[0]) == b"notes"
        card = Message("Plan", (Button("approve", "Approve", "g"),))
        receipt = await chat.platform.send(events[0].place, "k", card)
        await chat.platform.edit(events[0].place, receipt.message_id, Message("Plan"))
        [post] = chat.posts(thread)
        await chat.click(thread, "B", "Approve", post=post)
    assert (post.text, post.buttons) == ("Plan", [])
    assert [(event.sender.id, event.text) for event in events] == [("A", "write"), ("B", "approve")]
