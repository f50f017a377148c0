"""Which of a model's criticisms reach the card, and in what words."""

from tests.servers.replies.text import prose
from tests.servers.writer import verdict

SHORT = "200 words on feature flags"
OPENING = "Flags let us ship dark code to everyone. Nobody sees it until Monday."


def criticisms(*pairs):
    issues = [
        {"quote": quote, "problem": problem, "fix": "Mend it.", "severity": "medium"}
        for quote, problem in pairs
    ]
    return verdict(9) | {"issues": issues}


async def card(team, review, text=OPENING):
    team.writer.on("draft_short", f"{text} {prose(185, 1)}")
    team.writer.on("review", review)
    thread = await team.ask("Ann", SHORT)
    return (await team.reply(thread, "Ann", "approve")).posts[-1].text.replace("\\", "")


async def test_a_criticism_must_quote_the_text_and_say_something_new(team):
    said = await card(
        team,
        criticisms(
            ("words that are not there", "Unquoted."),
            ("ship dark code", "Nobody sees it until Monday."),
            ("NOBODY SEES IT", "Says who? See made.com/proof"),
        ),
    )
    assert [line for line in said.splitlines() if line.startswith("- ")] == [
        "- “Nobody sees it”: Says who? See"
    ]


async def test_neither_codes_finding_nor_a_criticism_is_listed_twice(team):
    stock = "It's important to note that flags help."
    review = criticisms((stock, "Echoed."), ("dark code", "First."), ("dark code", "Second."))
    said = await card(team, review, f"{stock} {OPENING}")
    assert "important to note" in said
    assert [word for word in ("Echoed", "First", "Second") if word in said] == ["First"]


async def test_a_persons_own_wording_is_not_criticised(team):
    team.writer.on("draft_short", f"{OPENING} {prose(185, 1)}")
    thread = await team.drafted("Ann", SHORT)
    team.writer.on("review", criticisms(("kept in the dark", "Hers."), ("dark code", "Ours.")))
    change = 'replace "Nobody sees it" with "Users are kept in the dark"'
    said = (await team.reply(thread, "Ann", change)).text
    assert [word for word in ("Hers.", "Ours.") if word in said] == ["Ours."]


async def test_a_criticism_does_not_give_away_a_private_rule(team):
    await team.ask("Ann", "remember never hint at the Falcon layoffs", channel="private-plans")
    said = await card(team, criticisms(("until Monday", "This hints at the Falcon layoffs.")))
    assert "Against a style rule: “until Monday”" in said
    assert "Falcon" not in said
