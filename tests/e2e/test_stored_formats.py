"""Data in every released format is opened, and each of its threads is finished."""

import pytest

from memory.migrations import FORMAT
from tests.e2e.team import Team
from tests.fixtures import make_format
from tests.fixtures.formats import HERE, fixture_of, load


@pytest.mark.on("slack")
@pytest.mark.parametrize("fixture", sorted(HERE.glob("format-*")), ids=lambda path: path.name)
async def test_threads_paused_at_each_stage_are_finished(fixture, chat, model, tmp_path):
    threads, files = load(fixture, tmp_path / "data", chat.workspace)
    posted = len(chat.workspace.sent)
    team = Team(chat, model)
    try:
        await team.start()
        await team.rest()
        assert (len(chat.workspace.sent), team.calls()) == (posted, [])

        async def say(name, text):
            return await team.reply(threads[name], "Ann", text, mention=True)

        assert "**Draft v1**" in (await team.click(threads["halted"], "Ann", "Retry")).text
        assert len(team.calls("draft")) == 2  # of four sections

        assert "**Draft v1**" in (await team.click(threads["plan"], "Ann", "Approve")).text
        for rule in ("leverage", "synergy"):
            assert rule in str(team.calls("draft_short")[-1].messages)

        assert "**Plan v1**" in (await say("asking", "200 words on code review")).text
        assert "**Draft v1**" in (await say("asking", "approve")).text

        assert len((await say("draft", "show v1")).article) > len(files["draft"])
        final = await team.click(threads["draft"], "Ann", "Approve")
        assert "v3 approved by Ann" in final.text
        assert final.article == files["draft"]

        assert (await say("final", "export md")).article == files["final"]
        assert "**Draft v2**" in (await say("final", "shorten section 1")).text

        for name in ("halted", "plan", "asking", "final"):
            assert "**Final**" in (await say(name, "approve")).text
    finally:
        await team.stop()


def test_the_current_format_has_a_fixture_that_is_not_overwritten_unasked():
    assert fixture_of(FORMAT).is_dir(), "Run: python -m tests.fixtures.make_format"
    with pytest.raises(SystemExit, match="pass --overwrite"):
        make_format.main([])
