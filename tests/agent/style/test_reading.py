import pytest

from agent.style import rules_in, states_rule
from agent.style.demands import Demand
from agent.style.reading import read

NO_EMOJI, NO_DASH = Demand("emoji"), Demand("dash")


def bans(*words):
    return [Demand("word", word) for word in words]


UNDERSTOOD = [
    (
        bans("leverage"),
        [
            'never say "leverage"',
            "Never say “leverage.”",
            "don’t use 'leverage' again, please",
            "never say leverage",
            'can you never say "leverage"?',
            "stop using leverage",
            "avoid the word `leverage`",
            "never use *leverage*",
            'I never want to see "leverage" in my articles',
            "I hate the word leverage",
            'Please do not ever write "leverage" because it sounds corporate',
            'From now on: no "leverage" 🙏',
        ],
    ),
    (
        bans("delve", "tapestry"),
        [
            "don't use the words delve, tapestry",
            'never say "delve," or "tapestry"',
            "banned words: delve and tapestry",
            "avoid words like delve, tapestry",
        ],
    ),
    (bans("circle back"), ["never say circle back", 'no "circle back"']),
    (bans("in today's world"), ["never say 'in today's world'"]),
    (bans("赋能"), ["不要用“赋能”", "以后别再说「赋能」了", "不要用赋能这个词", "禁止使用赋能。"]),
    (bans("赋能", "抓手"), ["请不要使用“赋能”、“抓手”这类词", "不要用赋能和抓手"]),
    (
        [Demand("word", "utilize", "use")],
        [
            'say "use" instead of "utilize"',
            "say use instead of utilize",
            'never say "utilize", say "use"',
            'don\'t say "utilize"; use "use" instead',
            'Never say "utilize". Say "use" instead.',
            'replace "utilize" with "use"',
            'prefer "use" to "utilize"',
        ],
    ),
    ([Demand("word", "赋能", "帮助")], ["用“帮助”代替“赋能”", "不要用“赋能”，用“帮助”"]),
    (
        [Demand("spelling", "e-mail", "email")],
        ['write "email", not "e-mail"', "write email not e-mail"],
    ),
    ([Demand("spelling", "GitHub", "GitHub")], ['always spell it "GitHub"']),
    (
        [NO_EMOJI],
        ["no emoji", "I never want emoji", "No emojis, ever!", "不要用表情符号", "别加emoji"],
    ),
    ([NO_DASH], ["no em dashes", "never use em-dashes", 'never use "—"', "不要用破折号"]),
    ([NO_EMOJI, NO_DASH], ["no emoji or em dashes", "no emoji, no em dashes"]),
    ([*bans("delve"), NO_EMOJI], ["never say delve and never use emoji"]),
    ([Demand("emoji", on=False)], ["emoji are fine", "use emoji here", "可以用表情"]),
    ([Demand("skip_plan")], ["always skip the plan", "don't show me the plan", "以后直接跳过大纲"]),
    (
        [Demand("skip_plan", on=False)],
        ["never skip the plan", "always show me the plan", "不要跳过计划"],
    ),
    ([Demand("ask_length")], ["always ask me for the length", "每次都先问我字数"]),
    ([Demand("ask_length", on=False)], ["stop asking about the length"]),
    (
        [Demand("length", value="1200")],
        ["my usual length is 1,200 words", "I usually want about 1200 words", "默认1200字左右"],
    ),
    ([Demand("review", "unsourced numbers")], ["be strict on unsourced numbers"]),
    ([Demand("review", "没有来源的数字")], ["严格检查没有来源的数字"]),
]


@pytest.mark.parametrize(
    ("text", "demands"), [(text, demands) for demands, texts in UNDERSTOOD for text in texts]
)
def test_rules_are_read_as_people_type_them(text, demands):
    assert read(text).demands == demands
    assert read(text).complete


@pytest.mark.parametrize(
    "text",
    [
        "avoid jargon",
        "never use passive voice",
        "never use contractions",
        "don't say anything negative about competitors",
        "don't say that",
        "use active voice, not passive",
        "write formally, not informally",
        "write prose, not poems",
        "no emoji in headings",
        "In headings, no emoji",
        "no emoji, except on LinkedIn",
        "don't overuse em dashes",
        'never start a sentence with "However"',
        'never say "no emoji" to a customer',
        'never say " "',
        "keep sentences under 20 words",
        "不要用被动语态",
        "不要用太难的词",
        "标题里不要用表情",
        "",
    ],
)
def test_other_rules_are_left_to_the_writer(text):
    assert read(text).demands == []
    assert not read(text).complete


@pytest.mark.parametrize("text", ["be casual, and no emoji", "no emoji or hashtags"])
def test_a_rule_can_say_more_than_code_understands(text):
    assert read(text).demands == [NO_EMOJI]
    assert not read(text).complete


@pytest.mark.parametrize(
    "text",
    [
        "I never want emoji",
        'section 2 is too long, and never say "leverage"',
        "From now on, keep intros short",
        "I prefer British spelling",
        "Please don’t ever use the passive",
        "第二节太长了，以后不要用“赋能”",
    ],
)
def test_a_lasting_preference_is_recognised(text):
    assert states_rule(text)


@pytest.mark.parametrize(
    "text",
    [
        "cut section 2",
        "never mind",
        "the intro never explains why",
        "I prefer the first title",
        "I never asked for a table",
        "Always been a fan of this opening",
        "mention that we always write tests first",
        'call it "Never Again"',
        "never use emoji in this article",
        "> never use emoji\nwhat do you think?",
        "```\nnever use emoji\n```",
        "Add this paragraph:\nWe learned a lot. Never deploy on Fridays.",
        "Our CEO says, never use emoji",
        "删掉第二节",
        "写一下迁移以后的变化",
        "加上这段：以后不要用表情",
    ],
)
def test_edits_facts_and_pasted_text_state_no_rule(text):
    assert not states_rule(text)


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ('section 2 is too long, and never say "leverage"', ['never say "leverage"']),
        ("Shorter. No emoji; always skip the plan", ["No emoji"]),
        ("第二节太长了，以后不要用“赋能”", ["以后不要用“赋能”"]),
        ("don't use these words: delve, tapestry", ["don't use these words: delve, tapestry"]),
        ('Never say "leverage." Make it shorter.', ['Never say "leverage."']),
        ('change "3" to "4"', []),
        ('say "hello"', []),
        ("Don't say Tuesday, say Monday", []),
        ("no emoji?", []),
        ('don\'t say "fast" in section 2', []),
        ('She wrote: never say "leverage"', []),
    ],
)
def test_the_checkable_rules_of_a_message(text, rules):
    assert rules_in(text) == rules
