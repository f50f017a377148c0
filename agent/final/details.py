"""The details in force. People outrank their front matter, and that outranks the model."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from agent.document.citation_styles import with_citations
from agent.document.citations import without_marks
from agent.document.front_matter import fields_in, with_field
from agent.document.slugs import slug_of
from agent.document.structure import parse, text_of
from agent.state import State, title
from memory.articles import Version
from memory.channels import ChannelRecords
from memory.finals import Choice, Citations, Field, Format, Value
from memory.threads import ThreadRecords

LONGEST_SLUG, LONGEST_DESCRIPTION, LONGEST_TAG = 80, 160, 50  # characters
MOST_TAGS = 10
SITE_FIELDS: tuple[Field, ...] = ("slug", "description", "tags")


@dataclass(frozen=True)
class Details:
    format: Format
    citations: Citations
    slug: str
    description: str
    tags: list[str]
    is_for_site: bool
    longest_description: ClassVar[int] = LONGEST_DESCRIPTION  # for prompts


async def details_of(state: State, records: ThreadRecords, channel: ChannelRecords) -> Details:
    proposal = await records.proposals.get(str(state["article"]))
    proposed: dict[str, Any] = dict(proposal or {})
    own = own_fields(text_of(state["draft"]["sections"]))
    chosen = {
        field: one["value"]
        for field, one in (await records.choices(state["article"]).all()).items()
        if own.get(field) in (None, one["front_matter"])
    }
    values: dict[str, Any] = {"format": "markdown", "citations": "numbers"}
    values |= proposed | own | chosen
    # A channel's default is for its articles. It puts no footnotes under a tweet.
    is_open = "citations" not in chosen and not proposed.get("are_citations_asked_for")
    usual = await channel.citations() if is_open and values["format"] == "markdown" else None
    return Details(
        format=values["format"],
        citations=usual or values["citations"],
        slug=values.get("slug") or slug_of(without_marks(title(state)), LONGEST_SLUG),
        description=values.get("description", ""),
        tags=values.get("tags", []),
        is_for_site=values.get("is_for_site") or any(f in own | chosen for f in SITE_FIELDS),
    )


async def choose(field: Field, value: Value, state: State, records: ThreadRecords) -> None:
    own = own_fields(text_of(state["draft"]["sections"]))
    choice = Choice(value=value, front_matter=own.get(field, ""))
    await records.choices(state["article"]).put(field, choice)


def own_fields(text: str) -> dict[str, Any]:
    """The slug, description and tags that the text's front matter fills in."""
    fields = fields_in(text, as_written=True)
    own: dict[str, Value] = {
        name: " ".join(value.split())
        for name in ("slug", "description")
        if isinstance(value := fields.get(name), str)
    }
    match fields.get("tags"):
        case str(line):  # Jekyll takes spaces for commas
            own["tags"] = distinct_tags(re.split("," if "," in line else " ", line))
        case list(tags):
            own["tags"] = distinct_tags(tag for tag in tags if isinstance(tag, str))
    return {name: value for name, value in own.items() if value}


def distinct_tags(tags: Iterable[str]) -> list[str]:
    """Without the sign of a hashtag, with which Ghost would hide one."""
    found: dict[str, str] = {}
    for tag in filter(None, (" ".join(one.strip().lstrip("#").split()) for one in tags)):
        found.setdefault(tag.casefold(), tag)
    return list(found.values())


def finished(version: Version, details: Details) -> Version:
    """With its citations written out, and any front matter in step with what people chose."""
    version = with_citations(version, details.citations)
    text = text_of(version["draft"]["sections"])
    for field, value in own_fields(text).items():
        if getattr(details, field) != value:
            text = with_field(text, field, getattr(details, field))
    return version | {"draft": version["draft"] | {"sections": parse(text)}}
