import asyncio
import json
import logging
import socket
import time
import traceback
from dataclasses import replace
from email.utils import formatdate

import pytest

from agent.llm.types import ModelError
from tests.agent.llm.samples import PROMPT, REVIEW, Review
from tests.servers.model import KEY, Dropped, Garbage, Hang, Says, Status, Unfinished


def events(data):
    return Garbage(f"data: {data}\n\n", "text/event-stream")


@pytest.mark.parametrize("model", ["writer", "gpt-5-codex", "o1"])
async def test_the_request(connect, server, model):
    await connect(model=model).write(PROMPT)
    [call] = server.calls
    assert (call.step, call.user) == ("draft", PROMPT.user)
    assert call.headers["Authorization"] == f"Bearer {KEY}"
    assert call.body == {
        "model": model,
        "messages": call.messages,
        "stream": True,
        "stream_options": {"include_usage": True},
        "temperature": 0.5,
        "max_tokens": 20,
    }


async def test_the_fast_model_and_no_key(connect, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    assert await connect(api_key=None).write(replace(PROMPT, fast=True)) == "Hello."
    assert server.calls[0].model == "quick"


@pytest.mark.parametrize(
    ("fault", "cause", "tries"),
    [
        (Status(401, f"Incorrect API key provided: {KEY}"), "bad_key", 1),
        (Status(400, "API key not valid."), "bad_key", 1),
        (Status(403, "This key may not do that."), "bad_key", 1),
        (Status(403, "Your region is not supported."), "bad_request", 1),
        (Status(404), "no_such_model", 1),
        (Status(400, "writer is not a valid model ID"), "no_such_model", 1),
        (Status(429, {"error": {"code": "insufficient_quota"}}), "quota", 1),
        (Status(402), "quota", 1),
        (Status(400, "This model's maximum context length is 4096 tokens."), "too_long", 1),
        (Status(400, {"error": {"code": "content_filter"}}), "refusal", 1),
        (Says("I can't.", delta="refusal"), "refusal", 1),
        (Says("Tea is", finish="content_filter"), "refusal", 1),
        (Status(422, f"Bad input from {KEY}: {PROMPT.user}"), "bad_request", 1),
        (Status(429), "rate_limit", 8),
        (Status(503, f"No upstream for {KEY}: {PROMPT.user}"), "server_down", 3),
        (Unfinished("Tea."), "server_down", 3),
        (Dropped("Tea."), "server_down", 3),
        (Says("Tea.", finish="error"), "server_down", 3),
        (Garbage(), "server_down", 3),
        (events("{oops"), "server_down", 3),
        (events("[1]"), "server_down", 3),
        (events('{"choices": [7]}'), "server_down", 3),
        (events('{"error": {"message": "Overloaded"}}'), "server_down", 3),
    ],
)
async def test_failures_name_their_cause_and_leak_nothing(
    connect, server, caplog, fault, cause, tries
):
    caplog.set_level(logging.INFO)
    with pytest.raises(ModelError) as caught:
        await connect(fault).write(PROMPT)
    assert (caught.value.cause, len(server.calls)) == (cause, tries)
    visible = caplog.text + "".join(traceback.format_exception(caught.value))
    assert KEY not in visible + caught.value.said
    assert KEY not in caught.value.detail
    assert PROMPT.user not in visible + caught.value.detail


async def test_a_server_that_is_not_listening(connect):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="server_down"):
            await connect(url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1").write(PROMPT)


@pytest.mark.parametrize(
    "script",
    [lambda call: asyncio.Event().wait(), lambda call: Hang(), lambda call: Hang("Tea is")],
    ids=["before the headers", "before the first token", "between tokens"],
)
async def test_silence(connect, server, script):
    server.script = script
    with pytest.raises(ModelError, match=r"silence: nothing came for 0\.1 s"):
        await connect(silence=0.1).write(PROMPT)


async def test_a_slow_reply_is_not_silence(connect, server):
    server.tokens_per_second = 20
    assert await connect("Tea " * 12, silence=0.4).write(PROMPT) == ("Tea " * 12).strip()


async def test_waits_grow(connect, waits):
    assert await connect(Status(500), Status(502), "Tea.").write(PROMPT) == "Tea."
    assert 0 < waits[0] < waits[1]


async def test_retry_after_in_seconds_or_as_a_date(connect, waits):
    date = formatdate(time.time() + 50, usegmt=True)
    faults = [Status(429, headers={"Retry-After": value}) for value in ("7", date)]
    await connect(*faults, "Tea.").write(PROMPT)
    assert waits == [7, pytest.approx(40, abs=10)]


async def test_a_wait_in_milliseconds_comes_first(connect, waits):
    fault = Status(429, headers={"Retry-After-Ms": "6500", "Retry-After": "7"})
    await connect(fault, "Tea.").write(PROMPT)
    assert waits == [6.5]


async def test_a_dummy_key_does_not_garble_what_the_server_says(connect):
    with pytest.raises(ModelError, match="too_long"):
        await connect(Status(400, "Over the context length."), api_key="x").write(PROMPT)


async def test_a_long_wait_fails_at_once(connect, waits):
    with pytest.raises(ModelError, match=r"rate_limit: .* 3,600 s"):
        await connect(Status(429, headers={"Retry-After": "3600"})).write(PROMPT)
    assert not waits


@pytest.mark.parametrize(
    ("refused", "complaint", "refusals", "instead"),
    [
        ("temperature", "'temperature' does not support 0.5", 1, "maxLength"),
        ("stream_options", "Extra inputs are not permitted: stream_options", 1, "maxLength"),
        ("max_tokens", "Use 'max_completion_tokens'.", 1, '"max_completion_tokens": 9000'),
        ("'stream': True", "You must be verified to stream this model.", 1, '"stream": false'),
        ("'system'", "Developer instruction is not enabled", 1, "writer.\\n\\nWrite about"),
        ("9000", "max_tokens must be in [1, 8192]", 1, '"max_tokens": 8192'),
        ("max_tokens", "Unsupported parameter: 'max_tokens'", 1, "max_completion_tokens"),
        ("9000", "max_tokens must be less than 8192", 1, '"max_tokens": 8191'),
        ("json_schema", "'$defs' is not supported", 2, "json_object"),
        ("json_schema", "Request contains an invalid argument.", 2, "json_object"),
        ("stream_options", "Invalid parameter.", 4, "temperature"),
        ("maxLength", "'maxLength' is not permitted", 1, '"strict": true'),
        ("json_schema", "This response_format type is unavailable", 2, "json_object"),
        ("response_format", "Unknown field: response_format", 3, "one JSON object"),
    ],
)
async def test_what_a_server_refuses_is_given_up_and_remembered(
    connect, server, refused, complaint, refusals, instead
):
    server.script = lambda call: Status(400, complaint) if refused in str(call.body) else REVIEW
    models = connect()
    for _ in range(2):
        filled = await models.fill(replace(PROMPT, max_tokens=9000), Review)
        assert filled.model_dump() == REVIEW
    assert len(server.calls) == refusals + 2
    assert instead in json.dumps(server.calls[-1].body)


async def test_streaming_may_be_refused_as_a_fault_of_the_server(connect, server):
    assert await connect(Status(501, "Streaming is not implemented"), "A.").write(PROMPT) == "A."
    assert not server.calls[1].body["stream"]


async def test_a_change_that_did_not_help_is_forgotten(connect, server):
    models = connect(Status(400, "Bad schema."))
    with pytest.raises(ModelError, match="bad_request"):
        await models.fill(PROMPT, Review)
    server.script = lambda call: REVIEW
    await models.fill(PROMPT, Review)
    assert server.calls[-1].body == server.calls[0].body


@pytest.mark.parametrize("ticks", range(6))
async def test_a_cancellation_that_comes_with_a_chunk_is_not_lost(connect, server, ticks):
    task = asyncio.create_task(connect(Hang("Half a"), silence=5).write(PROMPT))
    while not (server.calls and server.calls[0].text):  # noqa: ASYNC110 - to the very tick
        await asyncio.sleep(0)
    for _ in range(ticks):
        await asyncio.sleep(0)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
