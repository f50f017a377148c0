import pytest

from bots.commands.declaration import Command
from bots.commands.parsing import parse
from bots.terminal.events import terminal_event, terminal_place

COMMANDS = {
    Command("approve"): ["approve", "LGTM!", " Ship  it. ", "`approve`", "*Approved*!", "通过。"],
    Command("stop"): ["STOP!!", "/stop", "please stop", "Stop, please.", "请停止"],
    Command("retry"): ["retry", "continue…", "重试"],
    Command("new"): ["new", "Start over"],
    Command("undo"): ["undo", "undo that, thanks!"],
    Command("restore", numbers=(2,)): ["restore v2", "go back to version 2", "恢复到v2"],
    Command("status"): ["status?", "状态"],
    Command("help"): ["help", "?", ""],
    Command("show"): ["show", "show the draft"],
    Command("show", numbers=(3,)): ["show v3", "Show 3", "show me v3"],
    Command("versions"): ["versions"],
    Command("diff", "docx"): ["diff docx", "diff as docx"],
    Command("diff", "docx", (1, 3)): ["diff v1 v3 docx", "对比 v1 和 v3 docx"],
    Command("diff", numbers=(1, 3)): ["diff v1 v3", "diff 1 and 3", "diff v1..v3", "对比 v1 和 v3"],
    Command("export", "pdf"): ["export pdf", "export it as .pdf", "导出为pdf"],
    Command("articles"): ["articles"],
    Command("approvers", "@Ann @Bob 2"): ["approvers @Ann @Bob 2"],
    Command("reminders", "48", (48,)): ["reminders 48h", "提醒48小时"],
    Command("reminders", "关闭"): ["提醒 关闭"],
    Command("approvers", "任何人"): ["审批人 任何人"],
    Command("sources"): ["sources"],
    Command("library"): ["library"],
    Command("library_add", "https://example.com/A"): ["library add https://example.com/A"],
    Command("library_remove", "Notes.md"): ["library remove Notes.md"],
    Command("style"): ["my style"],
    Command("remember", "No “Synergy”."): ["Remember: No “Synergy”.", "记住：No “Synergy”."],
    Command("remember", "keep it under 500 words"): ["remember keep it under 500 words"],
    Command("house", "Use the Oxford comma"): ["house Use the Oxford comma"],
    Command("forget", numbers=(3,)): ["forget 3", "forget rule #3"],
    Command("house_forget", numbers=(1,)): ["house forget 1"],
    Command("forget_me"): ["Forget me."],
    Command("learn_voice"): ["learn my style from these"],
}


def typed(text):
    return parse(terminal_event(terminal_place("test"), "Ann", text))


@pytest.mark.parametrize(
    ("text", "command"), [(text, command) for command, texts in COMMANDS.items() for text in texts]
)
def test_a_command_is_read_however_it_is_typed(text, command):
    assert typed(text) == command


@pytest.mark.parametrize(
    "text",
    [
        *("approve?", "approve?!", "`approve?`", "通过？", "approve, but fix the title", "👍"),
        *("don't approve", "~approve~", "// approve", "@Bob approve", "thanks", "..."),
        *("stop saying leverage", "new title please", "exports", "forget the intro"),
        *("House prices in Leeds, 800 words", "Remember the outage?", "remember to add a case"),
        *("undo?", "start over?", "restore v2?", "forget me?", "同意"),
        *("house prices are up", "House of Cards review", "house style is too stiff here"),
        *("remember that section 2 needs the outage", "Remember, the outage was on Tuesday"),
        "restore v" + "9" * 5000,
    ],
    ids=lambda text: text[:30],
)
def test_anything_else_is_plain_language(text):
    assert typed(text) is None
