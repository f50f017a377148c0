"""What code finds more reliably than a model does. A check reports; it changes nothing.

To add one, write a function from a `Subject` to its findings, and list it in `CHECKS`. Give its
name to `Finder` in memory/articles.py, and its words to `[issue]` in the bot's messages.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from agent.document.citations import cited
from agent.document.figures import figures_missing
from agent.document.lengths import aim, describe, miss, unit_for_model
from agent.document.links import is_supplied
from agent.document.structure import blocks, text_of
from agent.document.text import sentences, shingles, shortened, without_code
from agent.sources.fetching import links_in
from agent.state import State
from agent.style.active import Style
from memory.articles import Article, Finder, Issue, Measure, Passages

SERIOUS_MISS = 0.2  # of a length's nearest bound
REPEATED_SHARE = 0.7  # of a sentence's phrases
PHRASE = 5  # words
_NUMBERED_CITATION = re.compile(r"(?<![A-Za-z\d_\]])\[\d{1,3}\](?![(:])")


@dataclass(frozen=True)
class Subject:
    article: Article
    passages: Passages
    supplied: str  # all that people and sources gave
    style: Style
    sample: str = ""  # an earlier piece that is a model of form only

    @property
    def sentences(self) -> list[str]:
        prose = (block.text for block in blocks(self.article) if block.kind != "code")
        return [sentence for text in prose for sentence in sentences(text)]


def findings(subject: Subject) -> list[Issue]:
    """Each may be meant, as a banned word is in a name. So the reviewer can excuse it."""
    return [issue for check in CHECKS for issue in check(subject)]


def _finding(check: Finder, subject: str, quote: str, fix: str) -> Issue:
    return Issue(found_by=check, severity="medium", quote=quote, subject=subject, fix=fix)


def _repeats(subject: Subject) -> Iterator[Issue]:
    said: set[tuple[str, ...]] = set()
    for sentence in subject.sentences:
        phrases = shingles(sentence, PHRASE)
        if len(phrases) > 2 * PHRASE and len(phrases & said) > REPEATED_SHARE * len(phrases):
            fix = "This repeats an earlier passage. Cut it, or say something new."
            yield _finding("repeated", shortened(sentence, 60), sentence, fix)
        said |= phrases


def _broken_rules(subject: Subject) -> Iterator[Issue]:
    if not subject.style.breaches(text_of(subject.article)):
        return
    for sentence in subject.sentences:
        for breach in subject.style.breaches(sentence):
            fix = f"“{breach.found}” is against the rule: {breach.rule}"
            yield _finding("style_rule", breach.found, sentence, fix)


def _figures(subject: Subject) -> Iterator[Issue]:
    for sentence in subject.sentences:
        sources = cited(sentence, subject.passages).values()
        text = "\n".join(f"{passage['title']}\n{passage['text']}" for passage in sources)
        if sources and (missing := ", ".join(figures_missing(sentence, text))):
            fix = f"The cited passage does not have {missing}. Give the figure that it has."
            yield _finding("figure", missing, sentence, fix)


def _carried_over(subject: Subject) -> Iterator[Issue]:
    for sentence in subject.sentences if subject.sample else []:
        unsupplied = figures_missing(sentence, subject.supplied)
        if old := ", ".join(one for one in unsupplied if not figures_missing(one, subject.sample)):
            fix = f"Only the earlier piece has {old}, and it is a model of form. Take it out."
            yield _finding("carried_over", old, sentence, fix)


def _unsupplied_sources(subject: Subject) -> Iterator[Issue]:
    # Footnotes and the definitions of links are where sources are most often offered.
    notes = (without_code(one.text) for one in blocks(subject.article) if one.kind == "code")
    for sentence in [*subject.sentences, *(line for one in notes for line in one.splitlines())]:
        links = [one for one in links_in(sentence) if not is_supplied(one, subject.supplied)]
        numbers = _NUMBERED_CITATION.findall(without_code(sentence))
        if made_up := ", ".join([*links, *(one for one in numbers if one not in subject.supplied)]):
            fix = f"Nobody supplied {made_up}. Do not offer it as a source."
            yield _finding("link", made_up, sentence, fix)


CHECKS: list[Callable[[Subject], Iterator[Issue]]] = [
    _repeats,
    _broken_rules,
    _figures,
    _carried_over,
    _unsupplied_sources,
]


def unmarked_items(state: State) -> list[Issue]:
    """An item of a first draft that has a limit, but not the heading by which it is measured."""
    draft = state["draft"]
    lost = {one["section"] for one in draft["limits"]} - {one["id"] for one in draft["sections"]}
    return [
        _finding("missing_section", name, "", f"It needs a heading of its own: ## {name}")
        for part in state["outline"]
        if part["id"] in lost and not state["version"] and (name := part["heading"])
    ]


def length_issue(measure: Measure, language: str) -> Issue:
    limit, value = measure["limit"], measure["value"]
    what = f"“{measure['name']}”" if limit["section"] else "The piece"
    unit, change = unit_for_model(limit["unit"], language), aim(limit, language) - value
    return Issue(
        found_by="length",
        severity="high" if abs(miss(measure)) > SERIOUS_MISS else "medium",
        quote="",
        subject=f"{what} has {value} {unit}, and is to have {describe(limit, language)}.",
        fix=f"Add about {change}, of real substance." if change > 0 else f"Cut about {-change}.",
        measure=measure,
    )
