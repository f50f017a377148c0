"""Judging a draft: code's measures and findings, each cited claim, and a model's reading."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from agent.briefing import Briefing
from agent.context import side_by_side
from agent.document import lengths
from agent.document.citations import cited
from agent.document.structure import text_of
from agent.document.text import find_quote, length, sentence_ends
from agent.llm.types import Prompt
from agent.research.material import fitting
from agent.review import checks
from agent.review.claims import judge_claims, unsupported
from agent.review.schemas import Criticism, Verdict
from agent.review.windows import text_in, windows
from memory.articles import Doubt, Issue, Requirement, Review, Severity

REVIEW_TOKENS = 4000
MOST_FINDINGS = 30  # of one round; the next finds the rest
MOST_DOUBTS = 5
SEVERITIES: list[Severity] = ["high", "medium", "low"]


async def assess(briefing: Briefing, earlier: Review | None) -> Review:
    """Review the state's draft. `earlier` is the review of the text that it was made from."""
    state, draft = briefing.state, briefing.state["draft"]
    supplied = await _supplied(briefing)
    sample = "".join(one["text"] for one in state["brief"]["earlier"])
    subject = checks.Subject(draft["sections"], state["passages"], supplied, briefing.style, sample)
    claims = await judge_claims(subject.sentences, earlier["claims"] if earlier else [], briefing)
    measures = lengths.measures(draft, is_sample=state["brief"]["is_sample"])
    sizes = [checks.length_issue(one, draft["language"]) for one in measures if lengths.miss(one)]
    found = [one for one in sizes if lengths.is_estimate(one["measure"], draft["sections"])]
    certain = [*(one for one in sizes if one not in found), *checks.unmarked_items(state)]
    certain += [unsupported(claim) for claim in claims if not claim["supported"]]
    found = [*found, *checks.findings(subject)][:MOST_FINDINGS]

    def prompt_with(text: str, *, is_whole: bool = False) -> Prompt:
        ids = [*cited(text, state["passages"]), *state["passages"]]
        return briefing.prompt(
            "review",
            temperature=0.2,
            max_tokens=briefing.reply_cap(REVIEW_TOKENS),
            text=text,
            is_whole=is_whole,
            is_shown=bool(state["version"]),
            passages=fitting(ids, state["passages"], briefing.context),
            measures=[(one, lengths.room(one, draft["language"])) for one in measures],
            certain=certain[:MOST_FINDINGS],
            found=found,
            earlier=earlier and earlier | {"issues": earlier["issues"][:MOST_FINDINGS]},
            declined=state["declined"],
            requests=draft["requests"],
        )

    parts = windows(draft["sections"], briefing.room_after(prompt_with("")), may_cut_blocks=True)
    verdicts = await side_by_side(
        briefing.context.models.fill(prompt_with(text_in(part), is_whole=len(parts) == 1), Verdict)
        for part in parts
    )
    excused = {number for verdict in verdicts for number in verdict.excused}
    issues = [*certain, *(one for n, one in enumerate(found, 1) if n not in excused)]
    overruled = [one["measure"] for one in sizes if one not in issues]
    issues += _criticisms(verdicts, issues, briefing)
    checklist = _checklist(verdicts, briefing)
    issues += _unmet(checklist, issues)
    weights = [length(text_in(part)) or 1 for part in parts]
    return Review(
        logic=round(fmean([verdict.logic for verdict in verdicts], weights), 1),
        facts=round(fmean([verdict.facts for verdict in verdicts], weights), 1),
        style=round(fmean([verdict.style for verdict in verdicts], weights), 1),
        issues=sorted(issues, key=lambda issue: SEVERITIES.index(issue["severity"])),
        claims=claims,
        checklist=checklist,
        measures=[one for one in measures if one not in overruled],
        doubts=list(_doubts(verdicts, subject.sentences, briefing))[:MOST_DOUBTS],
        slots=list(dict.fromkeys(slot for verdict in verdicts for slot in verdict.slots)),
    )


async def _supplied(briefing: Briefing) -> str:
    """A person's own draft is theirs, links and all."""
    state, versions = briefing.state, briefing.context.thread.versions(briefing.state["article"])
    own = None if state["plan"] else await versions.get("1")
    return f"{briefing.evidence()}\n{text_of(own['draft']['sections']) if own else ''}"


def _criticisms(
    verdicts: Sequence[Verdict], known: Sequence[Issue], briefing: Briefing
) -> Iterator[Issue]:
    """Without those of a person's own wording, or of what code has listed."""
    draft = briefing.state["draft"]
    text, listed = text_of(draft["sections"]), {issue["quote"] for issue in known}
    for criticism in (criticism for verdict in verdicts for criticism in verdict.issues):
        quote = find_quote(criticism.quote, text)
        is_settled = quote in listed or any(quote in wording for wording in draft["verbatim"])
        if not (quote and is_settled):
            yield _as_issue(criticism, quote, briefing)


def _as_issue(criticism: Criticism, quote: str, briefing: Briefing) -> Issue:
    problem, fix, severity = criticism.problem, criticism.fix, criticism.severity
    # The whole thread reads a criticism, so it must not repeat a rule that was given in private.
    if briefing.gives_away(f"{problem} {fix}"):
        fix = "Make this follow the author's own style."
        return Issue(found_by="style_rule", severity=severity, quote=quote, subject=quote, fix=fix)
    return Issue(found_by="reviewer", severity=severity, quote=quote, subject=problem, fix=fix)


def _checklist(verdicts: Sequence[Verdict], briefing: Briefing) -> list[Requirement]:
    """The items that the reviewer answered. One that any part of the piece fails is not met."""
    answers = [answer for verdict in verdicts for answer in verdict.checklist]
    return [
        Requirement(text=text, met=all(met))
        for number, text in enumerate(briefing.state["brief"]["checklist"], 1)
        if (met := [answer.met for answer in answers if answer.item == number])
    ]


def _unmet(checklist: Sequence[Requirement], issues: Sequence[Issue]) -> list[Issue]:
    """The reviewer is to give an issue for whatever is not met. If it gave none, these stand in."""
    if any(issue["severity"] != "low" for issue in issues):
        return []
    return [
        Issue(found_by="checklist", severity="medium", quote="", subject=one["text"], fix="Do it.")
        for one in checklist
        if not one["met"]
    ]


def _doubts(
    verdicts: Sequence[Verdict], sentences: Sequence[str], briefing: Briefing
) -> Iterator[Doubt]:
    """Each with its whole sentence, as the text has it."""
    left = list(sentences)
    for risk in (risk for verdict in verdicts for risk in verdict.to_check):
        opening = risk.quote[: next(iter(sentence_ends(risk.quote)), None)]
        if sentence := next((one for one in left if find_quote(opening, one)), None):
            left.remove(sentence)
            yield Doubt(text=sentence, why="" if briefing.gives_away(risk.why) else risk.why)
