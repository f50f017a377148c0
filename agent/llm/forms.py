"""From a reply's text to a filled form, forgiving whatever does not change its meaning."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError, create_model
from pydantic_core import ErrorDetails, SchemaValidator

Form = TypeVar("Form", bound=BaseModel)

_DECODER = json.JSONDecoder(strict=False)  # models put real line breaks into strings
_OBJECT_START = re.compile(r'\{\s*["}]')


class NoJson(ValueError):
    pass


def extended(form: type[Form], fields: type[BaseModel]) -> type[Form]:
    """The form with further fields, under its own name."""
    return cast(type[Form], _joined((form, fields)))


@cache
def _joined(forms: tuple[type[BaseModel], ...]) -> type[BaseModel]:
    return create_model(forms[0].__name__, __base__=forms)


def read_form(text: str, form: type[Form]) -> Form:
    """Raises NoJson or ValidationError."""
    fields = _object_in(text, set(form.model_fields))
    validator = _validator(form)
    try:
        filled: Form = validator.validate_python(fields)
    except ValidationError as error:
        for fault in error.errors():
            with suppress(LookupError, TypeError):  # within a union, `loc` is not a path
                _mend(fields, fault)
        filled = validator.validate_python(fields)
    return filled


def _object_in(text: str, names: set[str]) -> dict[str, Any]:
    """The object that has most of these keys, among any remarks and fences."""
    found: list[dict[str, Any]] = []
    position, fault = 0, "there is no object with the keys asked for"
    is_broken = False
    while start := _OBJECT_START.search(text, position):
        at = start.start()
        try:
            value, position = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            position, fault, is_broken = max(error.pos, at + 1), str(error), True
            continue
        # A part of a broken object must not pass for the whole, with defaults for the rest.
        if not is_broken or (text[at - 1] == "\n" and text[:at].rstrip()[-1] not in ",["):
            found.append(_unwrapped(value, names))
    best: dict[str, Any] | None = max(
        reversed(found), key=lambda one: len(names & one.keys()), default=None
    )
    if best is None or not (names & best.keys() or text.strip() == "{}"):
        raise NoJson(f"Invalid JSON: {fault}")
    return best


def _unwrapped(value: dict[str, Any], names: set[str]) -> dict[str, Any]:
    """Without a schema, some models answer {"reply": {…}}."""
    inner = next(iter(value.values()), None)
    is_wrapper = len(value) == 1 and not names & value.keys()
    return inner if is_wrapper and isinstance(inner, dict) else value


def _mend(fields: dict[str, Any], fault: ErrorDetails) -> None:
    if not fault["loc"]:
        return
    *path, last = fault["loc"]
    holder: Any = fields
    for step in path:
        holder = holder[step]
    value = holder[last]
    if value is None and isinstance(holder, dict):
        del holder[last]  # so that its default holds, if it has one
    elif fault["type"] == "too_long" and isinstance(value, list):
        del value[fault["ctx"]["max_length"] :]
    elif fault["type"] in ("literal_error", "enum") and isinstance(value, str):
        holder[last] = value.strip().lower()


@cache
def _validator(form: type[BaseModel]) -> SchemaValidator:
    """A bound on a text's length guides the model. Trimming to it could falsify a quote."""
    return SchemaValidator(_unbounded(form.__pydantic_core_schema__), _use_prebuilt=False)


def _unbounded(node: Any) -> Any:
    if type(node) is list:
        return [_unbounded(item) for item in node]
    if type(node) is not dict:
        return node
    dropped = "max_length" if node.get("type") == "str" else None
    return {key: _unbounded(value) for key, value in node.items() if key != dropped}
