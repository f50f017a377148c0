"""Reading a review."""

from math import log2

from agent.document.checks import size_miss
from memory.articles import Review


def overall(review: Review) -> float:
    return round((review["logic"] + review["facts"] + review["style"]) / 3, 1)


def serious_issues(review: Review) -> int:
    return sum(issue["severity"] == "high" for issue in review["issues"])


def passes(review: Review, pass_score: float) -> bool:
    """The score alone is not enough: models give 10 out of 10 beside a serious issue."""
    return overall(review) >= pass_score and not serious_issues(review)


def merit(review: Review) -> tuple[float, int]:
    """Orders a draft's rounds. Mending a serious issue is worth a point; so is halving a miss."""
    misses = sum(log2(size_miss(issue)) for issue in review["issues"])
    return round(overall(review) - serious_issues(review) - misses, 1), -len(review["issues"])
