import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.document import lengths


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("1,200 words on flags", 1200),
        ("a 400-word post", 400),
        ("1.5k Words", 1500),
        ("1.200 Wörter", 1200),
        ("1 200 mots", 1200),
        ("500+ words", 500),
        ("On flags,800 words", 800),
        ("800-1,000 words", 900),
        ("between 600 and 800 words", 700),
        ("cut it from 900 to 600 words", 600),
        ("cut section 2 to 300 words", 300),
        ("our plans for 2025 - 800 words", 800),
        ("our plans for 2025 1200 words", 1200),
        ("2000 words, with a 100-word summary", 2000),
        ("the 5 words to avoid", 0),
        ("on Windows 11 800 words", 800),
        ("Summarize this 30,000-word report in 500 words", 500),
        ("make this 500 words", 500),
        ("add 200 words", 0),
        ("make it 200 words longer", 0),
        ("把这篇3000字的报告缩到500字", 500),
        ("2024字体趋势", 0),
        ("八百字左右", 800),
        ("一千五字", 1500),
        ("扩写为两千字", 2000),
        ("1.2万字", 12_000),
        ("十二万字", 120_000),
        ("８００～１０００字", 900),
        ("3000余字", 3000),
        ("为什么包头有 512 字节", 0),
        pytest.param("9" * 5000 + " words", 0, id="no number at all"),
    ],
)
def test_stated_length(text, length):
    assert lengths.stated_length(text) == length


@pytest.mark.parametrize(
    ("text", "in_characters", "length"),
    [
        ("a 2-minute video script", False, 300),
        ("a five minute toast", False, 750),
        ("a 1.5 min speech", False, 225),
        ("a 30-second video", False, 75),
        ("三分钟的演讲稿", True, 750),
        ("a speech for the launch, about 3 minutes", False, 450),
        ("a talk on how we cut the build to 10 minutes", False, 0),
        ("how our JavaScript build lost 10 minutes", False, 0),
    ],
)
def test_spoken_length(text, in_characters, length):
    assert lengths.spoken_length(text, in_characters=in_characters) == length


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("a tweet about flags", 280),
        ("a LinkedIn post", 3000),
        ("a LinkedIn post under 1,000 characters", 1000),
        ("a story with 3 characters", 0),
        ("800 words on leaving Twitter", 0),
        ("a story with 50 characters", 0),
        ("800 words about a tweet that went viral", 0),
        ("写一条推特", 280),
        ("写一篇关于推特的文章", 0),
        ("写一篇公众号推文", 0),
    ],
)
def test_character_limit(text, limit):
    assert lengths.character_limit(text) == limit


@given(st.integers(0, 20_000), st.lists(st.integers(1, 999), min_size=1, max_size=40))
def test_shares_add_up_and_keep_their_proportions(total, weights):
    shares = lengths.share_out(total, weights)
    assert sum(shares) == total
    assert shares == pytest.approx([total * weight / sum(weights) for weight in weights], abs=1)


def test_a_miss_is_the_same_in_both_directions():
    assert lengths.miss(100, 200) == lengths.miss(200, 100) == 2
    assert lengths.miss(0, 200) == 200
