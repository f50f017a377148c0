import pytest

from agent.document.conflicts import clash, deferred_to
from agent.document.requests import NoSuchSection, is_plain_order, plain_edits
from agent.document.structure import parse


def article_of(*sentences):
    return parse("# T\n\n" + "".join(f"## H{n}\n\n{s}\n\n" for n, s in enumerate(sentences, 1)))


ENGLISH = article_of("We use git.", "Long branches hide real risk.", "Three.", "Four.")
CHINESE = article_of("我们每天都用分支。", "长期分支会掩盖风险。", "这是第三部分。", "这是结尾。")


def read(text, article=ENGLISH, seen=None):
    """Each edit in short: its action, its targets, and whatever else it has."""
    details = ("old", "new", "length", "language")
    return "; ".join(
        " ".join([edit["action"], *edit["targets"], *(str(edit[k]) for k in details if edit[k])])
        for edit in plain_edits(text, article, seen=seen or article)
    )


@pytest.mark.parametrize(
    ("english", "chinese", "expected"),
    [
        ("Shorten section 2.", "缩短第2节", "rewrite 2"),
        ("could you make the second section shorter?", "请把第二节再精简一点", "rewrite 2"),
        ("section 2 is too long", "第 2 节太长了", "rewrite 2"),
        ("cut section 2 to 100 words", "把第二部分缩短到100字", "rewrite 2 100"),
        ("punchier title", "标题更抓人一点", "rewrite title"),
        ("Looks good, but fix the title", "不错，但是换个更有力的标题", "rewrite title"),
        ('change the title to "Don\'t Wait"', "标题改成《Don't Wait》", "replace title Don't Wait"),
        ('replace "a" with "b, and c"', "把“a”改成“b, and c”", "replace all a b, and c"),
        ('replace "a" with "b" in section 3', "把第3节的“a”换成“b”", "replace 3 a b"),
        ('delete "a b"', "删掉“a b”", "remove all a b"),
        ('add "Hi." to the end of section 1', "在第一节末尾加上“Hi.”", "insert 1 Hi."),
        ("drop the last section", "删掉最后一节", "remove 4"),
        ("remove section 2, please", "把第二节删掉吧", "remove 2"),
        ("swap 2 and 3", "交换第2节和第3节", "swap 2 3"),
        ("swap sections 2 and 3", "把第二节和第三节对调一下", "swap 2 3"),
        ("move section 3 after 1", "把第3节移到第1节后面", "move 3 1"),
        ("move the last section before section 2", "把最后一节放到第二节之前", "move 4 1"),
        ("move 1 to the end", "把第一节挪到最后", "move 1 4"),
        ("move section 3 to the top", "把第三节移到开头", "move 3 0"),
        ("cut it to 800 words", "全文缩短到八百字", "rewrite all 800"),
        ("more formal throughout", "全文更正式一些", "rewrite all"),
        ("translate it to German", "翻译成德语", "rewrite all German"),
        ("shorten section 1 and drop section 3", "精简第1节，删掉第3节", "rewrite 1; remove 3"),
    ],
)
def test_plain_requests_are_read_alike_in_both_languages(english, chinese, expected):
    assert (read(english), read(chinese, CHINESE)) == (expected, expected)


@pytest.mark.parametrize(
    ("text", "article", "expected"),
    [
        ("replace git with Mercurial", ENGLISH, "replace all git Mercurial"),
        ("把分支换成主干", CHINESE, "replace all 分支 主干"),
        ("replace git with Hg. Also shorten section 2", ENGLISH, "replace all git Hg; rewrite 2"),
        ("New title: Why Merge?", ENGLISH, "replace title Why Merge?"),
        ("new title: Yes Please.", ENGLISH, "replace title Yes Please"),
        ("第 2 节短一点", CHINESE, "rewrite 2"),
        ("add a section on feature flags after 3", ENGLISH, "add_section 3 Feature flags"),
        ("before section 2, add a section about iOS", ENGLISH, "add_section 1 iOS"),
        ("add a section on costs and risks", ENGLISH, "add_section 3 Costs and risks"),
        ('add a section called "Why?" at the end', ENGLISH, "add_section 4 Why?"),
        ("在第3节后面加一节，讲功能开关", CHINESE, "add_section 3 功能开关"),
        ("加一节关于成本的内容", CHINESE, "add_section 3 成本"),
        ('"branches hide real risk" is vague', ENGLISH, "rewrite 2.1 branches hide real risk"),
        ("> branches hide real risk\nsays who?", ENGLISH, "rewrite 2.1 branches hide real risk"),
        ("“分支会掩盖风险”这句太空了", CHINESE, "rewrite 2.1 分支会掩盖风险"),
    ],
)
def test_requests_that_carry_words(text, article, expected):
    assert read(text, article) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I shortened section 2",
        "section 2 is much better",
        "suggest a punchier title",
        "don't drop the last section",
        "shorten section 2 and mention the outage",
        "add a section on costs and drop the jokes",
        "replace the intro with something shorter",
        "replace git with a better example",
        '"branches hide real risk" I love this',
        "第2节太好了",
        "标题更好了",
        "不要删掉第二节",
    ],
)
def test_anything_else_is_left_to_a_model(text):
    assert not is_plain_order(text, ENGLISH)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "replace jargon with plain English",
            "replace bullets with prose",
            "replace it with ours",
        ),
        *("replace git with nothing", "replace git with Hg if you can", "replace git with U.S."),
        *("New title: something punchier", "New title: Merge Now. Also drop section 2"),
        *("much better overall", "section 2 much clearer", "section 2 later", "make it newsletter"),
        *("add a section on costs. Keep it short", "add a section on costs in place of section 2"),
        *('add a section on " "', 'delete "H2"'),
    ],
)
def test_a_description_a_condition_or_praise_is_not_taken_literally(text):
    assert read(text, article_of("We use git, jargon and bullets for it.", "Two.")) == ""


@pytest.mark.parametrize(
    "text",
    [
        *("把语气改成正式", "把列表改成表格", "把分支改成主干好吗", "把分支改成主干怎么样"),
        *("第2节太精彩了", "第二节再说", "文章更新一下", "全文再发一遍", "标题更好一些"),
        *("新标题：更有力一点", "加一节写得短一点", "翻译成英文并缩短"),
    ],
)
def test_nor_is_it_in_chinese(text):
    assert read(text, article_of("分支的语气和列表都很重要。", "这是第二节。")) == ""


def test_numbers_are_those_of_the_version_that_the_sender_saw():
    front, first, _, third, fourth = ENGLISH
    now = [front, fourth, first, third]
    assert read("shorten the last section", now, seen=ENGLISH) == "rewrite 1"
    assert read("move 1 after 3", now, seen=ENGLISH) == "move 2 3"
    for number in (0, 2, 9):
        with pytest.raises(NoSuchSection) as missing:
            read(f"shorten section {number}", now, seen=ENGLISH)
        assert missing.value.number == number


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("drop section 2", "expand section 2", True),
        ("drop section 2", '"branches hide real risk" is vague', True),
        ("shorten section 2", "section 2 is too short", True),
        ("cut it to 500 words", "cut it to 800 words", True),
        ('title: "A"', 'title: "B"', True),
        ("drop section 2", "drop section 2", False),
        ("drop section 2", "more formal throughout", False),
        ("shorten section 2", "expand section 3", False),
        ("add a section on costs after 2", "add a section on flags after 2", False),
    ],
)
def test_clashes(one, other, expected):
    [a], [b] = (plain_edits(text, ENGLISH, seen=ENGLISH) for text in (one, other))
    assert clash(a, b) == clash(b, a) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Do what Bob said.", "Bob Lee"),
        ("ok, go with @Bob Lee's suggestion", "Bob Lee"),
        ("按 Bob 说的做", "Bob Lee"),
        ("听小王的", "小王"),
        ("mine", "Ann"),
        ("don't do what Bob said", ""),
        ("do what Bob said about the title", ""),
    ],
)
def test_whom_a_reply_defers_to(text, expected):
    assert deferred_to(text, ["Ann", "Bob Lee", "小王"], sender="Ann") == expected
