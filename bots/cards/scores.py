"""A version's scores, what it has of the things asked for, and what is still to be looked at."""

from collections.abc import Sequence

from agent.document.lengths import miss, size_of
from agent.review.gaps import open_gaps
from agent.state import State
from bots.cards.common import bar
from bots.cards.diffs import excerpt
from bots.cards.lengths import amount, measure_text
from bots.delivery.card import NOTHING
from bots.messages import Markdown, Words, joined, lines, paragraphs, titled
from memory.articles import Claim, Issue, Review, Version

MOST_ISSUES, MOST_GAPS, MOST_CLAIMS = 8, 12, 5
LONGEST_QUOTE, LONGEST_SENTENCE = 80, 240  # characters


def scores_text(
    version: Version,
    review: Review,
    state: State,
    words: Words,
    *,
    scores: Sequence[float],
    rounds: int,
    removed: int,
) -> Markdown:
    """`scores` holds the score to compare with, and this version's."""
    draft = version["draft"]
    head = lines(
        words(
            "scores.head",
            number=version["number"],
            length=amount(size_of(draft), draft["language"], words),
            score=_movement(scores, rounds, words),
        ),
        words(
            "scores.bars",
            logic=_mark(review["logic"]),
            facts=_mark(review["facts"]),
            style=_mark(review["style"]),
            checked=_support(review["claims"], words, has_sources=bool(state["passages"])),
        ),
        _requirements(review, version, words),
    )
    gaps = joined(" · ", open_gaps(draft, review)[:MOST_GAPS])
    notes = [
        gaps and words("scores.gaps", gaps=gaps),
        *_claims_to_check(review, words),
        words("scores.removed", count=removed) if removed else "",
        words("scores.sample") if state["brief"]["is_sample"] else "",
    ]
    return paragraphs(
        head,
        _open_issues(review["issues"], draft["language"], words),
        titled(words("scores.check"), [note for note in notes if note]),
    )


def _movement(scores: Sequence[float], rounds: int, words: Words) -> Markdown:
    first, score = scores
    if first == score:
        return words("scores.score", score=score)
    key = "scores.revised" if rounds else "scores.moved"
    return words(key, first=first, score=score, count=rounds)


def _support(claims: Sequence[Claim], words: Words, *, has_sources: bool) -> Markdown:
    if not claims:
        return words("sources.none_cited" if has_sources else "scores.unchecked")
    supported = sum(claim["supported"] for claim in claims)
    return words("scores.supported", supported=supported, total=len(claims))


def _requirements(review: Review, version: Version, words: Words) -> Markdown:
    """The whole checklist is shown once. After that, only what is not met is news."""
    language, is_first = version["draft"]["language"], version["number"] == 1
    places = {section["id"]: n for n, section in enumerate(version["draft"]["sections"])}
    measures = sorted(
        review.get("measures", []), key=lambda one: places.get(one["limit"]["section"], -1)
    )
    checklist = [one for one in review.get("checklist", []) if is_first or not one["met"]]
    asked = [
        *((not miss(one), measure_text(one, language, words)) for one in measures),
        *((one["met"], one["text"]) for one in checklist),
    ]
    marked = (joined(" ", ["✓" if is_met else "✗", text]) for is_met, text in asked)
    return words("scores.asked", items=joined(" · ", marked)) if asked else NOTHING


def _open_issues(issues: Sequence[Issue], language: str, words: Words) -> Markdown:
    """Numbered by their place in the review, so that "fix 1 and 3" can mean them."""
    listed = [
        Markdown(f"{number}. {_issue(issue, language, words)}")
        for number, issue in enumerate(issues[:MOST_ISSUES], 1)
    ]
    more = len(issues) - MOST_ISSUES
    return paragraphs(
        joined("\n", [words("scores.open"), *listed] if listed else []),
        words("scores.more", count=more) if more > 0 else "",
    )


def _issue(issue: Issue, language: str, words: Words) -> Markdown:
    if "measure" in issue:
        return words("issue.measure", measure=measure_text(issue["measure"], language, words))
    unquoted = {"reviewer": "missing", "style_rule": "own_style"} if not issue["quote"] else {}
    key = unquoted.get(issue["found_by"], issue["found_by"])
    return words(
        f"issue.{key}", quote=excerpt(issue["quote"], LONGEST_QUOTE), subject=issue["subject"]
    )


def _claims_to_check(review: Review, words: Words) -> list[Markdown]:
    unsupported = words("scores.unsupported")
    reasons: dict[str, str] = {
        **{claim["text"]: unsupported for claim in review["claims"] if not claim["supported"]},
        **{doubt["text"]: doubt["why"] for doubt in review.get("doubts", [])},
    }
    return [
        words("scores.doubt", sentence=excerpt(sentence, LONGEST_SENTENCE), why=why)
        for sentence, why in list(reasons.items())[:MOST_CLAIMS]
    ]


def _mark(score: float) -> str:
    return f"{bar(score, 10)} {score:g}"
