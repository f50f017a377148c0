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
        (error(429, "10 per 60s exceeded for UserByModelByMinute. Please wait 43 seconds."), 43),
        (error(429, "Over 20 requests per minute. Add more credits to raise it."), 1),
        (error(403, "RPM limit exceeded for this key. Please try again in 20s"), 20),
        (error(400, "Too many requests", code="Throttling.RateQuota"), 1),
        (error(413, "TPM: Limit 6000, Used 5000, Requested 2000. Try again in 10s"), 10),
        (error(429, "Slow down", {"Retry-After": "Wed, 99 Dec 99999 99:99:99 GMT"}), 1),
        (error(503, "The moderation service is unavailable"), 1),
        (error(498, "Flex tier capacity exceeded"), 1),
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
        (error(429, "50 per 86400s exceeded for UserByModelByDay."), "daily_limit"),
        (error(429, "Over the token rate limit. Retry after 86400 seconds."), "daily_limit"),
        (error(429, "您已达到今日调用次数限制"), "daily_limit"),
        (error(403, "Key limit exceeded (daily limit)."), "daily_limit"),
        (error(429, BILLING), "quota"),
        (error(429, "Quota exceeded for metric: tokens, limit: 0", id="PerMinute"), "quota"),
        (error(429, "Your prepayment credits are depleted."), "quota"),
        (error(429, "A Trial key is limited to 1000 API calls / month."), "quota"),
        (error(403, "Sorry, your account balance is insufficient"), "quota"),
        (error(401, "该令牌额度已用尽"), "quota"),
        (error(402, "Insufficient credits", {"Retry-After": "86400"}), "quota"),
        (Status(200, {"base_resp": {"status_msg": "insufficient balance"}}), "quota"),
        (Status(200, {"code": 1113, "msg": "余额不足"}), "quota"),
        (Status(200, {"promptFeedback": {"blockReason": "SAFETY"}}), "refusal"),
        (error(403, "Content violates usage guidelines. API key ID: 7"), "refusal"),
        (error(400, code="SensitiveContentDetected"), "refusal"),
        (error(400, "Range of input length should be [1, 30720]"), "too_long"),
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
        (400, "Your request exceeded model token limit: 8000 (requested: {total})"),
        (400, "max_tokens={cap} cannot be greater than max_model_len=max_total_tokens=8000."),
        (400, "The maximum tokens you requested exceeds the model limit of 7000."),
        (400, "max_tokens ({cap}) exceeds the limit: 7000"),
        (429, "This would exceed your rate limit of 7,000 output tokens per minute."),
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


async def test_a_limit_on_output_leaves_prompts_their_size(connect, server):
    models = connect(error(429, "tokens per minute (OTPM): Limit 1000, Requested 9000"), "Tea.")
    await models.write(DRAFT)
    assert (server.calls[1].cap, models.context_tokens) == (1000, 32_000)


async def test_a_request_that_is_too_large_by_no_stated_amount_is_not_repeated(connect, server):
    with pytest.raises(ModelError, match="account_limit"):
        await connect(error(429, "Request too large for writer.")).write(DRAFT)
    assert [call.cap for call in server.calls] == [9000, 4500, 2250, 1125, 562]


@pytest.mark.parametrize(
    ("message", "is_shown"), [("Your IP is not authorized", True), ("Bad key: sk-l…6789", False)]
)
async def test_a_refusal_of_the_key_is_quoted_unless_it_shows_the_key(connect, message, is_shown):
    with pytest.raises(ModelError, match="bad_key") as caught:
        await connect(error(401, message)).write(PROMPT)
    assert (message in caught.value.detail) == is_shown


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
