"""A pydantic model in two forms: a schema for the server, and a description for the model."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache

from pydantic import BaseModel

from agent.llm.types import JsonSchema

_SHAPE = {"type", "properties", "required", "additionalProperties", "items", "anyOf", "enum"}
_BOUNDS = {
    "minLength": "at least {} characters",
    "maxLength": "up to {} characters",
    "minItems": "at least {} items",
    "maxItems": "up to {} items",
    "minimum": "from {}",
    "maximum": "up to {}",
    "exclusiveMinimum": "above {}",
    "exclusiveMaximum": "below {}",
    "pattern": "matching {}",
}


def strict_schema(model: type[BaseModel]) -> JsonSchema:
    """The schema as strict servers want it: closed objects, every field required, no references."""
    return _keep(_inlined(model), _SHAPE | _BOUNDS.keys())


def without_bounds(schema: JsonSchema) -> JsonSchema:
    return _keep(schema, _SHAPE)


def without_long_bounds(schema: JsonSchema) -> JsonSchema:
    """Ollama unrolls a length into grammar rules, and crashes on 2,000 of them."""
    kept = {key: value for key, value in schema.items() if key != "maxLength" or value <= 1500}
    return _map_children(kept, without_long_bounds)


def describe(model: type[BaseModel]) -> str:
    """List the fields. Many servers only enforce a schema, and never show it to the model."""
    return "\n".join(["Reply with one JSON object with these keys:", *_lines(_inlined(model))])


@lru_cache(maxsize=128)  # every call needs it twice. Its users copy it
def _inlined(model: type[BaseModel]) -> JsonSchema:
    root = model.model_json_schema()

    def inline(node: JsonSchema) -> JsonSchema:
        node = dict(node)
        if "$ref" in node:
            shared = root["$defs"][node.pop("$ref").rpartition("/")[2]]
            # Its docstring is for programmers; the field's own description is for the model.
            node = shared | {"description": ""} | node
        if "const" in node:
            node["enum"] = [node.pop("const")]
        if "properties" in node:
            node |= {"required": list(node["properties"]), "additionalProperties": False}
        return _map_children(node, inline)

    return inline(root)


def _keep(node: JsonSchema, keywords: set[str]) -> JsonSchema:
    kept = {keyword: value for keyword, value in node.items() if keyword in keywords}
    return _map_children(kept, lambda child: _keep(child, keywords))


def _map_children(node: JsonSchema, change: Callable[[JsonSchema], JsonSchema]) -> JsonSchema:
    node = dict(node)
    if "properties" in node:
        node["properties"] = {name: change(child) for name, child in node["properties"].items()}
    if "items" in node:
        node["items"] = change(node["items"])
    if "anyOf" in node:
        node["anyOf"] = [change(option) for option in node["anyOf"]]
    return node


def _lines(node: JsonSchema, indent: str = "") -> Iterator[str]:
    for name, field in node.get("properties", {}).items():
        meaning = f": {field['description']}" if field.get("description") else ""
        yield f"{indent}- {name} ({_kind(field)}){meaning}"
        yield from _lines(field, indent + "  ")
    for child in [node["items"]] if "items" in node else node.get("anyOf", []):
        yield from _lines(child, indent)


def _kind(node: JsonSchema) -> str:
    if "enum" in node:
        return "|".join(json.dumps(choice, ensure_ascii=False) for choice in node["enum"])
    if "anyOf" in node:
        return " or ".join(map(_kind, node["anyOf"]))
    kind = f"[{_kind(node['items'])}]" if "items" in node else node.get("type", "any")
    bounds = [words.format(node[key]) for key, words in _BOUNDS.items() if key in node]
    return ", ".join([kind, *bounds])
