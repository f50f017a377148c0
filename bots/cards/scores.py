"""A version's scores, and what is still to be looked at."""

from collections.abc import Sequence

from agent.document.citations import without_marks
from agent.document.structure import text_of
from agent.document.text import gaps, shortened
from bots.cards.common import amount, bar, size_of
from bots.messages import Markdown, Words, as_markdown, lines, paragraphs, titled
from memory.articles import Claim, Review, Version

MOST_ISSUES, MOST_CHECKS, MOST_FIGURES = 6, 12, 10
LONGEST_QUOTE = 120


def scores_text(
    version: Version,
    review: Review,
    words: Words,
    *,
    scores: Sequence[float],
    rounds: int,
    removed: int,
    has_sources: bool = False,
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
            checked=_support(review["claims"], words, has_sources=has_sources),
        ),
    )
    issues = [
        words(f"issue.{issue['found_by']}", quote=_brief(issue["quote"]), subject=issue["subject"])
        for issue in review["issues"]
        if issue["found_by"] != "citation"
    ]
    return paragraphs(
        head,
        titled(words("scores.open"), _at_most(MOST_ISSUES, issues, words)),
        titled(words("scores.check"), _to_check(version, review, removed, words)),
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


def _to_check(version: Version, review: Review, removed: int, words: Words) -> list[Markdown]:
    doubts = [
        *(words("scores.gap", what=gap) for gap in gaps(text_of(version["draft"]["sections"]))),
        *(
            words("scores.unsupported", claim=_brief(claim["text"]))
            for claim in review["claims"]
            if not claim["supported"]
        ),
    ]
    doubts = _at_most(MOST_CHECKS, doubts, words)
    if unsourced := [as_markdown(_brief(item)) for item in review["unsourced"]]:
        items = words.listed(_at_most(MOST_FIGURES, unsourced, words))
        doubts.append(words("scores.unsourced", items=items))
    if removed:
        doubts.append(words("scores.removed", count=removed))
    return doubts


def _at_most(limit: int, items: list[Markdown], words: Words) -> list[Markdown]:
    more = len(items) - limit
    return [*items[:limit], words("scores.more", count=more)] if more > 0 else items


def _mark(score: float) -> str:
    return f"{bar(score, 10)} {score:g}"


def _brief(quote: str) -> str:
    return shortened(without_marks(quote), LONGEST_QUOTE)
