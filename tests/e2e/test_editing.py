"""A change touches what was asked, and nothing else."""

import random
import re

import pytest

from tests.e2e.editing import CHINESE, ENGLISH, brought, differing, sections
from tests.servers.replies.editing import edit, scope
from tests.servers.replies.text import tagged
from tests.servers.writer import verdict

REQUESTS = {
    ENGLISH: {
        "shorten": ("Shorten section 2", "only section 2 changed"),
        "title": ("punchier title", "only the title changed"),
        "quote": ('"Conflicts pile up quietly" is vague', "Conflicts pile up quietly."),
        "replace": ("replace lunch with noon", "lunch", "noon"),
        "add": ("add a section on feature flags after 3", "## Feature flags\n"),
        "drop": ("drop the last section", "dropped section 4 “Start on Monday”"),
        "swap": ("swap 2 and 3", "2. Life on the trunk, 3. What branches hide"),
        "move": "move section 4 before 1",
        "formal": "more formal throughout",
        "translate": "translate it to German",
    },
    CHINESE: {
        "shorten": ("缩短第2节", "只改了第 2 节"),
        "title": ("标题更抓人一点", "只改了标题"),
        "quote": ("“冲突悄悄堆积”这句太空了", "冲突悄悄堆积。"),
        "replace": ("把午饭换成中午", "午饭", "中午"),
        "add": ("在第3节后面加一节，讲功能开关", "## 功能开关\n"),
        "drop": ("删掉最后一节", "删去第 4 节 “周一就开始”"),
        "swap": ("交换第2节和第3节", "2. 主干上的日子、3. 分支藏着什么"),
        "move": "把第4节移到第1节前面",
        "formal": "全文更正式一些",
        "translate": "翻译成德语",
    },
}


@pytest.mark.parametrize("v1", REQUESTS, ids=["English", "Chinese"])
async def test_each_kind_of_request_changes_only_its_target(team, v1):
    thread, asks, parts = await brought(team, v1), REQUESTS[v1], sections(v1)

    async def tried(request):
        answer = await team.reply(thread, "Bob", request)
        assert request in answer.text
        assert (await team.reply(thread, "Ann", "undo")).article == v1
        return answer

    for kind, target in (("shorten", 2), ("title", 0)):
        answer = await tried(asks[kind][0])
        assert differing(v1, answer.article) == [target]
        assert asks[kind][1] in answer.text
        assert parts[4].split("\n")[-1] not in answer.text

    request, sentence = asks["quote"]
    team.writer.on("edit", "Two teams collide.")
    assert (await tried(request)).article == v1.replace(sentence, "Two teams collide.")

    request, old, new = asks["replace"]
    answer = await tried(request)
    assert answer.article == v1.replace(old, new)
    assert f"~~{old}~~" in answer.text
    assert f"**{new}**" in answer.text

    *before, added, last = sections((await tried(asks["add"][0])).article)
    assert [*before, last] == parts
    assert added.startswith(asks["add"][1])

    for kind, order in (("drop", [0, 1, 2, 3]), ("swap", [0, 1, 3, 2, 4])):
        answer = await tried(asks[kind][0])
        assert sections(answer.article) == [parts[n] for n in order]
        assert asks[kind][1] in answer.text
    assert sections((await tried(asks["move"])).article) == [parts[n] for n in (0, 4, 1, 2, 3)]

    formal = (await tried(asks["formal"])).article
    assert differing(v1, formal) == [1, 2, 3, 4]
    assert [one.split("\n")[0] for one in sections(formal)] == [p.split("\n")[0] for p in parts]

    team.writer.always("edit", lambda call: "Deutsch" if "in German" in call.user else "Wrong")
    german = (await tried(asks["translate"])).article
    code = "```sh\ngit merge   main\n```\n\n" if v1 == ENGLISH else ""
    assert german.replace(code, "") == "# Deutsch\n" + "\n## Deutsch\n\nDeutsch\n" * 4
    assert code in german
    assert code in formal
    assert not team.calls("scope", "revise")


@pytest.mark.parametrize(
    ("request_", "cut", "unit"),
    [
        ("1200 words on trunk-based development", "cut it to 800 words", "words"),
        ("写一篇1200字的文章，谈主干开发", "缩短到800字", "字"),
    ],
)
async def test_a_large_rewrite_gets_a_summary_and_a_redline(team, request_, cut, unit):
    thread = await team.drafted("Ann", request_)
    answer = await team.reply(thread, "Bob", cut)
    redline, article = answer.files
    assert (redline[-14:], article[-6:]) == ("-v1-to-v2.html", "-v2.md")
    assert b"<del>" in answer.files[redline]
    assert "~~" not in answer.text
    assert abs(int(re.search(rf"v2\*\* · (\d+) {unit}", answer.text)[1]) - 800) <= 2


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

    team.writer.on("edit", "Our phone was quiet.", f"The pager is a risk. {mine}")
    kept = await team.reply(thread, "Cy", "shorten section 2")
    assert f"The phone is a risk. {mine}" in kept.article
    assert 'replace "pager" with "phone"' in tagged(team.calls("edit")[-1], "changes")

    team.writer.on("edit", "Nobody was woken.")
    quoted = await team.reply(thread, "Bob", f'"{mine}" sounds smug')
    assert quoted.article == kept.article.replace(mine, "Nobody was woken.")
    assert not team.calls("revise")


async def test_what_code_cannot_read_goes_to_a_model_whose_edits_are_checked(team):
    thread = await brought(team)
    asked = await team.reply(thread, "Bob", "that bit drags")
    assert (asked.text, asked.files) == ("Bob: Which part do you mean?", {})
    team.writer.on("scope", scope(edit("rewrite", "1.2")))
    made = await team.reply(thread, "Bob", "where we talk about it")
    assert made.article == ENGLISH.replace("We *still*", "Shorter now. We *still*")
    assert "Bob: “that bit drags”" in made.text

    team.writer.on("scope", scope(edit("remove", "all"), edit("rewrite", "9.9")))
    assert "Name the section" in (await team.reply(thread, "Bob", "lose the fluff")).text
    assert "Dropped" in (await team.reply(thread, "Bob", "never mind")).text

    team.writer.on("scope", scope(edit("replace", "4.1", new="Words that nobody typed.")))
    answer = await team.reply(thread, "Bob", "the ending is flat")
    assert "nobody typed" not in answer.article
    assert differing(made.article, answer.article) == [4]


async def test_if_nothing_changes_the_bot_says_why(team):
    thread = await brought(team)
    team.writer.on("edit", lambda call: tagged(call, "text"))
    for request, why in {
        "shorten section 4": "Nothing changed",
        'replace "zebra" with "horse"': "“zebra” is not in the draft",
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


@pytest.mark.on
async def test_versions_are_only_added_and_say_who_and_why(team):
    thread = await brought(team)
    team.writer.on("review", verdict(7))
    v2 = await team.reply(thread, "Bob", "replace lunch with noon")
    await team.reply(thread, "Cy", "undo")
    assert (await team.reply(thread, "Ann", "restore v2")).article == v2.article

    assert (await team.reply(thread, "Cy", "versions")).text.splitlines() == [
        "- **v1** · Ann's own draft · 60 words · score 9",
        "- **v2** · Bob: “replace lunch with noon” · 60 words · score 7",
        "- **v3** · Cy undid a change (back to v1) · 60 words · score 9",
        "- **v4** · Ann restored v2 · 60 words · score 7",
    ]
    assert (await team.reply(thread, "Cy", "show v1")).article == ENGLISH
    assert "~~noon~~ **lunch**" in (await team.reply(thread, "Cy", "diff v2 v3")).text
    assert "**v3 → v4**" in (await team.reply(thread, "Cy", "diff")).text
    assert "v2 and v4 have the same text" in (await team.reply(thread, "Cy", "diff v2")).text


@pytest.mark.parametrize("seed", [0, 2, 3])
async def test_undo_is_exact_after_any_run_of_changes_and_undos(team, seed):
    thread, dice, history = await brought(team), random.Random(seed), [ENGLISH]
    forms = [
        *("shorten section {a}", "swap {a} and {b}", "add a section on topic {n} after {a}"),
        *('title: "Take {n}"', 'add "Line number {n}." to the end of section {a}'),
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

    team.writer.on("answer", "1. Small Batches\n2. Trunk Calls")
    assert "2. Trunk Calls" in (await team.reply(thread, "Bob", "give me five other titles")).text
    team.writer.on("scope", scope(edit("replace", "title", new="Trunk Calls")))
    picked = await team.reply(thread, "Bob", "take the second")
    assert "**Draft v3**" in picked.text
    assert picked.article.startswith("# Trunk Calls\n")

    for number in range(1, 9):
        await team.reply(thread, "Cy", f"and point {number}?")
    *_, earlier, latest = team.calls("answer")
    talk = tagged(latest, "conversation")
    assert talk.startswith("Earlier: The team discussed the draft.\nCy: and point 4?\nYou: Because")
    assert len(latest.user) == len(earlier.user)
    assert "Cy: and point 3?" in team.calls("summarize")[-1].user
