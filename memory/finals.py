"""How a final is to look, and what a site shows of it. None of this is part of a version."""

from typing import Literal, TypedDict

Citations = Literal["links", "footnotes", "numbers", "none"]
Format = Literal["markdown", "text"]
Field = Literal["format", "citations", "slug", "description", "tags"]
Value = str | list[str]


class Proposal(TypedDict):
    """The model's, made at sign-off."""

    version: int
    format: Format
    citations: Citations
    are_citations_asked_for: bool  # in the request, which outranks the channel's default
    is_for_site: bool
    slug: str
    description: str
    tags: list[str]


class Choice(TypedDict):
    """A person's value for one field."""

    value: Value
    front_matter: Value  # what that said at the time. If it is edited later, it counts again
