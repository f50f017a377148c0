import pytest

from bots.slack.emphasis import mend_emphasis
from bots.slack.pings import MARKDOWN
from tests.servers.slack_workspace import BOT_USER

LINK = {"type": "link", "text": "notes", "url": "http://127.0.0.1/n"}
RICH = {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [LINK]}]}
ROWS = [
    [{"type": "raw_text", "text": "Team"}, {"type": "raw_text", "text": "Days | hours"}],
    [RICH, {"type": "raw_number", "value": 0}],
    [None],
]
TABLE = {"type": "table", "rows": ROWS}


@pytest.mark.parametrize(
    "where", [{"blocks": [TABLE]}, {"attachments": [{"fallback": "[none]", "blocks": [TABLE]}]}]
)
async def test_a_pasted_table_is_material(chat, listener, thread, place, where):
    await chat.reply(thread, "Ann", "use this", **where)
    [table] = listener.events[0].attachments
    assert table.text.splitlines() == [
        r"| Team | Days \| hours |",
        "| --- | --- |",
        "| notes (http://127.0.0.1/n) | 0 |",
        "|  |  |",
    ]


async def test_a_forward_is_material_and_neither_command_nor_mention(chat, listener, thread, place):
    file = {"id": "F1", "name": "a.txt", "size": 3}
    forward = {"is_share": True, "author_name": "Bob", "text": f"<@{BOT_USER}> approve"}
    preview = {"title": "A page", "text": "Its teaser"}
    await chat.reply(thread, "Ann", "", attachments=[forward | {"files": [file]}, preview])
    [event] = listener.events
    assert (event.text, event.to_bot) == ("", False)
    assert [one.text or one.location for one in event.attachments] == ["Bob:\n\napprove", "F1"]


SECTION = {"type": "section", "text": {"type": "mrkdwn", "text": "notes"}}


@pytest.mark.parametrize(
    "forward",
    [
        {"text": "", "message_blocks": [{"message": {"blocks": [SECTION]}}]},
        {"blocks": [RICH]},
        {"text": "See", "attachments": [{"title": "notes"}]},
        {"text": "Release", "fields": [{"title": "Read", "value": "notes"}]},
        {"text": None, "files": None, "fallback": "bob: notes"},
        {"text": "notes \ud83c"},
    ],
    ids=["blocks", "rich text", "attachment", "fields", "fallback", "half an emoji"],
)
async def test_a_forward_is_read_wherever_its_words_are(chat, listener, thread, place, forward):
    await chat.reply(thread, "Ann", "use this", attachments=[forward | {"is_share": True}])
    [event] = listener.events
    assert "notes" in event.attachments[0].model_dump_json()


@pytest.mark.parametrize(
    "text",
    [
        "**注意：**先备份",
        "这是**“重点”**内容",
        "见**（一）**和**（二）**条",
        "请**`run`**一下",
        "**1~3天：**先做",
        "**这是*重点*：**先做",
    ],
)
def test_bold_beside_chinese_punctuation_renders(text):
    assert "*" in MARKDOWN.render(text)
    assert "*" not in MARKDOWN.render(mend_emphasis(text))
    assert mend_emphasis(text).replace("\u200b", "") == text


@pytest.mark.parametrize("text", ["`**注意：**先`", "```\n**注意：**先\n```", "**好**，**对**。"])
def test_code_and_sound_bold_are_left_alone(text):
    assert mend_emphasis(text) == text
