"""The model that every side writes with: its pace, and replies of the same sizes for all."""

import json
import random
import string
from itertools import pairwise

from tests.servers.model import ModelServer
from tests.servers.replies.editing import edit, scope
from tests.servers.replies.text import tagged
from tests.servers.writer import Writer

FIRST_TOKEN_SECONDS, TOKENS_A_SECOND = 0.5, 60
WORDS, SECTIONS, ROUNDS, ISSUES = 2000, 6, 2, 3
ARTICLE, PLAN, OUTLINE, REVIEW, PATCH = 2670, 150, 400, 300, 160  # tokens
CHARACTERS_A_TOKEN = 4
PARAGRAPHS_A_SECTION = 3
MENDED = "Mended"  # opens a patched paragraph, so that a review can tell which round it is in


def request(words=WORDS):
    return f"{words:,} words on why we moved to trunk-based development"


def paced_model(words=WORDS, sections=SECTIONS):
    return ModelServer(
        Workload(words, sections),
        first_token_seconds=FIRST_TOKEN_SECONDS,
        tokens_per_second=TOKENS_A_SECOND,
    )


def prose(tokens, seed, paragraphs=1):
    """Random words in sentences, with the article's number of tokens to a word."""
    dice, count = random.Random(seed), round(tokens * WORDS / ARTICLE)
    words = ["" for _ in range(count)]
    ends = {*range(11, count, 12), count - 1}
    breaks = [count * n // paragraphs for n in range(paragraphs + 1)]
    ends |= {position - 1 for position in breaks[1:]}
    letters = tokens * CHARACTERS_A_TOKEN - len(ends) - (count - 1) - (paragraphs - 1)
    for n in range(letters):
        words[n % count] += dice.choice(string.ascii_lowercase)
    for position in ends:
        words[position] += "."
        words[(position + 1) % count] = words[(position + 1) % count].capitalize()
    return "\n\n".join(" ".join(words[start:end]) for start, end in pairwise(breaks))


def form(tokens, **fields):
    """JSON of exactly this size."""
    text, size = json.dumps(fields), tokens * CHARACTERS_A_TOKEN
    assert len(text) <= size, f"{len(text)} characters are more than {tokens} tokens"
    return text[:-1].ljust(size - 1) + "}"


class Workload(Writer):
    """Steps that only Copydesk has, such as intake, get the tests' ordinary replies."""

    def __init__(self, words, sections):
        super().__init__()
        self._words, self._sections = words, sections

    def plan(self, call):
        return form(
            PLAN,
            kind="article",
            audience="engineering managers",
            claim=prose(50, "claim"),
            title="Merge Daily, Sleep Nightly",
            structure=prose(55, call.user),
            needs=[],
        )

    def outline(self, call):
        sections = [
            {
                "heading": prose(6, f"{n} {call.user}").rstrip("."),
                "points": [prose(16, f"{n} first"), prose(16, f"{n} second")],
                "material": prose(11, n),
                "length": 300,
            }
            for n in range(self._sections)
        ]
        return form(OUTLINE * self._sections // SECTIONS, sections=sections)

    def draft(self, call):
        words = self._words / self._sections
        paragraphs = round(words * PARAGRAPHS_A_SECTION * SECTIONS / WORDS)
        return prose(round(words * ARTICLE / WORDS), call.user, paragraphs)

    def review(self, call):
        article = tagged(call, "article")
        rounds = min(article.count(MENDED) // ISSUES, ROUNDS)
        sections = [text.split("\n\n")[1:] for text in article.split("\n## ")[1 : ISSUES + 1]]
        issues = [
            {
                "quote": paragraphs[rounds][:80].rpartition(" ")[0],
                "problem": prose(28, "problem"),
                "fix": prose(28, "fix"),
                "severity": "medium",
            }
            for paragraphs in sections
        ]
        score = (6, 7, 9)[rounds]
        return form(REVIEW, issues=issues, logic=score, facts=score, style=score)

    def revise(self, call):
        return form(PATCH, declined=[], text=f"{MENDED} {prose(PATCH - 10, call.user)}")

    def seam(self, call):
        return prose(PATCH, call.user)

    def scope(self, call):
        return scope(edit("rewrite", "5.2", instruction="Make it more concrete."))

    def edit(self, call):
        return prose(PATCH, call.user)

    def whole(self, call):
        """The article in one reply: a rewrite, or the answer to one plain prompt."""
        return prose(ARTICLE, call.user, SECTIONS * PARAGRAPHS_A_SECTION)
