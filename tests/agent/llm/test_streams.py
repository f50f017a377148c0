"""Servers that stream otherwise than OpenAI, or not at all, or for ever."""

import asyncio
import json
from itertools import chain, repeat

import pytest

from agent.llm import hosted
from agent.llm.types import ModelError
from tests.agent.llm.samples import PROMPT, REVIEW, Review
from tests.servers.model import Raw, Says, Status

TEXT = "Tea 茶🍵."
DONE, COMMENT = "data: [DONE]\n\n", ": PROCESSING\n\n"
WHOLE = {"choices": [{"message": {"content": TEXT}, "finish_reason": "stop"}]}


def chunk(content=None, finish=None, **delta):
    choice = {"delta": {"content": content, **delta}, "finish_reason": finish}
    return f"data: {json.dumps({'choices': [choice]}, ensure_ascii=False)}\n\n"


END = chunk(TEXT, "stop")
SHAPES = {
    "no finish reason": [chunk(TEXT), DONE],
    "no [DONE]": [END],
    "no last line break": [END.strip()],
    "CRLF and no space": [END.replace("\n", "\r\n").replace("data: ", "data:")],
    "a byte at a time": [bytes([byte]) for byte in END.encode()],
    "named events": ["event: ping\ndata: ping\n\n", "id: 1\nevent: message\n", END],
    "empty chunks": ['data: {"choices": null}\n\n', 'data: {"choices": [{"delta": null}]}\n', END],
    "capitals": [chunk(TEXT, "STOP")],
    "an unknown reason": [chunk(TEXT, "finished")],
    "parts": [
        chunk([{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": TEXT}]),
        DONE,
    ],
    "half a surrogate pair": [
        chunk("Tea 茶@").replace("@", r"\ud83c"),
        END.replace("Tea 茶🍵", r"\udf75"),
    ],
    "the whole reply again": [chunk(TEXT), f"data: {json.dumps(WHOLE)}\n\n"],
    "keep-alives in brackets": ["data: [KEEPALIVE]\n\ndata: []\n\n", END],
    "broken counts": [END, 'data: {"usa'],
    "an error for counts": [END, 'data: {"error": {"message": "No usage."}}\n\n'],
    "an array": [f"[{chunk('Tea ')[6:]},{chunk('茶🍵.', 'stop')[6:]}]"],
    "text completions": [json.dumps({"choices": [{"text": TEXT, "finish_reason": "stop"}]})],
    "lines of JSON": [END.removeprefix("data: ")],
    "one completion": ["\n\n", json.dumps(WHOLE, indent=2)],
}


@pytest.mark.parametrize("shape", SHAPES)
async def test_any_framing_gives_the_same_reply(connect, server, shape):
    assert await connect(Raw(SHAPES[shape])).write(PROMPT) == TEXT
    assert len(server.calls) == 1


async def test_without_a_finish_reason_a_reply_must_look_whole(connect):
    half, letter = Raw([chunk("Tea is a"), DONE]), Raw([chunk("Thanks.\n\nAnn"), DONE])
    assert await connect(half, letter).write(PROMPT) == "Thanks.\n\nAnn"
    assert (await connect(Says(REVIEW, finish=None)).fill(PROMPT, Review)).model_dump() == REVIEW


async def test_a_post_that_ends_in_a_tag_looks_whole(connect):
    assert await connect(Raw([chunk("Tea is here! #tea"), DONE])).write(PROMPT)


async def test_a_finished_reply_counts_though_its_stream_stays_open(connect, server, monkeypatch):
    monkeypatch.setattr(hosted, "LAST_EVENT_SECONDS", 0.02)
    assert await connect(Raw(chain([END], repeat(COMMENT)), 0.005)).write(PROMPT) == TEXT
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "fault",
    [
        'data: {"error": {"code": 402, "message": "Pay."}}\n\n',
        'error: {"code": 402, "message": "Pay."}\n\n',
        'event: error\ndata: {"message": "Insufficient balance"}\n\n',
    ],
)
async def test_an_error_after_a_200_has_its_own_cause(connect, fault):
    with pytest.raises(ModelError, match="quota"):
        await connect(Raw([chunk("Tea"), fault, DONE])).write(PROMPT)


async def test_a_reply_that_the_server_itself_cannot_parse_is_asked_for_again(connect, server):
    fault = 'data: {"error": {"code": 500, "message": "Failed to parse input at pos 22: {"}}\n\n'
    await connect(Raw([chunk('{"title": "Te'), fault]), REVIEW).fill(PROMPT, Review)
    assert "Your last reply" in server.calls[1].user


async def test_keep_alives_count_as_life(connect, server):
    assert await connect(Raw([*[COMMENT] * 20, END], 0.02), silence=0.25).write(PROMPT) == TEXT
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "part", [COMMENT, chunk(""), chunk(" ")], ids=["comments", "empty", "blank"]
)
async def test_keep_alives_do_not_count_for_ever(connect, monkeypatch, part):
    monkeypatch.setattr(hosted, "PATIENCE", 0.01)
    with pytest.raises(ModelError, match=r"silence: nothing was written for 0\.05 s"):
        await connect(Raw(repeat(part), 0.005), silence=5).write(PROMPT)


@pytest.mark.parametrize(
    ("part", "cause"),
    [(chunk("Tea. " * 2000), "bad_reply"), (chunk(reasoning="Hm. " * 20_000), "reasoning")],
    ids=["text", "thoughts"],
)
async def test_a_stream_that_runs_past_the_cap_is_cut(connect, part, cause):
    with pytest.raises(ModelError, match=cause):
        await connect(Raw(repeat(part), 0.001), context_tokens=2000).write(PROMPT)


@pytest.mark.parametrize(
    "first",
    [
        Says(thinks=500),
        Status(400, {"error": {"metadata": {"raw": '{"error": {"param": "stream"}}'}}}),
    ],
    ids=["hidden reasoning", "unstreamed"],
)
async def test_a_reply_that_is_silent_by_nature_has_longer(connect, server, first):
    async def script(call):
        return first if len(server.calls) == 1 else await asyncio.sleep(0.4, TEXT)

    server.script = script
    assert await connect(silence=0.25).write(PROMPT) == TEXT
    assert len(server.calls) == 2
