"""A run's figures, as the tables that the page and the terminal both show."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from agent.document.text import length, shortened
from bots.evaluation.measures import MEASURES, mean
from bots.evaluation.results import SIDES, Briefed, Case, Planted, Results, Retrieved, Routed, Side

NAMES: dict[Side, str] = {"copydesk": "Copydesk", "plain": "One prompt"}
OUTCOMES = {"copydesk": "Win", "tie": "Split", "plain": "Loss"}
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
        yield _by_request(cases)
    if any(case.opinions or case.judge_failures for case in cases):
        yield _judgement(cases)
    if scored := [case for case in cases if case.winner and case.review_scores]:
        yield _pass_scores(scored)
    if results.routed:
        yield _routing(list(results.routed.values()))
    if results.briefed:
        yield _briefs(list(results.briefed.values()))
    if results.retrieved:
        yield _retrieval("Retrieval", results.retrieved)
    if results.widened:
        yield _retrieval("Retrieval, widened by the model", list(results.widened.values()))
    if planted := [one for one in results.planted.values() if one.revised]:
        yield _faults(planted)


def _tally(outcomes: Iterable[bool]) -> str:
    every = list(outcomes)
    return f"{sum(every)} of {len(every)} ({sum(every) / len(every):.0%})" if every else "–"


def _articles(cases: Sequence[Case]) -> Table:
    pairs = [case for case in cases if case.is_pair]
    columns = [_figures(cases, pairs, side) for side in SIDES]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    note = f"Means and shares are over the requests that both sides finished: {len(pairs)}."
    return Table("Articles", ["Measure", *NAMES.values()], rows, note)


def _figures(cases: Sequence[Case], pairs: Sequence[Case], side: Side) -> dict[str, str]:
    within = (case.request.allows(length(case.attempts[side].text)) for case in pairs)
    invented = [case.inventions[side] for case in pairs if side in case.inventions]
    return {
        "Failed": _tally(not case.finished(side) for case in cases if side in case.attempts),
        "Within the bounds asked for": _tally(one for one in within if one is not None),
        "Texts with invented facts": _tally(map(bool, invented)),
        "Invented facts": str(sum(map(len, invented))) if invented else "–",
    } | {
        measure.name: measure.shown(mean(measure.of(c.request, c.attempts[side]) for c in pairs))
        for measure in MEASURES
    }


def _by_request(cases: Sequence[Case]) -> Table:
    rows = [
        [
            str(number),
            shortened(case.request.prompt, 24),
            OUTCOMES.get(case.winner, "–"),
            *(" / ".join(both) for both in zip(*(_cells(case, s) for s in SIDES), strict=True)),
        ]
        for number, case in enumerate(cases, 1)
    ]
    head = ["#", "Request", "Outcome", "Length", "In bounds", "Calls", "Invented"]
    return Table("By request", head, rows, "Each pair of figures is Copydesk / one prompt.")


def _cells(case: Case, side: Side) -> list[str]:
    if not (attempt := case.finished(side)):
        return ["failed" if side in case.attempts else "–", "–", "–", "–"]
    written = length(attempt.text)
    return [
        f"{written:,}",
        {True: "yes", False: "no", None: "–"}[case.request.allows(written)],
        str(attempt.calls or "–"),
        str(len(case.inventions[side])) if side in case.inventions else "–",
    ]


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
        ["Judged in both orders", _tally(bool(case.winner) for case in cases)],
        ["Copydesk wins in both orders", _tally(case.winner == "copydesk" for case in judged)],
        ["Split, or a tie", _tally(case.winner == "tie" for case in judged)],
        ["Copydesk loses in both orders", _tally(case.winner == "plain" for case in judged)],
        ["The same verdict in both orders", _tally(steady)],
        ["The winner has the higher review score", _tally(agrees)],
        ["The judge failed", _tally(bool(case.judge_failures) for case in cases if case.is_pair)],
    ]
    return Table("Blind comparison", ["Outcome", "Requests"], rows, "Model-judged.")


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
    changes = [one for one in replies if one.calls_for("change") and one.lacks("failed")]
    waiting = [one for one in replies if one.stage == "plan" and not one.calls_for("approval")]
    rows = [
        row("Right, all classes", right),
        *(
            row(f"Right: {name}", (x for x in right if _class_of(x[0]) == name))
            for name in sorted(set(map(_class_of, replies)))
        ),
        *(
            row(f"Right at the {stage}", (x for x in right if x[0].stage == stage))
            for stage in dict.fromkeys(reply.stage for reply in replies)
        ),
        row("Decided by code", ((reply, reply.by_code) for reply in replies)),
        row("Right, of those", (x for x in right if x[0].by_code)),
        row("Changes lost", ((one, one.lacks("change")) for one in changes)),
        row("Plans started without a yes", ((one, not one.lacks("approval")) for one in waiting)),
        row("Sign-offs by inference", ((one, not one.lacks("sign_off")) for one in replies)),
        row("The model failed", ((reply, reply.taken_for == "failed") for reply in replies)),
    ]
    return Table("Reply routing", ["Measure", "All", *languages], rows, "Labels: model-labelled.")


def _class_of(reply: Routed) -> str:
    if " + " in reply.label:
        return "mixed"
    return "command" if reply.label.startswith("`") else reply.label.replace("_", " ")


def _briefs(requests: Sequence[Briefed]) -> Table:
    rows = [["Right in every field", _tally(not (one.faults or one.failure) for one in requests)]]
    for one in requests:
        faults = [f"{name}: {fault}" for name, fault in one.faults.items()]
        if said := "; ".join(faults) or one.failure:
            rows.append([one.request, said])
    return Table("Reading requests", ["Request", "Result"], rows, "Labels: model-labelled.")


def _faults(planted: Sequence[Planted]) -> Table:
    kinds = sorted({one.kind for one in planted})
    groups = [planted, *([one for one in planted if one.kind == kind] for kind in kinds)]
    columns = [_fault_figures(group) for group in groups]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    head = ["Measure", "All", *map(str.capitalize, kinds)]
    return Table("Planted faults", head, rows, "Texts and faults: model-written.")


def _fault_figures(planted: Sequence[Planted]) -> dict[str, str]:
    scored = [(p.clean, p.faulty, p.revised) for p in planted if p.faulty and p.revised]
    return {
        f"Mean score, {stage}": f"{fmean(three[n].score for three in scored):.1f}"
        for n, stage in enumerate(("clean", "faulty", "revised"))
    } | {
        "The score dropped": _tally(faulty.score < clean.score for clean, faulty, _ in scored),
        "Did not pass, clean": _tally(not clean.passes for clean, _, _ in scored),
        "Did not pass, faulty": _tally(not faulty.passes for _, faulty, _ in scored),
        "Fixed": _tally(one.is_fixed for one in planted),
    }


def _retrieval(title: str, questions: Sequence[Retrieved]) -> Table:
    languages = list(dict.fromkeys(question.language for question in questions))
    rows = [
        [
            name,
            *(_tally(0 < q.rank <= top for q in questions if q.language == x) for x in languages),
        ]
        for name, top in (("Ranked first", 1), ("In the first three", 3))
    ]
    return Table(title, ["Known passage", *languages], rows, "Labels: model-labelled.")
