"""A change touches what was asked, and nothing else."""

import random
import re

import pytest

from tests.e2e.editing import CHINESE, ENGLISH, brought, differing, sections
from tests.servers.replies.conversation import texts
from tests.servers.replies.editing import doubt, edit, scope
from tests.servers.replies.text import prose, tagged
from tests.servers.writer import verdict

TYPED = {
    ENGLISH: ["Shorten section 2", 'replace "lunch" with "noon"', "drop section 4", "swap 2 and 3"],
    CHINESE: ["缩短第2节", "把“午饭”换成“中午”", "删掉最后一节", "交换第2节和第3节"],
}
SAID = {
    ENGLISH: [
        *("only section 2 changed", "~~lunch~~ **noon**", "dropped section 4 “Start on Monday”"),
        "2. Life on the trunk, 3. What branches hide",
    ],
    CHINESE: [
        *("只改了第 2 节", "~~午饭~~**中午**", "删去第 4 节 “周一就开始”"),
        "2. 主干上的日子、3. 分支藏着什么",
    ],
}


@pytest.mark.parametrize("v1", TYPED, ids=["English", "Chinese"])
async def test_a_typed_edit_changes_only_its_target_and_no_model_reads_it(team, v1):
    thread, parts, results = await brought(team, v1), sections(v1), []
    for request, said in zip(TYPED[v1], SAID[v1], strict=True):
        answer = await team.reply(thread, "Bob", request)
        assert said in answer.text
        results.append(answer.article)
        assert (await team.reply(thread, "Ann", "undo")).article == v1
    shortened, replaced, dropped, swapped = results
    assert differing(v1, shortened) == [2]
    assert replaced == v1.replace("lunch", "noon").replace("午饭", "中午")
    assert sections(dropped) == parts[:4]
    assert sections(swapped) == [parts[n] for n in (0, 1, 3, 2, 4)]
    assert not team.calls("understand", "scope", "revise")


@pytest.mark.on("discord")
async def test_every_part_of_a_request_is_done_or_declined_in_one_call(team):
    thread = await brought(team)
    table = "| When | What |\n|---|---|\n| Before lunch | Merge |"
    reading = scope(
        edit("remove", "1.1"),
        edit("move", "4.1", "2.heading"),
        edit("revise", "3.1", new=table),
        edit("revise", "9.9", new="Lost.", instruction="Fix the appendix"),
        declined=[{"request": 1, "words": "ein Foto dazu", "reason": "Ich habe keine Fotos."}],
    )
    team.writer.on("scope", reading)
    answer = await team.reply(thread, "Bob", "Einstieg weg, Schluss hoch, Tabelle, ein Foto dazu")
    expected = (
        ENGLISH.replace("The release took nine days.  Nobody knew why.\n\n", "")
        .replace("\n\nPick one team. Give it a month.", "")
        .replace("Long branches", "Pick one team. Give it a month.\n\nLong branches")
        .replace("* We merge before lunch.\n* Flags guard the rest.", table)
    )
    assert sections(answer.article) == sections(expected)
    assert "Bob: “ein Foto dazu” — Ich habe keine Fotos." in answer.text
    assert "Bob: “Fix the appendix” — I couldn't tell where that goes" in answer.text
    assert "Moved: “Pick one team. Give it a month.”" in answer.text
    assert "~~• We merge before lunch.~~" in answer.text
    assert [call.step for call in team.calls("scope", "edit")] == ["scope"]


@pytest.mark.on("slack", "discord")
async def test_the_model_sees_its_own_numbered_issues_and_ideas(team):
    team.writer.on("review", verdict(6, "Nobody knew why", "Pick one team"))
    thread = await brought(team)
    team.writer.on("answer", texts("Small Batches", "Trunk Calls"))
    await team.reply(thread, "Bob", "give me other titles")
    fix = edit("revise", "4.1", old="one team", new="the payments team")
    team.writer.on("scope", scope(fix, edit("replace", "title", new="Trunk Calls")))
    answer = await team.reply(thread, "Bob", "fix 2, and use the second title")
    [call] = team.calls("scope")
    assert '\n2. "Pick one team": Vague. Be specific.' in tagged(call, "review")
    assert "2. Trunk Calls" in tagged(call, "conversation")
    expected = ENGLISH.replace("Merge Daily", "Trunk Calls")
    assert answer.article == expected.replace("one team", "the payments team")


@pytest.mark.on("slack", "discord")
async def test_one_item_changes_alone_and_is_held_to_its_own_limit_from_then_on(team):
    thread, short = await brought(team), "Merge before lunch."
    reading = scope(edit("rewrite", "3", length=30, unit="characters", bound="most"))
    team.writer.on("scope", reading)
    team.writer.on("edit", f"{short} And flag the rest.", short)
    answer = await team.reply(thread, "Bob", "the third one in 30 characters at most")
    assert "Your first try had 38 characters" in team.calls("edit")[-1].user
    assert differing(ENGLISH, answer.article) == [3]
    assert sections(answer.article)[3].endswith(f"\n\n{short}")

    await team.reply(thread, "Bob", "expand section 3")
    assert "Section 3: at most 30 characters" in team.calls("scope")[-1].user
    assert "is to have at most 30 characters" in team.calls("edit")[-1].user


async def test_a_draft_past_the_context_is_read_abridged_and_rewritten_in_parts(team):
    await team.start(COPYDESK_CONTEXT_TOKENS="6000")
    long = "# Long\n\n" + "".join(f"## Part {n}\n\n{prose(1000, n)}\n\n" for n in range(4))
    thread = await brought(team, long)
    team.writer.on("scope", scope(edit("revise", "2", new="Words about text that it never saw.")))
    answer = await team.reply(thread, "Bob", "the second part is dull")
    assert "too long to show whole" in team.calls("scope")[-1].user
    assert differing(long, answer.article) == [2]
    assert "never saw" not in answer.article
    assert len(team.calls("edit")) == 2


@pytest.mark.parametrize(
    "made", [edit("revise", "1.1", old="Our client", new="Our customer"), edit("enforce", "all")]
)
async def test_a_rule_changes_only_what_the_model_finds_to_break_it(team, made):
    kept = 'She joined from Client Earth. "Every client matters — always," she said.'
    text = f"# Hires\n\nOur client met her. {kept}\n\nThe client shall pay within 30 days.\n"
    thread = await brought(team, text)
    team.writer.on("scope", scope(made, rules=[1]))
    team.writer.always("edit", lambda call: tagged(call, "text").replace("r client", "r customer"))
    rule = 'no em dashes, and say "customer", not "client", except in legal text'
    answer = await team.reply(thread, "Bob", rule)
    assert answer.article == text.replace("Our client", "Our customer")


async def test_a_whole_rewrite_spares_code_and_headings_and_a_translation_only_code(team):
    thread, code = await brought(team), "```sh\ngit merge   main\n```\n\n"
    formal = (await team.reply(thread, "Bob", "tighten this")).article
    assert differing(ENGLISH, formal) == [1, 2, 3, 4]
    assert re.findall("#.*", formal) == re.findall("#.*", ENGLISH)
    assert code in formal

    def translated(call):
        assert "in German" in call.user
        return "## Kapitel\n\nText." if "##" in tagged(call, "text") else "Titel"

    team.writer.always("edit", translated)
    german = (await team.reply(thread, "Bob", "translate it to German")).article
    assert german.replace(code, "") == "# Titel\n" + "\n## Kapitel\n\nText.\n" * 4
    assert code in german


async def test_the_models_words_arrive_exactly_but_for_an_invented_citation(team):
    thread, words = await brought(team), "Wrap items[1] in a <p> tag, for x in [1, 10]."
    team.writer.on("scope", scope(edit("revise", "4.1", old="Pick one team.", new="Go [S9-9].")))
    assert "\nGo. Give it" in (await team.reply(thread, "Bob", "end on an order")).article
    team.writer.on("scope", scope(edit("revise", "4.1", old="Go.", new=words)))
    assert words in (await team.reply(thread, "Bob", "give an example")).article


@pytest.mark.parametrize(
    ("request_", "cut", "unit", "aim"),
    [
        ("1200 words on trunk-based development", "cut it to 800 words", "words", 800),
        ("写一篇1200字的文章，谈主干开发", "缩短到800字", "字", 768),
    ],
)
async def test_a_large_rewrite_gets_a_summary_and_a_redline(team, request_, cut, unit, aim):
    thread = await team.drafted("Ann", request_)
    team.writer.on("scope", scope(edit("rewrite", "all", length=800)))
    answer = await team.reply(thread, "Bob", cut)
    redline, article = answer.files
    assert (redline[-14:], article[-6:]) == ("-v1-to-v2.html", "-v2.md")
    assert b"<del>" in answer.files[redline]
    assert "~~" not in answer.text
    assert abs(int(re.search(rf"v2\*\* · (\d+) {unit}", answer.text)[1]) - aim) <= 2


async def test_supplied_wording_survives_rewrites_and_the_reviewer(team):
    thread, mine = await brought(team), "Our pager stayed silent, honestly."
    team.writer.always("review", verdict(3, (mine, "high")))
    await team.reply(thread, "Bob", f'replace "Conflicts pile up quietly." with "{mine}"')
    v3 = await team.reply(thread, "Bob", 'replace "pager" with "phone"')
    mine = mine.replace("pager", "phone")
    assert v3.article == ENGLISH.replace("Conflicts pile up quietly.", mine)

    refused = await team.reply(thread, "Cy", "shorten section 2")
    assert "without altering wording that one of you supplied" in refused.text
    assert not refused.files

    team.writer.on("edit", "Our phone was quiet.", f"The phone is a risk. {mine}")
    kept = await team.reply(thread, "Cy", "shorten section 2")
    assert f"The phone is a risk. {mine}" in kept.article
    assert 'replace "pager" with "phone"' in tagged(team.calls("edit")[-1], "changes")

    team.writer.on("scope", scope(edit("revise", "2.1", new="Short.")))
    assert "without altering wording" in (await team.reply(thread, "Cy", "less, please")).text

    team.writer.on("scope", scope(edit("revise", "2.1", old=mine, new="Nobody was woken.")))
    quoted = await team.reply(thread, "Bob", f'"{mine}" sounds smug')
    assert quoted.article == kept.article.replace(mine, "Nobody was woken.")
    assert not team.calls("revise")


async def test_an_unclear_request_waits_for_its_answer_or_is_taken_back(team):
    thread = await brought(team)
    team.writer.on("scope", scope(doubts=[doubt("unclear", 1, question="Which bit?")]))
    asked = await team.reply(thread, "Bob", "that bit drags")
    assert (asked.text, asked.files) == ("A question for Bob: Which bit?", {})
    team.writer.on("scope", scope(edit("rewrite", "1.2"), answers=[2]))
    made = await team.reply(thread, "Bob", "where we talk about it")
    assert tagged(team.calls("scope")[-1], "question") == "Which bit?"
    assert made.article == ENGLISH.replace("We *still*", "Shorter now. We *still*")
    assert "Bob: “that bit drags”" in made.text

    assert "Name the section" in (await team.reply(thread, "Bob", "lose the fluff")).text
    team.writer.on("scope", scope(withdrawn=[1]))
    dropped = await team.reply(thread, "Bob", "vergiss es")
    assert dropped.text == "Dropped, and not in the draft:\n\n- Bob: “lose the fluff”"


async def test_if_nothing_changes_the_bot_says_why(team):
    thread = await brought(team)
    team.writer.on("edit", lambda call: tagged(call, "text"))
    for request, why in {
        "shorten section 4": "Nothing changed",
        'replace "zebra" with "horse"': "“zebra” is not in the draft",
        'replace "git" with "hg"': "“git” is only in code",
        "shorten section 9": "There is no section 9",
        'never say "leverage"': "already follows that rule",
        "undo": "no earlier version",
        "restore v1": "the same text as the current version",
        "restore v7": "There is no v7",
        "diff": "only v1",
    }.items():
        answer = await team.reply(thread, "Bob", request)
        assert why in answer.text
        assert not answer.files
    assert team.said(thread).buttons == ["Approve", "Request changes", "Stop"]


@pytest.mark.on("slack")
async def test_versions_are_only_added_and_say_who_and_why(team):
    thread = await brought(team)
    team.writer.on("review", verdict(7))
    v2 = await team.reply(thread, "Bob", "replace lunch with noon")
    await team.reply(thread, "Cy", "undo")
    assert (await team.reply(thread, "Ann", "restore v2")).article == v2.article

    assert (await team.reply(thread, "Cy", "versions")).text.splitlines() == [
        "- **v1** · Ann's own draft · 56 words · score 9",
        "- **v2** · Bob: “replace lunch with noon” · 56 words · score 7",
        "- **v3** · Cy undid a change (back to v1) · 56 words · score 9",
        "- **v4** · Ann restored v2 · 56 words · score 7",
    ]
    assert (await team.reply(thread, "Cy", "show v1")).article == ENGLISH
    assert "~~noon~~ **lunch**" in (await team.reply(thread, "Cy", "diff v2 v3")).text
    assert "**v3 → v4**" in (await team.reply(thread, "Cy", "diff")).text
    assert "v2 and v4 have the same text" in (await team.reply(thread, "Cy", "diff v2")).text


@pytest.mark.parametrize("seed", [0])
async def test_undo_is_exact_after_any_run_of_changes_and_undos(team, seed):
    thread, dice, history = await brought(team), random.Random(seed), [ENGLISH]
    forms = [
        *("shorten section {a}", "swap {a} and {b}", "add a section on topic {n} after {a}"),
        *('change the title to "Take {n}"', 'add "Line {n}." after "Pick one team"'),
        *("move {a} after {b}", "drop section {a}", "undo"),
    ]
    for n in range(6):
        a, b = dice.sample(range(1, max(len(sections(history[-1])), 3)), 2)
        request = dice.choice(forms).format(a=a, b=b, n=n)
        answer = await team.reply(thread, "Bob", request)
        if answer.files and request == "undo":
            history.pop()
            assert answer.article == history[-1]
        elif answer.files:
            history.append(answer.article)
    assert len(history) > 1
    for earlier in reversed(history[:-1]):
        assert (await team.reply(thread, "Ann", "undo")).article == earlier


async def test_questions_change_nothing_and_prompts_stop_growing(team):
    thread = await brought(team)
    team.writer.on("review", verdict(6, "Nobody knew why"))
    await team.reply(thread, "Bob", "replace lunch with noon")
    why = await team.reply(thread, "Bob", "why only 6 for logic?")
    assert (why.text, why.files) == ("Because the second section asserts more than it shows.", {})
    assert "Logic 6" in tagged(team.calls("answer")[-1], "review")

    for number in range(1, 11):
        await team.reply(thread, "Cy", f"and point {number}?")
    talk = tagged(team.calls("answer")[-1], "conversation")
    assert talk.startswith("Earlier: The team discussed the draft.\nCy: and point 5?\nYou: Because")
    [summary] = team.calls("summarize")
    assert "Cy: and point 4?" in summary.user
