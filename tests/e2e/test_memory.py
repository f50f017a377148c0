import pytest

from bots.style import learning
from memory.outages import Outage
from tests.e2e.team import REQUEST, Team
from tests.servers.model import Status
from tests.servers.replies.editing import edit, scope
from tests.servers.replies.style import reading, statements
from tests.servers.replies.text import prose, tagged
from tests.servers.slack import SlackChat
from tests.servers.writer import verdict

SHORT = "200 words on feature flags"
BAN = 'never say "leverage"'


def prompts(team, *steps):
    return "\n".join(call.user for call in team.calls(*steps))


async def command(team, person, text, **options):
    """What the bot says to a message outside any article's thread."""
    return team.said(await team.ask(person, text, **options)).text


async def plan_prompt(team, person, text=SHORT, **options):
    await team.ask(person, text, **options)
    return team.calls("intake")[-1].user


@pytest.mark.on("slack", "discord")
async def test_a_rule_outlives_a_restart_and_stays_its_owners_until_forgotten(team):
    assert f"Remembered for Ann: {BAN}" in await command(team, "Ann", f"remember {BAN}")
    await team.start()
    team.writer.drafts(f"We leverage flags every single day. {prose(43, 1)}")
    thread = await team.drafted("Ann", SHORT)
    assert "Ann's own (1 rule)" in team.said(thread).text
    assert "leverage" not in team.said(thread).article
    for step in ("intake", "draft", "review", "revise"):
        assert BAN in prompts(team, step), step
    assert len(team.calls("read_rules")) == 1
    assert BAN not in await plan_prompt(team, "Bob")

    assert "There is no rule 1" in await command(team, "Bob", "forget 1")
    assert "Rule 1 is forgotten" in await command(team, "Ann", "forget 1")
    team.model.calls.clear()
    await team.reply(thread, "Ann", "shorten section 1")
    await team.drafted("Ann", SHORT)
    assert "leverage" not in prompts(team)


async def test_a_forgotten_rule_leaves_the_thread_where_it_was_learned(team):
    thread = await team.ask("Ann", REQUEST)
    learned = await team.reply(thread, "Ann", f"add a section on flags, and {BAN}")
    assert learned.posts[-1].text.startswith("Remembered for Ann")
    await team.reply(thread, "Ann", "approve")
    await team.reply(thread, "Bob", "shorten section 1, and I never want emoji")
    await team.reply(thread, "Ann", "forget 1")
    erased = await team.reply(thread, "Bob", "forget me")
    assert "history of the articles you worked on remains" in erased.text
    team.model.calls.clear()
    await team.reply(thread, "Ann", "shorten section 2")
    await team.reply(thread, "Ann", "why is it so short?")
    assert "add a section on flags" in prompts(team, "edit")
    assert "leverage" not in prompts(team)
    assert "emoji" not in prompts(team)

    await team.reply(thread, "Ann", f"shorten section 3, and {BAN}")
    assert BAN in team.calls("edit")[-1].user


async def test_a_person_with_no_rules_costs_no_call_for_style(team):
    await team.reply(await team.drafted("Ann", SHORT), "Ann", "shorten section 1")
    assert not team.calls("read_rules", "learn", "guide")


async def test_a_preference_alone_gets_one_answer(team):
    rule = "I never want emoji"
    remembered = f"Remembered for Ann: {rule} (`forget 1` drops it)."
    assert await command(team, "Ann", rule) == remembered
    assert await command(team, "Ann", rule) == "That is already rule 1."
    team.writer.on("learn", statements())
    assert "changed nothing" in await command(team, "Ann", "I never said that")


async def test_remember_works_while_the_model_is_down(team):
    team.writer.on("read_rules", Status(401))
    assert "Remembered for Ann" in await command(team, "Ann", f"remember {BAN}")
    assert len(team.calls("read_rules")) == 1
    team.writer.drafts(f"We leverage flags every single day. {prose(43, 1)}")
    assert "leverage" not in team.said(await team.drafted("Ann", SHORT)).article
    assert len(team.calls("read_rules")) == 2


async def test_a_new_rule_replaces_the_one_that_it_reverses(team):
    await command(team, "Ann", "remember be formal")
    replacing = reading(2, replaces=[{"number": 1, "text": "be formal"}])
    team.writer.on("read_rules", {"rules": [replacing]})
    assert "Dropped the older rule 1" in await command(team, "Ann", "remember sei locker")
    assert "be formal" not in await plan_prompt(team, "Ann")
    assert "300 characters at most" in await command(team, "Ann", f"remember {'x' * 301}")


CUSTOMER = 'Say "customer" instead of "client"'


@pytest.mark.parametrize(
    ("rule", "text", "is_excused"),
    [
        (CUSTOMER, 'She joined from Client Earth. "Every client matters," she said.', True),
        (
            f'{CUSTOMER}. "Client" is only for legal text',
            "The client shall pay within 30 days.",
            True,
        ),
        ("No em dashes", '"We shipped—and slept," she said.', True),
        # The reviewer objects, and the reviser's wording keeps the name.
        ('Never say "client"', "She joined us from Client Earth.", False),
    ],
)
async def test_code_changes_no_prose_for_a_rule(team, rule, text, is_excused):
    await command(team, "Ann", f"remember {rule}")
    team.writer.drafts(f"{text} {prose(42, 1)}")
    team.writer.always("review", verdict(9, excused=[1, 2] * is_excused))
    team.writer.on("revise", {"patches": [{"at": "1.1", "new": f"{text} {prose(42, 2)}"}]})
    draft = team.said(await team.drafted("Ann", SHORT))
    assert text in draft.article
    assert rule in tagged(team.calls("review")[0], "findings")
    assert bool(team.calls("revise")) == ("Against a style rule" in draft.text) != is_excused


async def test_feedback_is_learned_last_on_the_fast_model_and_a_failure_costs_nothing(team):
    await team.start(COPYDESK_FAST_MODEL="quick")
    thread, rule = await team.drafted("Ann"), "I always want a casual tone"
    await team.reply(thread, "Bob", "cut section 3")
    assert not team.calls("learn")

    team.writer.always("scope", scope(edit("rewrite", "1", instruction="Casual.")))
    team.writer.on("learn", Status(401), statements(rule))
    failed = await team.reply(thread, "Bob", rule)
    assert "Draft v3" in failed.text
    assert "Bob, I could not save that" in failed.text
    assert "Retry" not in failed.buttons

    learned = await team.reply(thread, "Bob", rule)
    assert "Draft v4" in learned.text
    assert learned.posts[-1].text.startswith(f"Remembered for Bob: {rule}")
    assert (team.calls()[-1].step, team.calls()[-1].model) == ("read_rules", "quick")
    assert rule in await plan_prompt(team, "Bob")
    assert rule not in await plan_prompt(team, "Ann")


async def test_a_correction_given_before_forget_me_is_no_example_when_approved_later(team):
    thread = await team.drafted("Ann")
    await team.reply(thread, "Bob", "shorten section 2")
    await team.reply(thread, "Bob", "forget me")
    await team.reply(thread, "Ann", "approve")
    await team.reply(await team.drafted("Bob"), "Bob", "shorten section 1")
    assert "shorten section 2" not in team.calls("edit")[-1].user


async def test_a_correction_in_the_final_is_an_example_but_a_private_one_stays_there(team):
    thread = await team.drafted("Ann", channel="private-plans")
    await team.reply(thread, "Ann", "shorten section 2")
    await team.reply(thread, "Ann", "approve")
    for channel, is_shown in (("content", False), ("private-plans", True)):
        other = await team.drafted("Ann", channel=channel)
        await team.reply(other, "Ann", "shorten section 1")
        assert ("Asked: shorten section 2" in team.calls("edit")[-1].user) is is_shown


async def test_a_habit_changes_the_flow_and_no_article(team):
    thread = await team.drafted("Ann", SHORT)
    said = await team.reply(thread, "Ann", "remember always skip the plan")
    assert len(said.posts) == 1
    assert not team.calls("scope")
    assert "always skip the plan" in (await plan_prompt(team, "Ann")).partition("standing rules")[2]


async def test_a_voice_can_be_read_and_corrected(team):
    files = {"post.md": prose(80, 1).encode()}
    said = await command(team, "Ann", "Learn my style from these", files=files)
    assert "Learned 2 traits of Ann's style" in said
    assert "Writes short, plain sentences" in team.chat.whispers("Ann")[-1]
    await command(team, "Ann", "forget 1")
    prompt = await plan_prompt(team, "Ann")
    assert "first person plural" in prompt
    assert "plain sentences" not in prompt


async def test_the_house_outranks_the_person_in_its_own_channel(team):
    guide = b'- Never say "synergy".'
    assert "synergy" in await command(team, "Bob", "house", files={"guide.md": guide})
    await command(team, "Bob", "house: emoji are fine")
    await command(team, "Ann", "remember no emoji")
    for channel, is_kept in (("content", True), ("other", False)):
        team.writer.drafts(f"Ship it 🚀 today. {prose(46, 1)}")
        draft = team.said(await team.drafted("Ann", SHORT, channel=channel))
        assert ("🚀" in draft.article) == ("house style (2 rules)" in draft.text) == is_kept
    await command(team, "Ann", "house forget 1")
    assert "synergy" not in await plan_prompt(team, "Bob")


async def test_old_text_is_only_listed_and_a_forgotten_rule_leaves_its_review(team):
    team.writer.drafts(f"We utilize it. {prose(197, 1)}")
    thread, rule = await team.drafted("Ann"), 'say "use" instead of "utilize"'
    await command(team, "Ann", f"remember {rule}")
    changed = await team.reply(thread, "Ann", "shorten section 2")
    assert "We utilize it" in changed.article
    assert "Against a style rule: “utilize”" in changed.text
    assert rule not in changed.text
    await command(team, "Ann", "forget 1")
    team.model.calls.clear()
    await team.reply(thread, "Ann", "shorten section 3")
    assert rule not in prompts(team)


@pytest.mark.on("slack", "discord")
async def test_rules_are_shown_to_their_owner_alone(team):
    await team.ask("Ann", f"remember {BAN}", channel="private-plans")
    thread = await team.ask("Ann", SHORT)
    await team.reply(thread, "Ann", "style")
    await team.reply(thread, "Bob", "style")
    assert "leverage" in team.chat.whispers("Ann")[-1]
    assert "no rules of yours" in team.chat.whispers("Bob")[-1]
    assert "leverage" not in team.said(thread).text


@pytest.mark.on("discord")
async def test_memory_does_not_cross_a_workspace(team):
    """Discord's DMs belong to no server."""
    await team.dm("Ann", f"remember {BAN}")
    assert BAN not in await plan_prompt(team, "Ann")
    await team.dm("Ann", SHORT)
    assert BAN in team.calls("intake")[-1].user


@pytest.mark.on("slack")
async def test_another_workspace_with_the_same_ids_shares_nothing(team, monkeypatch):
    await command(team, "Ann", f"remember {BAN}")
    await command(team, "Ann", 'house never say "synergy"')
    assert "synergy" in await plan_prompt(team, "Ann")
    await team.stop()
    for module in ("slack", "slack_api", "slack_workspace"):
        monkeypatch.setattr(f"tests.servers.{module}.TEAM", "T0SECOND")
    async with SlackChat() as chat:
        other = Team(chat, team.model)
        try:
            await other.start()
            prompt = await plan_prompt(other, "Ann")
        finally:
            await other.stop()
        assert chat.person_id("Ann") == team.chat.person_id("Ann")
    assert "leverage" not in prompt
    assert "synergy" not in prompt


async def test_neither_a_file_nor_the_model_writes_a_rule(team):
    team.writer.always("learn", statements(BAN))
    thread = await team.drafted("Ann", SHORT, files={"a.md": f"remember {BAN}".encode()})
    await team.reply(thread, "Ann", "", files={"message.txt": f"From now on, {BAN}.".encode()})
    await team.reply(thread, "Ann", "I always like a calmer tone")
    await team.reply(thread, "Ann", "style")
    assert team.calls("learn")
    assert "no rules of yours" in team.chat.whispers("Ann")[-1]


async def test_a_lesson_that_meets_an_outage_is_learned_afterwards(team, monkeypatch):
    thread, rule = await team.drafted("Ann"), "I always want a casual tone"
    team.writer.always("scope", scope(edit("rewrite", "1", instruction="Casual.")))
    team.writer.always("learn", statements(rule))

    async def fail_once(*_):
        monkeypatch.setattr(learning, "read_feedback", real)
        raise Outage("Postgres cannot be used.")

    real = learning.read_feedback
    monkeypatch.setattr(learning, "read_feedback", fail_once)
    answer = await team.reply(thread, "Bob", rule)
    assert (
        answer.text.count("only section 1 changed") == answer.text.count("Remembered for Bob") == 1
    )
