"""CSV, JSON and transcripts."""

import pytest

from agent.sources.ranking import split_passages
from tests.agent.sources.files import document_of, text_of


@pytest.mark.parametrize(
    ("delimiter", "typed", "meant"),
    [
        (";", ["1.234,5 €", "-2.000"], ["1234.5 €", "-2000"]),
        (";", ["1 234,5", "4,2%"], ["1234.5", "4.2%"]),
        (";", ["1,234", "0,5"], ["1.234 (decimal)", "0.5"]),
        ("\t", ["1.234.567", "1.250"], ["1234567", "1250"]),
        (",", ['"0,75"', '"1,250"'], ["0.75", "1.25"]),
        (";", ["1,250", "0.75"], ["1,250", "0.75"]),
        (",", ['"1,280"', "1.250"], ["1,280", "1.250"]),
        (",", ["01/03/2026", "15/04/2026 9:30"], ["2026-03-01", "2026-04-15 9:30"]),
        (",", ["1/3/2026", "4/15/2026"], ["2026-01-03", "2026-04-15"]),
        (";", ["01.03.2026", "192.168.100.200"], ["01.03.2026", "192.168.100.200"]),
    ],
)
def test_a_tables_numbers_keep_their_locales_meaning(delimiter, typed, meant):
    table = "\n".join(f"a{delimiter}{number}" for number in ["b", *typed])
    document = document_of("a.csv", table)
    assert document.text.split("\n\n") == [f"a: a; b: {number}" for number in meant]
    assert not document.gaps


@pytest.mark.parametrize(
    ("table", "last"),
    [
        ("Team,Weight,Price\n,kg,EUR\nWeb,1,2", "Team: Web; Weight kg: 1; Price EUR: 2"),
        (
            ",2024,,2025,\nTeam,H1,H2,H1,H2\nWeb,1,2,3,4",
            "Team: Web; 2024 H1: 1; 2024 H2: 2; 2025 H1: 3; 2025 H2: 4",
        ),
        ("Team,Weight,Price\nApp,n/a,n/a\nWeb,1,2", "Team: Web; Weight: 1; Price: 2"),
        ("Id,Quarter\nA1,Q1\nA2,Q2", "Id: A2; Quarter: Q2"),
    ],
)
def test_a_header_may_take_two_rows(table, last):
    assert text_of("a.csv", table).split("\n\n")[-1] == last


def test_a_number_that_nothing_explains_is_not_guessed():
    document = document_of("a.csv", "item;kg\nFlour;1,250\n")
    assert document.text == "item: Flour; kg: 1,250 (either 1.25 or 1250)"
    assert document.gaps == (("ambiguous_number", "1,250"),)


@pytest.mark.parametrize(
    ("data", "paragraphs"),
    [
        (
            '[{"a": 1.10, "b": null}, {"a": "\\u4e2d", "a": true}]',
            ["a: 1.10; b: null", "a: 中; a: true"],
        ),
        ('{"a": 1}\n{"a": [2, 3]}\n', ["a: 1", "a: [2, 3]"]),
        (
            '{"teams": [{"name": "Web", "q3": {"days": 3}}]}',
            ["teams #1 — name: Web", "teams #1 (Web) > q3 — days: 3"],
        ),
    ],
)
def test_each_json_record_stands_alone(data, paragraphs):
    assert text_of("a.json", data).split("\n\n") == paragraphs


def cues(*texts):
    timings = (f"00:00:0{at},000 --> 00:00:0{at + 1},000" for at in range(len(texts)))
    return "".join(
        f"{n}\n{at}\n{text}\n\n" for n, (at, text) in enumerate(zip(timings, texts, strict=True))
    )


@pytest.mark.parametrize(
    ("transcript", "turns"),
    [
        (
            cues("Ann Lee: It took", "Ann Lee: <i>19</i>", "Bo: Why?"),
            ["Ann Lee: It took 19", "Bo: Why?"],
        ),
        (
            cues("[Ann] The point is: speed", "at 10:30", "42"),
            ["Ann: The point is: speed at 10:30 42"],
        ),
        (cues("张三：花了十九天", "李四：为什么"), ["张三: 花了十九天", "李四: 为什么"]),
        (cues("- Ready?\n- Yes."), ["Ready?", "Yes."]),
        (cues("we moved", "we moved\nin May"), ["we moved in May"]),
        (
            "WEBVTT\n\nNOTE Secret\n\nab-1\n0:0:1.5 --> 0:0:3.0 align:start\n"
            "<v.loud Lee, Ann>R&amp;D</v> <v\xa0Bo>Yes\n\nNOTE Secret\n\n"
            "ab-2\n0:0:3.0 --> 0:0:4.0\nindeed",
            ["Lee, Ann: R&D", "Bo: Yes indeed"],
        ),
    ],
)
def test_a_transcript_is_read_in_turns(transcript, turns):
    assert text_of("a.srt", transcript).split("\n\n") == turns


def test_every_passage_of_a_long_turn_names_its_speaker():
    text = text_of("a.srt", cues(*(f"Ann: {n} {'We ship daily. ' * 12}" for n in range(9))))
    assert [passage[:5] for passage in split_passages(text)] == ["Ann: "] * 3
