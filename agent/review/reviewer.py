"""Judging a draft: code's checks, a model's reading, and each cited claim against its passage."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from pydantic import BaseModel, Field, create_model

from agent.briefing import Briefing
from agent.context import side_by_side
from agent.document import checks, evidence
from agent.document.links import without_invented_links
from agent.document.structure import blocks, text_of
from agent.document.text import find_quote, length, overlap, sentences
from agent.llm.tokens import estimate_tokens
from agent.llm.types import Prompt
from agent.sources.material import fitting
from memory.articles import Article, Claim, Draft, Issue, Review, Severity

SHORT_WINDOW = 700  # words
CLAIMS_A_CALL = 5
FINDINGS_SHOWN = 10
COPIED = 0.7  # the share of a criticism's phrases, above which it only repeats the article
SEVERITIES: list[Severity] = ["high", "medium", "low"]


class Criticism(BaseModel):
    quote: str = Field(max_length=200, description="the faulty words, copied exactly from the text")
    problem: str = Field(max_length=200)
    fix: str = Field(max_length=200, description="what to do about it")
    severity: Severity = Field(description="high only if the piece cannot be published with it")


class Verdict(BaseModel):
    issues: list[Criticism] = Field(max_length=5, description="the worst first; may be empty")
    logic: int = Field(ge=1, le=10)
    facts: int = Field(ge=1, le=10)
    style: int = Field(ge=1, le=10)


class ShortVerdict(Verdict):
    """Some models fill any list to its limit, and each issue costs a patch."""

    issues: list[Criticism] = Field(max_length=3, description="the worst first; may be empty")


async def assess(briefing: Briefing, earlier: Review | None) -> Review:
    """Review the state's draft. Claims that an earlier review judged are not judged again."""
    draft = briefing.state["draft"]
    found = [*_measured(briefing), *_broken_rules(briefing)]
    claims = await _judge_claims(briefing, earlier["claims"] if earlier else [])
    found += [_unsupported(claim) for claim in claims if not claim["supported"]]
    room = briefing.room_after(_prompt(briefing, "", found, whole=False))
    windows = list(_windows(draft["sections"], room))
    verdicts = await side_by_side(
        briefing.context.models.fill(
            _prompt(briefing, text, found, whole=len(windows) == 1),
            ShortVerdict if length(text) <= SHORT_WINDOW else Verdict,
        )
        for text in windows
    )
    weights = [length(text) or 1 for text in windows]
    issues = found + [_fit_to_show(issue, briefing) for issue in _quoted(verdicts, draft, found)]
    return Review(
        logic=round(fmean([verdict.logic for verdict in verdicts], weights), 1),
        facts=round(fmean([verdict.facts for verdict in verdicts], weights), 1),
        style=round(fmean([verdict.style for verdict in verdicts], weights), 1),
        issues=sorted(issues, key=lambda issue: SEVERITIES.index(issue["severity"])),
        claims=claims,
        unsourced=evidence.unsourced(draft["sections"], briefing.evidence()),
    )


def _unsupported(claim: Claim) -> Issue:
    fix = "The cited passage does not say this. Say what it does say, or cut the claim."
    return Issue(found_by="citation", severity="high", quote=claim["text"], subject="", fix=fix)


def _outline_binds(briefing: Briefing) -> bool:
    """Once people have seen the draft, their changes outrank the outline."""
    return not briefing.state["version"]


def _measured(briefing: Briefing) -> list[Issue]:
    state = briefing.state
    by_section = _outline_binds(briefing) and state["plan"] and state["plan"]["has_headings"]
    planned = {part["id"]: part["heading"] for part in state["outline"]} if by_section else {}
    limit = state["brief"]["character_limit"]
    return checks.check(state["draft"], planned=planned, character_limit=limit)


def _broken_rules(briefing: Briefing) -> Iterator[Issue]:
    text = text_of(briefing.state["draft"]["sections"])
    for breach in dict.fromkeys(briefing.style.breaches(text)):
        quote = next((s for s in sentences(text) if breach.found in s), breach.found)
        yield checks.finding("style_rule", "medium", breach.found, breach.fix, quote)


def _prompt(briefing: Briefing, text: str, found: Sequence[Issue], *, whole: bool) -> Prompt:
    return briefing.prompt(
        "review",
        temperature=0.2,
        max_tokens=1200,
        text=text,
        whole=whole,
        outline=briefing.state["outline"] if _outline_binds(briefing) else [],
        found=found[:FINDINGS_SHOWN],
        declined=briefing.state["declined"],
        requests=briefing.state["draft"]["requests"],
        checklist=briefing.style.checklist(),
    )


def _windows(article: Article, tokens: int) -> Iterator[str]:
    """The whole text, in as few pieces as the context allows."""
    window, size = "", 0
    for block in blocks(article):
        more = estimate_tokens(block.text)
        if window and size + more > tokens:
            yield window
            window, size = "", 0
        window, size = window + block.text + block.gap, size + more
    yield window


def _quoted(verdicts: Sequence[Verdict], draft: Draft, found: Sequence[Issue]) -> list[Issue]:
    """The criticisms that quote the text and say something new, but not of a person's wording."""
    texts, whole = [block.text for block in blocks(draft["sections"])], text_of(draft["sections"])
    known = [issue["quote"] for issue in found if issue["quote"]]
    issues: dict[str, Issue] = {}
    for criticism in (criticism for verdict in verdicts for criticism in verdict.issues):
        quote = next(filter(None, (find_quote(criticism.quote, text) for text in texts)), "")
        is_known = any(quote in other or other in quote for other in known)
        is_verbatim = any(quote in wording for wording in draft["verbatim"])
        if quote and not (is_known or is_verbatim or overlap(criticism.problem, whole) > COPIED):
            issue = Issue(
                found_by="reviewer",
                severity=criticism.severity,
                quote=quote,
                subject=criticism.problem.strip(),
                fix=criticism.fix.strip(),
            )
            issues.setdefault(quote, issue)
    return list(issues.values())


def _fit_to_show(issue: Issue, briefing: Briefing) -> Issue:
    """The whole thread reads a criticism, so it holds no private rule and no invented link."""
    said, quote = f"{issue['subject']} {issue['fix']}", issue["quote"]
    if briefing.style.is_given_away_by(said, briefing.context.channel.channel):
        fix = "Make this follow the author's own style."
        return checks.finding("style_rule", issue["severity"], quote, fix, quote)
    supplied = briefing.evidence()
    subject, _ = without_invented_links(issue["subject"], supplied)
    fix, _ = without_invented_links(issue["fix"], supplied)
    return issue | {"subject": subject, "fix": fix}


async def _judge_claims(briefing: Briefing, judged: Sequence[Claim]) -> list[Claim]:
    state = briefing.state
    claims = evidence.claims(state["draft"]["sections"], state["passages"])
    known = {claim["text"]: claim["supported"] for claim in judged}
    open_claims = [claim for claim in claims if claim["supported"] and claim["text"] not in known]
    batches = _batches(open_claims, briefing)
    for verdicts in await side_by_side(_judge(briefing, batch) for batch in batches):
        known |= verdicts
    return [claim | {"supported": claim["supported"] and known[claim["text"]]} for claim in claims]


def _batches(claims: Sequence[Claim], briefing: Briefing) -> Iterator[list[Claim]]:
    """A few claims at a time, and no more than leave room for their passages."""
    batch: list[Claim] = []
    for claim in claims:
        ids = {name for one in (*batch, claim) for name in one["passages"]}
        has_room = len(fitting(ids, briefing.state["passages"], briefing.context)) == len(ids)
        if len(batch) == CLAIMS_A_CALL or (batch and not has_room):
            yield batch
            batch = []
        batch.append(claim)
    if batch:
        yield batch


async def _judge(briefing: Briefing, claims: Sequence[Claim]) -> dict[str, bool]:
    # A field for each claim, so that a reply cannot leave one out.
    fields: dict[str, Any] = {f"claim_{n}": (bool, ...) for n in range(1, len(claims) + 1)}
    ids = (name for claim in claims for name in claim["passages"])
    prompt = briefing.prompt(
        "verify",
        temperature=0.2,
        max_tokens=200,
        claims=claims,
        passages=fitting(ids, briefing.state["passages"], briefing.context),
    )
    verdicts = await briefing.context.models.fill(prompt, create_model("Support", **fields))
    return dict(
        zip((claim["text"] for claim in claims), verdicts.model_dump().values(), strict=True)
    )
