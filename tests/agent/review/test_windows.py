from agent.document.structure import parse
from agent.llm.tokens import estimate_tokens
from agent.review.windows import text_in, windows
from tests.servers.replies.text import prose


def test_a_section_that_fits_is_not_divided():
    article = parse("# Title\n\n" + "".join(f"## Part\n\n{prose(300, n)}\n\n" for n in range(4)))
    assert all(text_in(one).startswith("#") for one in windows(article, 800))


def test_text_without_blank_lines_is_read_in_parts():
    text = prose(2000, 1).replace("\n\n", "\n")
    parts = [text_in(one) for one in windows(parse(text), 800, may_cut_blocks=True)]
    assert "".join(parts) == text
    assert max(map(estimate_tokens, parts)) <= 800
