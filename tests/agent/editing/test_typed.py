import pytest

from agent.document.structure import parse
from agent.editing.typed import NoSuchSection, is_typed_edit, typed_edit

ARTICLE = parse("# T\n\n## A\n\nSame. One.\n\n## B\n\nSame.\n\n## C\n\nThree.\n")


@pytest.mark.parametrize(
    ("english", "chinese", "expected"),
    [
        ('Replace "a" with “it\'s b”.', "把“a”换成「it's b」", ("replace", ["all"], "a", "it's b")),
        ('change the title to "Why?"', "标题改成“Why?”", ("replace", ["title"], "", "Why?")),
        ('add "Two." after "One."', "在“One.”后面加上“Two.”", ("insert", ["all"], "One.", "Two.")),
        ('delete "One."', "删掉“One.”", ("remove", ["all"], "One.", "")),
        ("drop the last section", "删掉最后一节", ("remove", ["3"], "", "")),
        ("swap 2 and 3", "交换第二节和第三节", ("swap", ["2", "3"], "", "")),
        ("move 3 before 1", "把第3节移到第1节前面", ("move", ["3", "0"], "", "")),
        ("move section 1 after 2", "把第1节移到第2节后", ("move", ["1", "2"], "", "")),
        ("shorten section 2", "缩短第 2 节。", ("rewrite", ["2"], "", "")),
    ],
)
def test_each_form_in_both_languages(english, chinese, expected):
    for text in (english, chinese):
        edit = typed_edit(text, ARTICLE, seen=ARTICLE)
        assert (edit["action"], edit["targets"], edit["old"], edit["new"]) == expected


@pytest.mark.parametrize(
    "text",
    [
        "replace jargon with plain English",
        'replace "a" with "b" and delete "c"',
        'replace "client" with "customer" except in legal text',
        "drop section 2?",
        "don't shorten section 2",
        'delete "B"',
        'add "x" after "Same."',
    ],
)
def test_all_else_is_left_to_the_model(text):
    assert not is_typed_edit(text, ARTICLE)


def test_numbers_are_those_that_the_sender_saw():
    now = [ARTICLE[0], ARTICLE[3], ARTICLE[1]]
    assert typed_edit("drop section 3", now, seen=ARTICLE)["targets"] == ["1"]
    with pytest.raises(NoSuchSection):
        typed_edit("drop section 2", now, seen=ARTICLE)
    assert is_typed_edit("drop section 9", now)
