import pytest

from tests.e2e.team import Answer

pytestmark = pytest.mark.on("discord")
EPHEMERAL = 64


async def test_slash_commands_do_what_typing_does_but_only_in_a_thread(team, chat):
    thread = await team.ask("Ann", "200 words on why we moved to trunk-based development")

    async def slash(*command) -> Answer:
        return await team.answer_to(thread, chat.slash(thread, "Bob", *command))

    assert "**Draft v1**" in (await slash("approve")).text
    [name] = (await slash("export", "html")).files
    assert name.endswith("-v1.html")

    refusal = await chat.slash(chat.channel_id("content"), "Bob", "status")
    assert refusal["flags"] & EPHEMERAL
    assert "in an article's thread" in refusal["content"]


async def test_the_menu_asks_for_an_argument_only_where_one_is_taken(team, chat):
    required = {
        name: [option["required"] for option in command["options"]]
        for name, command in chat.api.commands.items()
    }
    assert (required["stop"], required["show"], required["restore"]) == ([], [False], [True])
    assert "changes" not in required
