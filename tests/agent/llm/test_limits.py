"""Providers' limits, in the shapes that they come in: passing, lasting, and on a request's size."""

from dataclasses import replace

import pytest

from agent.llm.types import ModelError
from tests.agent.llm.samples import PROMPT, REVIEW, Review
from tests.servers.model import CutOff, Says, Status

DRAFT = replace(PROMPT, max_tokens=9000)
BILLING = "You exceeded your current quota, please check your plan and billing details."


def error(status, /, message="", headers=None, **fields):
    return Status(status, {"error": {"message": message, **fields}}, headers or {})


def gemini(period):
    details = [
        {"@type": "google.rpc.QuotaFailure", "violations": [{"quotaId": f"Requests{period}"}]},
        {"@type": "google.rpc.RetryInfo", "retryDelay": "36.5s"},
    ]
    return Status(429, [error(429, BILLING, status="RESOURCE_EXHAUSTED", details=details).body])


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        (gemini("PerMinute"), 36.5),
        (error(429, "TPM: Limit 6000, Used 5900, Requested 900. Try again in 1m2.5s."), 62.5),
        (error(429, "Over the token rate limit. Please retry after 20 seconds."), 20),
        (error(429, f"{BILLING} error-code#token-limit", code="insufficient_quota"), 1),
        (error(402, "", {"Retry-After": "120"}, metadata={"reason": "in_flight_budget"}), 120),
        (error(402, metadata={"headers": {"Retry-After": "120"}}), 120),
    ],
)
async def test_a_passing_limit_is_waited_out(connect, waits, fault, seconds):
    assert await connect(fault, "Tea.").write(PROMPT) == "Tea."
    assert waits == [pytest.approx(seconds, abs=0.25)]


async def test_a_minute_is_waited_out_without_being_told_and_uses_up_no_try(connect, server, waits):
    after = iter([Status(500), "", "Tea."])
    server.script = lambda call: Status(429) if sum(waits) < 60 else next(after)
    assert await connect().write(PROMPT) == "Tea."


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (gemini("PerDayPerProject"), "daily_limit"),
        (error(429, "Rate limit exceeded: free-models-per-day"), "daily_limit"),
        (error(429, "Your project has exceeded its monthly spending cap."), "quota"),
        (error(429, BILLING, code="insufficient_quota"), "quota"),
        (error(400, "Your credit balance is too low."), "quota"),
        (error(400, "Budget has been exceeded! Current cost: 5"), "quota"),
        (error(403, "Key limit exceeded"), "quota"),
        (error(402, metadata={"reason": "in_flight_budget_exhausted"}), "quota"),
        (error(402, "You requested up to 9000 tokens, but can only afford 22"), "quota"),
        (error(403, metadata={"reasons": ["x"], "flagged_input": "insufficient funds"}), "refusal"),
        (error(400, "Input may contain inappropriate content."), "refusal"),
        (error(413, "tokens per minute (TPM): Limit 8000, Requested 19100"), "account_limit"),
        (error(429, "tokens per min (TPM): Limit 30000, Requested 342389"), "account_limit"),
    ],
)
async def test_a_lasting_limit_is_named_at_once(connect, server, fault, cause):
    with pytest.raises(ModelError) as caught:
        await connect(fault).write(DRAFT)
    assert (caught.value.cause, len(server.calls)) == (cause, 1)


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (413, "Too large on tokens per minute (TPM): Limit 8000, Requested {total}"),
        (429, "Request too large on tokens per min (TPM): Limit 8,000, Requested {total:,}"),
        (400, "The maximum context length is 8000 tokens. However, you requested {total} tokens"),
        (400, "'max_tokens' is too large: {cap}. The maximum context length is 8000 tokens"),
        (400, "input length and `max_tokens` exceed context limit: 9 + {cap} > 8000"),
        (400, "max_tokens: {cap} > 7000, which is the maximum for writer-20250514"),
        (400, "`max_tokens` must be less than or equal to `7000`, less than the `context_window`"),
    ],
)
async def test_a_cap_that_is_too_high_is_lowered_for_good(connect, server, waits, status, message):
    def script(call):
        total = call.input_tokens + call.cap
        said = message.format(total=total, cap=call.cap)
        return Status(status, said, {"Retry-After": "1"}) if total > 8000 else "Tea."

    server.script, models = script, connect()
    assert [await models.write(DRAFT) for _ in range(2)] == ["Tea."] * 2
    assert [call.cap >= 7000 for call in server.calls] == [True] * 3
    assert not waits


async def test_later_prompts_are_sized_for_the_accounts_limit(connect):
    models = connect(error(413, "tokens per minute: Limit 8000, Requested 9020"), "Tea.")
    await models.write(DRAFT)
    assert models.context_tokens == pytest.approx(8000, abs=20)


async def test_the_cap_that_the_balance_affords_is_tried_for_one_call(connect, server):
    models = connect(error(402, "You requested up to 9000 tokens, but can only afford 2222"), "A.")
    await models.write(DRAFT)
    await models.write(DRAFT)
    assert [call.cap for call in server.calls] == [9000, 2222, 9000]


@pytest.mark.parametrize("reply", [CutOff('{"title": "Te'), Says(REVIEW, thinks=5000)])
async def test_a_reply_that_the_balance_cuts_off_blames_the_balance(connect, server, reply):
    with pytest.raises(ModelError, match="quota"):
        await connect(error(402, "You can only afford 222"), reply).fill(DRAFT, Review)
    assert len(server.calls) == 2


@pytest.mark.parametrize("text", ["", '{"title": "insufficient credit', "Over the context length"])
async def test_bad_json_that_comes_as_an_error_is_asked_for_again(connect, text):
    fault = error(400, "Failed.", code="json_validate_failed", failed_generation=text)
    assert (await connect(fault, REVIEW).fill(PROMPT, Review)).model_dump() == REVIEW


async def test_an_unclear_cause_comes_in_the_providers_own_words(connect):
    nested = '{"error": {"message": "Accept the terms first."}}'
    with pytest.raises(ModelError) as caught:
        await connect(error(400, "Provider error", metadata={"raw": nested})).write(PROMPT)
    assert caught.value.detail == "HTTP 400: “Accept the terms first.”"
