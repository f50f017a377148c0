"""The card of a proofreading: each suggestion by its number, as a change in its sentence."""

from collections.abc import Sequence

from agent.document.citations import without_marks
from agent.state import Suggestion
from bots.cards.diffs import word_diff
from bots.delivery.card import Card
from bots.messages import Markdown, Words, joined, lines, paragraphs


def suggestions_card(words: Words, *, suggestions: Sequence[Suggestion], gate: str) -> Card:
    if not suggestions:
        return Card(words("suggestions.clean"))
    entries = (Markdown(f"{one['number']}. {_entry(one, words)}") for one in suggestions)
    head = words("suggestions.head", count=len(suggestions))
    how = words("suggestions.how", count=len(suggestions))
    return Card(paragraphs(head, joined("\n", entries), how), buttons_for=gate)


def settled_card(words: Words, *, fates: dict[str, list[int]]) -> Card:
    listed = {fate: words.listed(map(str, numbers)) for fate, numbers in fates.items()}
    return Card(lines(*(words(f"suggestions.{fate}", numbers=n) for fate, n in listed.items())))


def _entry(suggestion: Suggestion, words: Words) -> Markdown:
    old, new = (
        without_marks(suggestion["before"] + middle + suggestion["after"])
        for middle in (suggestion["old"], suggestion["new"])
    )
    # A diff shows nothing where only the spacing differs.
    change = Markdown(" ".join(word_diff(old, new).splitlines())) or new
    reason = suggestion["reason"]
    return joined(" ", [change, reason and words("suggestions.reason", reason=reason)])
