import asyncio
import json

import pytest
import typer

from agent.llm import client
from bots.cli import evaluating
from bots.evaluation import plotting, reporting, retrieval, running
from bots.evaluation.faults import pieces
from bots.evaluation.results import Results
from bots.evaluation.routing import labelled_replies
from bots.settings import Settings
from tests.servers.model import ModelServer, Status
from tests.servers.replies.conversation import command, routed
from tests.servers.replies.text import prose, tagged
from tests.servers.writer import TITLE, Writer, verdict

REQUESTS = [
    {"prompt": "800 words on <b>trunk</b> development", "length": 800, "criteria": ["Wit"]},
    {"prompt": "400 words on code review", "type": None, "id": 2},
]


class Script(Writer):
    def plain(self, call):
        return f"<script>alert(1)</script> ![x](picture.png)\n\n{prose(397, call.user)}"

    def judge(self, call):
        ours_first = TITLE in tagged(call, "first")
        return {
            "reasons": "Fuller.",
            "first_is_ready": ours_first,
            "second_is_ready": not ours_first,
            "better": "first" if ours_first else "second",
        }

    def inventions(self, call):
        found = [{"quote": "<i>Ten</i> teams", "why": "Nobody said so."}]
        return {"invented": [] if TITLE in tagged(call, "text") else found}

    def review(self, call):
        return verdict(5 if "alert(1)" in call.user else 9)


@pytest.fixture
async def model(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACK_OFF_SECONDS", 0.01)
    monkeypatch.setattr(evaluating, "start_logging", lambda *_, **__: None)
    async with ModelServer(Script()) as server:
        yield server


@pytest.fixture(autouse=True)
def _no_plot(monkeypatch):
    """Drawing takes longer than all else in a run, so one test does it."""
    monkeypatch.setattr(reporting, "plot", lambda _: b"")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "requests.jsonl"
    path.write_text("\r\n\r\n".join(map(json.dumps, REQUESTS)), encoding="utf-8-sig")
    return path


@pytest.fixture
def evaluate(model, file, tmp_path):
    async def evaluate(part="articles", limit=None, work=None, **changed):
        values = {name.lower(): value for name, value in model.env.items()}
        settings = Settings(**values | changed, copydesk_data_dir=tmp_path / "own")
        await evaluating.evaluate(settings, file, tmp_path / "out", [part], limit, **work or {})
        return Results.load(tmp_path / "out")

    return evaluate


def row(output, name):
    [line] = (line for line in output.splitlines() if line.startswith(f"| {name} "))
    return [cell.strip() for cell in line.split("|")[2:-1]]


async def test_both_sides_are_measured_judged_and_reported(
    evaluate, model, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(reporting, "plot", plotting.plot)
    model.script.on("review", lambda c: verdict(6, tagged(c, "article").split("\n\n")[2][:40]))
    results = await evaluate(copydesk_judge_model="judge")

    ours, plain = next(iter(results.cases.values())).attempts.values()
    assert ours.scores == [6, 9]
    assert plain.output_tokens == next(c for c in model.calls if c.step == "plain").output_tokens
    judged = [call for call in model.calls if call.step == "judge"]
    assert [TITLE in tagged(call, "first") for call in judged] == [True, False, True, False]
    assert {call.model for call in judged} == {"judge"}
    assert [call for call in model.calls if "- Wit" in call.user] == judged[:2]
    assert [c.user for c in model.calls if c.step == "plain"] == [r["prompt"] for r in REQUESTS]
    assert not any("copydesk" in call.user.casefold() for call in judged)
    output = capsys.readouterr().out
    assert row(output, "Within the bounds asked for") == ["1 of 1 (100%)", "0 of 1 (0%)"]
    assert row(output, "Invented facts") == ["0", "2"]
    assert row(output, "1")[1] == "Win"
    assert row(output, "1")[3:] == ["yes / no", f"{ours.calls} / 1", "0 / 1"]
    assert row(output, "Copydesk wins in both orders") == ["2 of 2 (100%)"]
    assert row(output, "The winner has the higher review score") == ["2 of 2 (100%)"]
    assert row(output, "8") == ["2 of 4 (50%)", "2 of 2 (100%)", "4 of 4 (100%)"]
    assert not (tmp_path / "own").exists()

    page, calls = tmp_path / "out/report.html", len(model.calls)
    page.unlink()
    evaluating.report(tmp_path / "out")
    html = page.read_text()
    assert len(model.calls) == calls
    assert "&lt;script&gt;" in html
    assert "&lt;b&gt;trunk" in html
    assert "&lt;i&gt;Ten" in html
    assert "Fuller." in html
    assert "<script" not in html
    assert html.count("<img") == html.count('<img src="data:image/svg+xml') == 1


async def test_sides_and_orders_share_a_folder_and_each_does_only_its_work(evaluate, model, capsys):
    def only(side, **more):
        return {"sides": [side], "at_once": 2, **more}

    with pytest.raises(typer.Exit):
        await evaluate(work=only("judge"))
    assert "Not judged (2×)" in capsys.readouterr().err
    assert not model.calls

    await asyncio.gather(*(evaluate(work=only(side)) for side in ("copydesk", "plain")))
    cases = (await evaluate(limit=1, work=only("plain"))).cases.values()
    assert [case.is_pair for case in cases] == [True, True]
    assert sum(attempt.calls for c in cases for attempt in c.attempts.values()) == len(model.calls)

    model.calls.clear()
    await asyncio.gather(
        evaluate(work=only("judge", first="copydesk"), copydesk_model="one"),
        evaluate(work=only("judge", first="plain"), copydesk_model="two"),
    )
    results = await evaluate(work=only("plain"))
    assert [case.winner for case in results.cases.values()] == ["copydesk", "copydesk"]
    assert (results.model, results.judges) == ("scripted", {"copydesk": "one", "plain": "two"})
    shown = [(c.model, TITLE in tagged(c, "first")) for c in model.calls if c.step == "judge"]
    assert sorted(shown) == [("one", True), ("one", True), ("two", False), ("two", False)]
    assert len(model.calls) == 8


async def test_a_folder_from_the_first_release_is_resumed(evaluate, model, file, tmp_path, capsys):
    request = {"prompt": "Tea", "length": 2}
    attempt = {"text": "Steep it.", "points": ["Steep"], "quotes_found": [True]}
    opinion = {"better": "plain", "ready": {"copydesk": True, "plain": True}}
    case = {
        "request": request,
        "attempts": {"copydesk": attempt, "plain": attempt},
        "opinions": {"copydesk": opinion, "plain": opinion},
        "judge_failure": "",
    }
    stored = {"model": "scripted", "judge": "old", "cases": {"29339331221e": case}}
    (tmp_path / "out").mkdir()
    (tmp_path / "out/results.json").write_text(json.dumps(stored))
    file.write_text(json.dumps(request))
    await evaluate()
    assert row(capsys.readouterr().out, "1")[1:] == ["Loss", "2 / 2", "yes / yes", "– / –", "– / –"]
    assert not model.calls
    with pytest.raises(typer.Exit):
        await evaluate(copydesk_judge_model="new")
    assert "holds results from old" in capsys.readouterr().err


async def test_the_plain_side_may_keep_a_line_of_the_request(evaluate, model, file):
    line = "Our office is closed on the first Monday of every month, all day."
    file.write_text(json.dumps({"prompt": f"Make a notice of this:\n{line}"}))
    model.script.on("plain", f"Notice\n\n{line}")
    [case] = (await evaluate(work={"sides": ["plain"]})).cases.values()
    assert (case.attempts["plain"].text, len(model.calls)) == (f"Notice\n\n{line}", 1)


async def test_a_failed_side_is_recorded_and_only_it_is_run_again(evaluate, model, capsys):
    model.script.on("intake", Status(400))
    first, second = (await evaluate()).cases.values()
    assert first.attempts["copydesk"].failure.startswith("bad_request in intake: ")
    assert first.finished("plain")
    assert second.is_pair
    assert row(capsys.readouterr().out, "Failed") == ["1 of 2 (50%)", "0 of 2 (0%)"]

    model.calls.clear()
    assert all(case.is_pair for case in (await evaluate()).cases.values())
    steps = [call.step for call in model.calls]
    assert (steps.count("intake"), steps.count("plain")) == (1, 0)

    with pytest.raises(typer.Exit):
        await evaluate(copydesk_model="another")
    assert "holds results from scripted" in capsys.readouterr().err


async def test_sources_reach_both_sides_and_the_judge_and_citations_are_counted(
    evaluate, model, file
):
    (file.parent / "notes.md").write_text("Code review on the trunk takes one morning.")
    lines = [REQUESTS[1] | {"sources": ["notes.md"]}, REQUESTS[0]]
    file.write_text("\n".join(map(json.dumps, lines)))
    model.script.on("draft", f"Review takes a morning [S1-1].\n\n{prose(390, 1)}")
    [case] = (await evaluate(limit=1, copydesk_judge_model="judge")).cases.values()
    ours = case.attempts["copydesk"]
    assert ours.claims_supported == [True]
    assert "References" in ours.references
    assert "References" not in ours.text
    told = [call.step for call in model.calls if "takes one morning" in tagged(call, "source")]
    assert told[-5:] == ["plain", "judge", "inventions", "judge", "inventions"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{prompt", "line 2: not JSON (Expecting property name"),
        ('"Tea"', "line 2: not a JSON object."),
        ('{"prompt": "Tea", "length": 9, "source": []}', '"source" should be "sources"'),
        ('{"length": 9}', "line 2: prompt: Field required."),
        ('{"prompt": "Tea", "least": 9, "most": 8}', 'line 2: "least" is more than "most".'),
        ('{"prompt": "Tea", "length": 0}', "line 2: length: Input should be greater than 0."),
        ('{"prompt": "Tea", "length": 9, "sources": ["gone.md"]}', "line 2: there is no file"),
    ],
)
async def test_a_malformed_line_is_refused_by_number(evaluate, model, file, capsys, line, said):
    file.write_text(f"{json.dumps(REQUESTS[0])}\n{line}\n")
    with pytest.raises(typer.Exit):
        await evaluate()
    assert said in capsys.readouterr().err
    assert not model.calls


async def test_routing_goes_through_commands_code_and_then_the_model(
    evaluate, model, capsys, monkeypatch
):
    misread = {
        "go with the second angle and write it": routed("change"),
        "it was eleven weekends": routed("approval", "change"),
        "this reads like an ad": routed("side_talk"),
    }
    readings = misread | {
        "go ahead, but make it 300 words": routed("approval", "change"),
        "typo in the second heading": routed("change"),
        "please sign this off for me": routed(command("approve")),
        "先退回上一版，再把标题改短": routed(command("restore v2"), "change"),
        "cut the last section and send it as a Word doc": routed("change", command("export word")),
        "fix 2, and give me five other titles": routed("change", "question"),
    }
    by_code = {"LGTM!", "撤销", "@小王 你有空看一下"}
    some = [reply for reply in labelled_replies() if reply.text in {*readings, *by_code}]
    monkeypatch.setattr(running, "labelled_replies", lambda: some)
    model.script.always("understand", lambda call: readings[tagged(call, "message")])

    found = (await evaluate("routing", work={"at_once": 4})).routed.values()
    assert {one.text for one in found if one.taken_for != one.label} == set(misread)
    assert {one.text for one in found if one.by_code} == by_code
    assert len(model.calls) == len(readings)
    said = capsys.readouterr().out
    assert row(said, "Changes lost")[0].startswith("1 of 8")
    assert row(said, "Plans started without a yes")[0].startswith("1 of 1")
    assert row(said, "Sign-offs by inference")[0].startswith("0 of 12")


async def test_each_requests_brief_is_compared_with_the_right_one(evaluate):
    """The scripted writer takes the last length that it sees, and "fast" wherever it stands."""
    found = {text: one.faults for text, one in (await evaluate("requests")).briefed.items()}
    assert found["700 words on how we write a tweet that gets replies"] == {}
    assert found["700 words on builds that are cheap, reliable, fast"] == {
        "parallel": "True, for False"
    }
    assert found["A 600-word summary of our 8,000-word report"] == {
        "limits": "['target 8000 words'], for ['target 600 words']"
    }


async def test_retrieval_needs_no_strong_model(evaluate, model):
    results = await evaluate("retrieval", copydesk_small_model=True)
    ranks = {one.question: one.rank for one in results.retrieved}
    assert ranks["What caused the June outage?"] == ranks["备份保留多久？"] == 1
    assert ranks["Is there a discount for nonprofits?"] == 0
    assert not model.calls


async def test_a_widened_question_finds_a_passage_that_the_model_never_saw(
    evaluate, model, monkeypatch
):
    outage, *others = [one for one in running.known_questions() if one.passage == 3]
    asked = [outage._replace(question="Why was the shop shut?"), *others]
    for module in (running, retrieval):
        monkeypatch.setattr(module, "known_questions", lambda: asked)
    model.script.on("intake", {"job": "small", "search": "outage"}, {"job": "small"})

    for _ in range(2):
        assert [one.rank for one in (await evaluate("retrieval")).widened.values()] == [1, 0]
        assert ["certificate" in call.user for call in model.calls] == [False, False]


async def test_only_the_files_requests_are_reported_and_no_result_is_lost(evaluate, model, file):
    notes, lines = file.parent / "notes.md", [REQUESTS[1] | {"sources": ["notes.md"]}]
    file.write_text(json.dumps(lines[0]))
    for said, runs in [("a morning", 1), ("a week", 2), ("a morning", 2)]:
        notes.write_text(f"Code review takes {said}.")
        assert len((await evaluate()).cases) == 1
        assert sum(call.step == "plain" for call in model.calls) == runs


async def test_a_run_with_a_mistyped_model_fails_and_can_be_repeated(evaluate, model, capsys):
    for step in ("intake", "plain"):
        model.script.on(step, *[Status(404, "The model `typo` does not exist")] * len(REQUESTS))
    with pytest.raises(typer.Exit):
        await evaluate(copydesk_model="typo")
    assert "Failed (2×): no_such_model in intake" in capsys.readouterr().err
    assert all(case.is_pair for case in (await evaluate()).cases.values())


async def test_a_round_that_changed_nothing_has_no_score(evaluate, model):
    model.script.on("review", lambda c: verdict(6, tagged(c, "article").split("\n\n")[2][:40]))
    model.script.on("revise", {"declined": [{"issue": 1, "reason": "It is right."}], "text": "-"})
    [case] = (await evaluate(limit=1)).cases.values()
    assert case.attempts["copydesk"].scores == [6]


async def test_planted_faults_are_scored_after_the_clean_texts_and_revised(evaluate, model, capsys):
    for piece in pieces():
        assert piece.text.count(piece.old) == 1
        assert piece.is_fixed_in(piece.text)
        assert not piece.is_fixed_in(piece.faulty)
    # This reviewer sees one fault of the nine.
    model.script.always("review", lambda c: verdict(5, "$19") if "to $19" in c.user else verdict(9))
    model.script.always("revise", {"patches": [{"at": "1.1", "old": "$19", "new": "$17"}]})
    await evaluate("faults", work={"at_once": 3})

    first = {tagged(call, "article").strip() for call in model.calls[:9]}
    assert first == {piece.text.strip() for piece in pieces()}
    output = capsys.readouterr().out
    assert row(output, "Mean score, faulty") == ["8.6", "9.0", "9.0", "7.7"]
    assert row(output, "Mean score, revised") == ["9.0"] * 4
    for name in ("The score dropped", "Did not pass, faulty", "Fixed"):
        assert row(output, name) == ["1 of 9 (11%)", "0 of 3 (0%)", "0 of 3 (0%)", "1 of 3 (33%)"]
    await evaluate("faults")
    assert len(model.calls) == 9 + 9 + 2
