"""Reading a review."""

from agent.document.lengths import miss
from memory.articles import Review

_COST = {"high": 1.0, "medium": 0.3, "low": 0.0}  # of an open issue, in points of the score


def overall(review: Review) -> float:
    return round((review["logic"] + review["facts"] + review["style"]) / 3, 1)


def passes(review: Review, pass_score: float) -> bool:
    """The score alone is not enough: models give 9 out of 10 beside a wrong dose."""
    is_clean = all(issue["severity"] == "low" for issue in review["issues"])
    return is_clean and overall(review) >= pass_score


def merit(review: Review) -> float:
    """Orders a draft's rounds. A length that is still off costs by how far."""
    issues = sum(_COST[issue["severity"]] for issue in review["issues"])
    misses = sum(abs(miss(measure)) for measure in review.get("measures", []))
    return round(overall(review) - issues - 2 * misses, 2)
