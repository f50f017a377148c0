"""A new post's front matter, in the format and with the field names of the posts already there."""

import tomllib
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

import tomli_w
import yaml

from agent.document.front_matter import FRONT_MATTER
from bots.publishing.destination import Post
from bots.publishing.names import slug_of
from bots.publishing.static_site import Generator

_MEANINGS = {
    name: meaning
    for meaning, names in {
        "title": "title",
        "description": "description summary excerpt",
        "date": "date pubdate pubdatetime publishdate publishedat publisheddate published",
        "updated": "lastmod updated updateddate moddatetime lastmodifiedat",
        "tags": "tags keywords",
        "slug": "slug postslug",
        "language": "lang language",
        "draft": "draft",
    }.items()
    for name in names.split()
}
_SHARED = ("layout", "template", "type", "author", "authors")  # safe to take from a single post
_NEVER = ("render_with_liquid", "templateEngineOverride")  # the body's escapes need the default


class FrontMatter(NamedTuple):
    text: str
    missing: list[str]  # fields that all the other posts have, and that we cannot fill


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def text(self, value: str) -> yaml.ScalarNode:
        # PyYAML leaves bare what only other parsers take for a number or a yes: 1e3, 0o7, y.
        is_plain = value[:1].isalpha() and len(value) > 1 and "\n" not in value
        return self.represent_scalar("tag:yaml.org,2002:str", value, None if is_plain else '"')

    def moment(self, value: datetime) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:timestamp", value.isoformat())


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(datetime, _Dumper.moment)


def front_matter(
    post: Post, posts: Sequence[str], generator: Generator | None, first: datetime, now: datetime
) -> FrontMatter:
    """`first` is when the post was first sent, which stays its date."""
    samples = [fields for fields in map(fields_in, posts) if fields]
    ours = {
        "title": " ".join(post.title.split()),
        "description": " ".join(post.description.split()),
        "date": first,
        "updated": now,
        "tags": list(post.tags),
        "slug": slug_of(post),
        "language": post.language,
    }
    model = {name: value for sample in reversed(samples) for name, value in sample.items()}
    model = dict(post.front_matter) | model
    for name in ("title", "description", "pubDate" if generator == "Astro" else "date", "tags"):
        is_wanted = ours[_meaning(name)] or (generator == "Astro" and not samples)
        if is_wanted and _meaning(name) not in _meanings(model):
            model[name] = None
    fields = {}
    for name, example in model.items():
        meaning, own = _meaning(name), post.front_matter.get(name)
        if isinstance(example, bool) and (meaning == "draft" or name == "published"):
            fields[name] = name == "published"  # the pull request is the draft
        elif own is not None and (meaning in ("date", "updated") or not ours.get(meaning)):
            fields[name] = own
        elif meaning in ours:
            fields[name] = _like(example, ours[meaning], generator)
        elif name == "taxonomies":  # Zola's
            fields[name] = {"tags": ours["tags"]} if "tags" in (example or ()) else {}
        elif (len(samples) > 1 or name in _SHARED) and all(s.get(name) == example for s in samples):
            fields[name] = example
    fields = {name: value for name, value in fields.items() if name not in _NEVER}
    usual = [name for name in model if samples and all(name in sample for sample in samples)]
    missing = [name for name in usual if name not in (*fields, *_NEVER)]
    if sum(text.lstrip("\ufeff").startswith("+++") for text in posts) * 2 > len(samples):
        return FrontMatter(f"+++\n{tomli_w.dumps(_without_nulls(fields))}+++\n", missing)
    text = yaml.dump(fields, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=10_000)
    return FrontMatter(f"---\n{text}---\n", missing)


def fields_in(text: str) -> dict[str, Any]:
    if not (found := FRONT_MATTER.match(text)):
        return {}
    source = "\n".join(found[0].splitlines()[1:-1])
    try:
        fields = tomllib.loads(source) if found["toml"] else yaml.safe_load(source)
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}
    return {str(name): value for name, value in fields.items()} if isinstance(fields, dict) else {}


def _meaning(name: str) -> str:
    return _MEANINGS.get(name.lower().replace("_", "").replace("-", ""), "")


def _meanings(model: Mapping[str, Any]) -> set[str]:
    found = {_meaning(name) for name, value in model.items() if not isinstance(value, bool)}
    return found | ({"tags"} if "taxonomies" in model else set())


def _like(example: object, value: object, generator: Generator | None) -> object:
    """Astro's schemas tell a date from a string.

    Hugo and Jekyll read a bare day in the site's time zone, and skip a post whose day is to come.
    """
    if not isinstance(value, datetime) or generator in ("Hugo", "Jekyll"):
        return value
    if isinstance(example, str):
        return value.isoformat() if ":" in example else value.date().isoformat()
    return value.date() if type(example) is date else value


def _without_nulls(value: Any) -> Any:
    """TOML has none."""
    if isinstance(value, Mapping):
        return {str(name): _without_nulls(one) for name, one in value.items() if one is not None}
    if isinstance(value, list):
        return [_without_nulls(one) for one in value if one is not None]
    return value
