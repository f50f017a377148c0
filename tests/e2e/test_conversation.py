import pytest

from tests.servers.writer import TITLE


@pytest.mark.on
async def test_an_article_goes_from_request_to_final(team):
    thread = await team.ask("Ann")
    plan = team.said(thread)
    assert f"**Plan v1** · {TITLE}" in plan.text
    assert "For: engineering managers · Article · 800 words" in plan.text
    assert plan.buttons == ["Approve", "Request changes", "Stop"]
    assert not team.calls("draft")

    replanned = await team.reply(thread, "Bob", "add a section on feature flags")
    assert "Added: 5. Feature flags" in replanned.text

    draft = await team.click(thread, "Ann", "Approve")
    assert "**Draft v1**" in draft.text
    assert "not checked against sources" in draft.text
    assert list(draft.files) == ["merge-daily-sleep-nightly-v1.md"]
    assert len(team.calls("draft")) == 5

    changed = await team.reply(thread, "Bob", "shorten section 2")
    assert "only section 2 changed" in changed.text

    final = await team.reply(thread, "Ann", "LGTM!")
    assert "v2 approved by Ann" in final.text
    assert final.files == {"merge-daily-sleep-nightly.md": changed.article.encode()}
    assert team.said(thread).buttons == []
