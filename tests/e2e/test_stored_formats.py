"""Every thread that the first release left in SQLite goes on, wherever it stood."""

import pytest

from tests.fixtures.formats import HERE, load_sqlite
from tests.fixtures.upgrading import UpgradedTeam, go_on_from_rest

FIXTURE = HERE / "format-1/sqlite"

# What is owed, by the node at which a thread was halted or killed, or by what was left unsaid.
OWED = {
    "Plan v1": "intake research plan outline",
    "Draft v1": "prepare draft realign draft_body stitch review revise publish",
    "Draft v2": "understand answer scope edit change",
    "Logic": "score",
    "Draft v3": "restore",
    "Final": "finalize final",
    "What shall I write": "start_over",
    "Bob: “expand section 2”": "conflict",
}
SIGNS = {point: sign for sign, points in OWED.items() for point in points.split()}


@pytest.mark.on("slack")
async def test_every_thread_goes_on(chat, model, tmp_path):
    load_sqlite(FIXTURE, tmp_path / "data")
    team = UpgradedTeam(chat, model, FIXTURE)
    try:
        await team.start()
        await team.rest()
        await finish_what_was_cut_off(team)
        await go_on_from_rest(team)
        await keep_the_conflict_open(team)
        await keep_the_citations(team)
    finally:
        await team.stop()


async def finish_what_was_cut_off(team):
    halted = [name for name in team.recorded if name.startswith("halted")]
    assert [name for name in halted if team.news(name).posts] == []
    await team.press("Retry", *halted)

    news = {name: team.news(name) for name in team.recorded if " " in name}
    assert {name.split()[1] for name in news} == SIGNS.keys()
    faults = [f"{name}: {fault}" for name in news if (fault := _fault(name, news[name], team))]
    assert not faults, "\n".join(faults)
    assert "lunch" in news["killed restore"].article
    for name in ("halted edit", "killed edit"):
        assert "Conflicts pile up." not in news[name].article


def _fault(name, news, team):
    """Returned and not asserted, so that one thread's fault does not hide the others'."""
    sign, recorded = SIGNS[name.split()[1]], team.recorded[name]
    if sign not in news.text or "Retry" in news.buttons:
        return f"expected {sign}, and got: {news.text}"
    cards = [post.text for post in team.chat.posts(recorded.thread) if sign in post.text]
    if len(set(cards)) < len(cards):
        return f"{sign} was posted twice"
    if sign == "Draft v1":
        lost = [sentence for sentence in recorded.finished if sentence not in news.article]
        return lost and f"finished text was lost: {lost}"
    if sign == "Draft v2" and "before noon" not in news.article:
        return "the change was not made"
    return None


async def keep_the_conflict_open(team):
    assert not team.news("conflict").posts
    passing = await team.say("conflict", 'replace "lunch" with "noon"')
    assert "before noon" in passing.article
    assert "Bob: “expand section 2”" in passing.text
    team.model.calls.clear()
    await team.say("conflict", "do what Ann said")
    assert team.told_the_model("drop section 2")


async def keep_the_citations(team):
    before = team.recorded["cited"].file
    assert "40% [1]" in before
    assert "failed releases fell by 40% in March" in (await team.say("cited", "sources")).text
    changed = await team.say("cited", 'replace "Failed releases" with "Rollbacks"')
    assert changed.article == before.replace("Failed releases", "Rollbacks")
