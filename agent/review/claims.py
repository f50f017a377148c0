"""Whether each cited sentence is borne out by the passages that it cites."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import create_model

from agent.briefing import Briefing
from agent.context import side_by_side
from agent.document.citations import cited
from agent.research.material import fitting
from memory.articles import Claim, Issue

CLAIMS_A_CALL = 20


async def judge_claims(
    sentences: Sequence[str], earlier: Sequence[Claim], briefing: Briefing
) -> list[Claim]:
    """Those that an earlier review judged are not judged again."""
    claims = [
        Claim(text=sentence, passages=list(passages), supported=False)
        for sentence in dict.fromkeys(sentences)
        if (passages := cited(sentence, briefing.state["passages"]))
    ]
    known = {claim["text"]: claim["supported"] for claim in earlier}
    batches = _batches([claim for claim in claims if claim["text"] not in known], briefing)
    for verdicts in await side_by_side(_judge(batch, briefing) for batch in batches):
        known |= verdicts
    return [claim | {"supported": known[claim["text"]]} for claim in claims]


def unsupported(claim: Claim) -> Issue:
    fix = "The cited passage does not say this. Say what it does say, or cut the claim."
    return Issue(found_by="citation", severity="high", quote=claim["text"], subject="", fix=fix)


def _batches(claims: Sequence[Claim], briefing: Briefing) -> Iterator[list[Claim]]:
    """No more claims at a time than leave room for their passages."""
    batch: list[Claim] = []
    for claim in claims:
        ids = {name for one in (*batch, claim) for name in one["passages"]}
        has_room = len(fitting(ids, briefing.state["passages"], briefing.context)) == len(ids)
        if len(batch) == CLAIMS_A_CALL or (batch and not has_room):
            yield batch
            batch = []
        batch.append(claim)
    if batch:
        yield batch


async def _judge(claims: Sequence[Claim], briefing: Briefing) -> dict[str, bool]:
    # A field for each claim, so that a reply cannot leave one out.
    fields: dict[str, Any] = {f"claim_{n}": (bool, ...) for n in range(1, len(claims) + 1)}
    ids = (name for claim in claims for name in claim["passages"])
    prompt = briefing.prompt(
        "verify",
        temperature=0.2,
        max_tokens=400,
        claims=claims,
        passages=fitting(ids, briefing.state["passages"], briefing.context),
    )
    verdicts = await briefing.context.models.fill(prompt, create_model("Support", **fields))
    return dict(
        zip((claim["text"] for claim in claims), verdicts.model_dump().values(), strict=True)
    )
