"""The model that every side writes with: its pace, and replies of the same sizes for all."""

import json
import random
import re
import string
from itertools import pairwise

from tests.servers.model import ModelServer
from tests.servers.replies.editing import edit, scope
from tests.servers.replies.text import tagged
from tests.servers.writer import TITLE, Writer, blocks_in

FIRST_TOKEN_SECONDS, TOKENS_A_SECOND = 0.5, 60
WORDS, SECTIONS, ROUNDS, ISSUES = 2000, 6, 2, 3
ARTICLE, PLAN, OUTLINE, REVIEW, PARAGRAPH = 2670, 150, 400, 300, 160  # tokens
FIX = 72  # tokens of patches for one issue; docs/performance.md says how that was measured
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
        by_token=True,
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
    """Copydesk plans and outlines in one reply, which is as long as the baseline's two."""

    def __init__(self, words, sections):
        super().__init__()
        self._words, self._sections = words, sections
        self.fix_tokens = FIX

    def intake(self, call):
        sections = [
            {
                "heading": f"Part {n + 1}",
                "points": [prose(20, f"{n} first"), prose(20, f"{n} second")],
                "words": self._words // self._sections,
            }
            for n in range(self._sections)
        ]
        plan = {"approach": prose(50, call.user), "title": TITLE, "sections": sections}
        size = PLAN + OUTLINE * self._sections // SECTIONS
        return form(size, job="write", brief=self.brief(call), plan=plan)

    plan = intake

    def draft(self, call):
        parts = (f"## Part {n + 1}\n\n{self._section(n, call)}" for n in range(self._sections))
        return "\n\n".join([f"# {TITLE}", *parts])

    def draft_section(self, call):
        return self._section(0, call)

    def _section(self, number, call):
        words = self._words / self._sections
        paragraphs = round(words * PARAGRAPHS_A_SECTION * SECTIONS / WORDS)
        return prose(round(words * ARTICLE / WORDS), f"{number} {call.user}", paragraphs)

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
        """A patch for each issue: the words that it quotes, and as many new ones."""
        quotes = re.findall("“(.+?)”: ", tagged(call, "issues"))
        patches = [
            {"at": label, "old": quote, "new": f"{MENDED} {prose(20, quote)}"}
            for quote in quotes
            for label, text in blocks_in(call).items()
            if quote in text
        ]
        return form(self.fix_tokens * max(len(patches), 1), patches=patches)

    def scope(self, call):
        return scope(edit("rewrite", "5.2", instruction="Make it more concrete."))

    def edit(self, call):
        return prose(PARAGRAPH, call.user)

    def classic_plan(self, call):
        return prose(PLAN, call.user)

    def classic_outline(self, call):
        return prose(OUTLINE, call.user)

    def whole(self, call):
        """The article in one reply: a rewrite, or the answer to one plain prompt."""
        return prose(ARTICLE, call.user, SECTIONS * PARAGRAPHS_A_SECTION)
