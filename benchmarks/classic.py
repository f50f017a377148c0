"""What Copydesk is measured against: the classic pipeline, and one plain prompt."""

import time
from contextlib import asynccontextmanager
from dataclasses import dataclass

from openai import AsyncOpenAI

from benchmarks.timing import Span
from benchmarks.workload import ROUNDS, SECTIONS, WORDS, paced_model, request


@dataclass(frozen=True)
class Classic:
    whole: Span
    after_outline: Span
    one_rewrite: Span


@asynccontextmanager
async def _asking():
    async with paced_model() as model, AsyncOpenAI(base_url=model.url, api_key="none") as client:

        async def ask(step, *parts):
            stream = await client.chat.completions.create(
                model="scripted",
                messages=[{"role": "user", "content": "\n\n".join([request(), *parts])}],
                extra_headers={"X-Copydesk-Step": step},
                stream=True,
            )
            return "".join([chunk.choices[0].delta.content or "" async for chunk in stream])

        yield ask, model


async def classic_pipeline():
    async with _asking() as (ask, model):
        started = time.monotonic()
        plan = await ask("classic_plan", "Plan it.")
        outline = await ask("classic_outline", plan, "Outline it.")
        outlined, article = time.monotonic(), ""
        for _ in range(SECTIONS):
            task = f"Write the next section, of about {WORDS // SECTIONS} words."
            article += await ask("draft_section", plan, outline, article, task)
        for _ in range(ROUNDS):
            review = await ask("review", outline, article, "Review it.")
            rewriting = time.monotonic()
            article = await ask("whole", article, review, "Rewrite it.")
            one_rewrite = Span.since(rewriting, model)
        await ask("review", outline, article, "Review it.")
        return Classic(Span.since(started, model), Span.since(outlined, model), one_rewrite)


async def one_prompt():
    async with _asking() as (ask, model):
        started = time.monotonic()
        await ask("whole")
        return Span.since(started, model)
