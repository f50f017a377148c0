import io

from rich.console import Console

from bots.terminal.progress import ProgressLine
from tests.servers.chat import until


def drafting(draft, **options):
    screen = io.StringIO()
    progress = ProgressLine(Console(file=screen, width=21, height=9, **options))
    progress.draft_so_far = lambda: draft
    return progress, screen


def test_the_end_of_a_draft_fits_the_screen_as_harmless_text():
    progress, _ = drafting("# Tea\n\n" + "茶" * 25 + "\n[red]a\x1b[2Jb")
    assert progress.draft_lines() == ["茶" * 10, "茶" * 5, "[red]a[2Jb"]


async def test_the_draft_is_erased_when_the_work_ends(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    progress, screen = drafting("Tea is good.", force_terminal=True, force_interactive=True)
    progress.show("Writing")
    await until(lambda: "Tea is good." in screen.getvalue())
    progress.show("")
    assert screen.getvalue().endswith("\x1b[1A\x1b[2K" * 2)  # up and erase, for both lines


def test_a_log_gets_no_draft():
    progress, screen = drafting("Tea is good.")
    progress.show("Writing")
    assert screen.getvalue() == "Writing\n"
