import pytest

from agent.small_model.tidying import tidied

TEA = "Tea keeps the whole office awake."


@pytest.mark.parametrize(
    "reply",
    [
        f"Title: Tea\n\n## Why\n{TEA}\n\n(6 words)",
        f"Here is the rewritten text:\n\n{TEA}",
        f"3. <<Why Tea>>\n\n{TEA}",
        f"{TEA}\n\n1. Better health: it warms. It also calms.",
        f"{TEA} {TEA}\n\n{TEA}",
        f"Write it in three short paragraphs. {TEA}",
        f"It is good for your Health. {TEA}",
        f"{TEA}\n\nIt helps in these ways:\n\n1. {'very ' * 20}much. Yes.",
    ],
)
def test_only_the_text_stays(reply):
    assert (
        tidied(
            reply, most=20, said="Why tea\nWrite it in three short paragraphs.", banned=["health"]
        )
        == TEA
    )


def test_lists_and_paragraphs_keep_their_shape():
    text = f"{TEA} It is healthy.\n\n1. Boil water.\n   - Wait.\n2. Pour it.\n\n好。很好。"
    assert tidied(text, most=99, banned=["health"]) == text
