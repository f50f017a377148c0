import asyncio
import json
import logging
from dataclasses import replace

import pytest
from pydantic import BaseModel

from agent.llm.types import ModelError, Usage
from tests.agent.llm.samples import PROMPT, REVIEW, Review, Tally
from tests.servers.chat import until
from tests.servers.model import CutOff, Dropped, Hang, Says, Status

JSON = json.dumps(REVIEW)
LONG = "The second sentence is long enough to be known again."
LOOP = "Tea is a drink that people drink. " * 12


def caps(server):
    return [call.body["max_tokens"] for call in server.calls]


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("\n Tea. \n", "Tea."),
        ("<think>Hm.\nYes.</think>\n\nTea.", "Tea."),
        ("Hm.\n</think>\nTea.", "Tea."),
        ("Models write <think> and\n</think> tags.", "Models write <think> and\n</think> tags."),
        ("<thought>Hm.</thought>Tea.", "Tea."),
        ("<thinking>Hm.</thinking>\n<think>`</think>` ends it.</think>Tea.", "Tea."),
        ("[THINK]Hm.[/THINK]Tea.", "Tea."),
        ("<|channel>thought\nHm.<channel|>Tea.", "Tea."),
        ("Hm, yes.</think>Tea.", "Tea."),
        ("Hm. </think>\n\nTea.", "Tea."),
        ("Hm.\n</seed:think>Tea.", "Tea."),
        ("<think> They want tea. </think> Tea.", "Tea."),
        ("<think>Hm.</think>\n<answer>\nTea.\n</answer>", "Tea."),
        ("<|START_THINKING|>Hm<|END_THINKING|><|START_RESPONSE|>Tea.<|END_RESPONSE|>", "Tea."),
        ("<answer> is a tag.", "<answer> is a tag."),
        ("<think> tags hold thoughts.", "<think> tags hold thoughts."),
        ("<think> and </think> are tags.", "<think> and </think> are tags."),
        ("It ends so:\n```\n</think>\n```", "It ends so:\n```\n</think>\n```"),
        ("It ends at `</think>`.", "It ends at `</think>`."),
    ],
)
async def test_prose_loses_its_thoughts_and_nothing_else(connect, reply, text):
    assert await connect(reply).write(PROMPT) == text


@pytest.mark.parametrize(
    "reply",
    [
        JSON,
        f"```json\n{JSON}\n```",
        f"```json\n{JSON}```",
        f"Here is {{it}}:\n```\n{JSON}\n```\nEnjoy {{it}}!",
        f"Sure: {JSON} Done.",
        f'<think>Maybe {{"score": 1}}</think>{JSON}',
        f'Such as {{"title": "x"}}, so: {JSON}',
        json.dumps({"review": REVIEW}),
        JSON.replace("low", "Low"),
    ],
)
async def test_json_is_found(connect, server, reply):
    assert (await connect(reply).fill(PROMPT, Review)).model_dump() == REVIEW
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ("", "was empty"),
        ("<think>Hm.</think>", "was empty"),
        ("No.", "Invalid JSON"),
        (JSON[:-2], "Invalid JSON"),
        ({"error": "No."}, "no object with the keys"),
        (REVIEW | {"score": 11}, "score: Input should be less than or equal to 10"),
        (REVIEW | {"issues": [{"severity": "low"}]}, "issues.0.quote: Field required"),
        (CutOff(JSON), "was cut off"),
    ],
)
async def test_a_bad_form_is_asked_for_again_with_the_reason(connect, server, reply, complaint):
    assert (await connect(reply, REVIEW).fill(PROMPT, Review)).model_dump() == REVIEW
    first, second = server.calls
    assert complaint in second.user.removeprefix(first.user)


async def test_an_overlong_text_is_kept_whole_and_an_overlong_list_is_trimmed(connect):
    issue = {"severity": "low", "quote": 'A "quote" with {braces}.</think>\n```json\n{}\n```' * 3}
    review = await connect(REVIEW | {"issues": [issue] * 3}).fill(PROMPT, Review)
    assert review.model_dump()["issues"] == [issue] * 2


class Defaults(BaseModel):
    title: str = "untitled"
    parts: list[dict] = []


async def test_null_stands_for_a_default_and_a_line_break_for_itself(connect):
    assert (await connect({"title": None}).fill(PROMPT, Defaults)).title == "untitled"
    assert (await connect('{"title": "a\nb"}').fill(PROMPT, Defaults)).title == "a\nb"


async def test_a_part_of_broken_json_does_not_pass_for_the_whole(connect):
    broken = '{"title": "a "b"", "parts": [\n{"title": "part"}]}'
    assert (await connect(broken, {"title": "whole"}).fill(PROMPT, Defaults)).title == "whole"


async def test_faults_of_every_kind_share_three_tries(connect, server):
    with pytest.raises(ModelError) as caught:
        await connect(Status(500), "", {"title": "private words"}).fill(PROMPT, Review)
    assert str(caught.value) == "bad_reply: the reply was not the JSON asked for"
    assert len(server.calls) == 3


async def test_empty_prose_is_never_accepted(connect):
    with pytest.raises(ModelError, match="bad_reply: the reply was empty"):
        await connect(" \n").write(PROMPT)


async def test_a_cut_off_form_gets_a_larger_cap(connect, server):
    await connect(CutOff(JSON[:-5]), CutOff(JSON[:-3]), REVIEW).fill(PROMPT, Review)
    assert caps(server) == [20, 40, 80]


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ("One. Two is cu", "Two is cut.", "One. Two is cut."),
        ("One.\n\nTw", " Two.", "One.\n\nTwo."),
        ("One. Two. Thr", "Two. Three.", "One. Two. Three."),
        ("One. Two. Thr", "One. Two. Three.", "One. Two. Three."),
        ("One. Two. Six. Fo", "One. Two. Three. Four.", "One. Two. Three. Four."),
        (f"One. {LONG} Thr", f"Here is the rest:\n\n{LONG} Three.", f"One. {LONG} Three."),
        ("Yes. No", "No, or else. Yes.", "Yes. No, or else. Yes."),
        ("One. Tw", "## Two", "One.\n\n## Two"),
        ("1. One\n2. Tw", "2. Two", "1. One\n2. Two"),
        ("第一句。第二", "第二句。", "第一句。第二句。"),
        ("Run:\n\n```\na\nb", "```\na\nb\n```", "Run:\n\n```\na\nb\n```"),
        ("No break at al", "No break at all.", "No break at all."),
    ],
)
async def test_cut_off_prose_is_continued_without_a_seam(connect, first, second, whole):
    assert await connect(CutOff(first), second).write(PROMPT) == whole


async def test_a_continuation_sees_the_text_and_survives_faults(connect, server):
    assert await connect(CutOff("One. Tw"), Dropped("Tw"), "", "Two.").write(PROMPT) == "One. Two."
    assert server.calls[-1].messages[2] == {"role": "assistant", "content": "One."}


async def test_continuing_has_an_end(connect, server):
    server.script = lambda call: CutOff(f"Sentence {len(server.calls)} is new. And")
    with pytest.raises(ModelError, match="without ending"):
        await connect().write(PROMPT)
    assert len(server.calls) == 3


async def test_a_loop_is_started_afresh_with_a_penalty_and_no_more_tokens(connect, server):
    assert await connect(CutOff(LOOP), "Tea.").write(PROMPT) == "Tea."
    assert [call.body.get("frequency_penalty") for call in server.calls] == [None, 0.5]
    assert "kept repeating" in server.calls[1].user
    assert caps(server) == [20, 20]


async def test_the_cap_is_what_the_context_leaves(connect, server):
    await connect(context_tokens=500).write(replace(PROMPT, max_tokens=9000))
    assert 400 < caps(server)[0] <= 500 - server.calls[0].input_tokens


async def test_a_prompt_that_fills_the_context_is_not_sent(connect, server):
    with pytest.raises(ModelError, match="too_long"):
        await connect(context_tokens=500).write(replace(PROMPT, user="茶" * 500))
    assert not server.calls


async def test_the_meter_sees_every_request(connect, server):
    meter = Tally()
    models = connect(Status(500), Dropped("One two"), CutOff("One. Tw"), Says("Two.", usage=False))
    await models.metered(meter).write(PROMPT)
    assert meter.events[::2] == ["allow"] * 4
    refused, dropped, counted, estimated = meter.events[1::2]
    assert refused == Usage("writer", 0, 0)
    assert counted == Usage("writer", server.calls[2].input_tokens, server.calls[2].output_tokens)
    assert (dropped.output_tokens, estimated.output_tokens) == (2, 2)
    assert estimated.input_tokens > dropped.input_tokens > 0


async def test_the_meter_can_refuse(connect, server):
    class Spent(Tally):
        async def allow(self, prompt):
            raise OverflowError

    models = connect(concurrency=1)
    with pytest.raises(OverflowError):
        await models.metered(Spent()).write(PROMPT)
    assert not server.calls
    assert await models.write(PROMPT) == "Hello."


async def test_cancelling_hangs_up_records_and_frees_the_slot(connect, server):
    meter = Tally()
    models = connect(Hang("Te"), "Tea.", concurrency=1)
    first = asyncio.create_task(models.metered(meter).write(PROMPT))
    await until(lambda: server.calls and server.calls[0].text)
    second = asyncio.create_task(models.metered(Tally("bob")).write(PROMPT))
    await asyncio.sleep(0.05)
    assert len(server.calls) == 1
    first.cancel()
    assert await second == "Tea."
    await until(lambda: server.calls[0].ended)
    assert [call.delivered for call in server.calls] == [False, True]
    assert meter.events[1].input_tokens > 0


@pytest.mark.parametrize("log_prompts", [False, True])
async def test_text_is_logged_only_on_request(connect, caplog, log_prompts):
    caplog.set_level(logging.INFO)
    await connect(Status(500, "Server's words"), "Oolong.", log_prompts=log_prompts).write(PROMPT)
    for text in (PROMPT.user, "Oolong", "Server's words"):
        assert (text in caplog.text) == log_prompts
