"""A run's figures, as the tables that the page and the terminal both show."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bots.evaluation.measures import MEASURES, mean
from bots.evaluation.results import SIDES, Case, Results, Retrieved, Routed, Side

NAMES: dict[Side, str] = {"copydesk": "Copydesk", "plain": "One prompt"}
PASS_SCORES = (6, 7, 8, 9)


@dataclass(frozen=True)
class Table:
    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


def tables(results: Results) -> Iterator[Table]:
    cases = list(results.cases.values())
    if cases:
        yield _articles(cases)
    if any(case.winner or case.judge_failure for case in cases):
        yield _judgement(cases)
        yield _pass_scores([case for case in cases if case.winner])
    if results.routed:
        yield _routing(list(results.routed.values()))
    if results.retrieved:
        yield _retrieval(results.retrieved)


def _tally(outcomes: Iterable[bool]) -> str:
    every = list(outcomes)
    return f"{sum(every)} of {len(every)} ({sum(every) / len(every):.0%})" if every else "–"


def _articles(cases: Sequence[Case]) -> Table:
    pairs = [case for case in cases if case.is_pair]
    failed = (
        _tally(not case.finished(side) for case in cases if side in case.attempts) for side in SIDES
    )
    rows = [["Failed", *failed]]
    for measure in MEASURES:
        means = (mean(measure.of(c.request, c.attempts[side]) for c in pairs) for side in SIDES)
        rows.append([measure.name, *map(measure.shown, means)])
    note = f"Means over the requests that both sides finished: {len(pairs)}."
    return Table("Articles", ["Measure", *NAMES.values()], rows, note)


def _judgement(cases: Sequence[Case]) -> Table:
    judged = [case for case in cases if case.winner]
    steady = (len({opinion.better for opinion in case.opinions.values()}) == 1 for case in judged)
    agrees = (
        case.review_scores[side] > min(case.review_scores.values())
        for case in judged
        for side in SIDES
        if side == case.winner and len(case.review_scores) == len(SIDES)
    )
    rows = [
        *(
            [f"{NAMES[s]} wins in both orders", _tally(c.winner == s for c in judged)]
            for s in SIDES
        ),
        ["Tie, or no winner in both orders", _tally(case.winner == "tie" for case in judged)],
        ["The same verdict in both orders", _tally(steady)],
        ["The winner has the higher review score", _tally(agrees)],
        ["The judge failed", _tally(bool(case.judge_failure) for case in cases if case.is_pair)],
    ]
    return Table("Blind comparison", ["Outcome", "Requests"], rows)


def _pass_scores(judged: Sequence[Case]) -> Table:
    articles = [
        (score, all(opinion.ready[side] for opinion in case.opinions.values()))
        for case in judged
        for side, score in case.review_scores.items()
    ]
    rows = [
        [
            str(mark),
            _tally(score >= mark for score, _ in articles),
            _tally(ready for score, ready in articles if score >= mark),
            _tally(ready == (score >= mark) for score, ready in articles),
        ]
        for mark in PASS_SCORES
    ]
    head = ["Pass score", "Articles that pass", "Of those, ready", "Agreement"]
    note = "Both sides' articles. One is ready if the judge says so in both orders."
    return Table("Review scores against the judge", head, rows, note)


def _routing(replies: Sequence[Routed]) -> Table:
    languages = list(dict.fromkeys(reply.language for reply in replies))

    def row(name: str, outcomes: Iterable[tuple[Routed, bool]]) -> list[str]:
        every = list(outcomes)
        each = (_tally(hit for one, hit in every if one.language == lang) for lang in languages)
        return [name, _tally(hit for _, hit in every), *each]

    right = [(reply, reply.taken_for == reply.label) for reply in replies]
    changes = [reply for reply in replies if reply.label == "change"]
    rows = [
        row("Right, all classes", right),
        *(
            row(f"Right: {label.replace('_', ' ')}", (x for x in right if x[0].label == label))
            for label in dict.fromkeys(reply.label for reply in replies)
        ),
        row("Decided by code", ((reply, reply.by_code) for reply in replies)),
        row("Right, of those", (x for x in right if x[0].by_code)),
        row("Changes taken for approval", ((c, c.taken_for == "approval") for c in changes)),
        row("Changes taken for side talk", ((c, c.taken_for == "side_talk") for c in changes)),
        row("The model failed", ((reply, reply.taken_for == "failed") for reply in replies)),
    ]
    return Table("Reply routing", ["Measure", "All", *languages], rows, "Labels: model-labelled.")


def _retrieval(questions: Sequence[Retrieved]) -> Table:
    languages = list(dict.fromkeys(question.language for question in questions))
    rows = [
        [
            name,
            *(_tally(0 < q.rank <= top for q in questions if q.language == x) for x in languages),
        ]
        for name, top in (("Ranked first", 1), ("In the first three", 3))
    ]
    return Table("Retrieval", ["Known passage", *languages], rows, "Labels: model-labelled.")
