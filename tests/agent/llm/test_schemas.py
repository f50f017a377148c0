from typing import Annotated

import jsonschema
from pydantic import BaseModel, Field

from agent.llm.schemas import describe, strict_schema, without_bounds
from tests.agent.llm.samples import PROMPT, REVIEW, Issue, Review


async def test_the_model_is_told_what_the_fields_mean(connect, server):
    await connect(REVIEW).fill(PROMPT, Review)
    assert server.calls[0].user.splitlines() == [
        PROMPT.user,
        "",
        "Reply with one JSON object with these keys:",
        "- title (string, up to 30 characters): a short name",
        "- score (integer, from 1, up to 10)",
        "- issues ([object], up to 2 items): worst first",
        '  - severity ("high"|"low")',
        "  - quote (string, up to 40 characters): copied exactly",
    ]


def test_a_model_used_twice_and_optionally():
    class Pair(BaseModel):
        worst: Issue
        mildest: Issue | None = Field(description="if any")

    lines = describe(Pair).splitlines()
    assert lines[1::3] == ["- worst (object)", "- mildest (object or null): if any"]
    assert lines[2:4] == lines[5:7]
    assert "$" not in str(strict_schema(Pair))


def test_the_schema_is_strict_at_every_level():
    fits = jsonschema.Draft202012Validator(strict_schema(Review)).is_valid
    assert fits(REVIEW)
    assert not fits(REVIEW | {"extra": 1})
    assert not fits(REVIEW | {"issues": [REVIEW["issues"][0] | {"extra": 1}]})
    assert not fits(REVIEW | {"title": "x" * 31})


def test_dropping_bounds_keeps_the_shape():
    fits = jsonschema.Draft202012Validator(without_bounds(strict_schema(Review))).is_valid
    assert fits(REVIEW | {"issues": [{"severity": "low", "quote": "x" * 41}] * 3})
    assert not fits(REVIEW | {"issues": [{"severity": "dire", "quote": ""}]})


async def test_a_length_that_crashes_ollama_is_described_but_not_sent(connect, server):
    class Patch(BaseModel):
        texts: list[Annotated[str, Field(max_length=2000)]]

    patch = await connect({"texts": ["x"]}).fill(PROMPT, Patch)
    assert patch.texts == ["x"]
    assert "up to 2000 characters" in server.calls[0].user
    assert "maxLength" not in str(server.calls[0].body["response_format"])
