"""Two ways to answer a request: through the bot, as `copydesk write` does, and by one prompt."""

import asyncio
import time
from hashlib import sha256

from agent.briefing import briefed
from agent.context import Context, Halted
from agent.document.citations import numbering, render, with_numbers
from agent.document.languages import is_chinese
from agent.document.structure import parse, text_of
from agent.llm.types import ModelError, Prompt
from agent.review.reviewer import assess
from agent.review.scores import overall
from agent.sources.documents import Unreadable
from agent.state import blank, empty_draft
from bots.evaluation.requests import Request
from bots.evaluation.results import Attempt
from bots.terminal.events import terminal_event, terminal_place
from bots.threads.thread import Thread
from bots.turns.dispatcher import Dispatcher
from memory.articles import Author

# Room for the plain answer. One that fills it is asked to go on, like any other reply.
LEAST_TOKENS, MOST_TOKENS, TOKENS_PER_WORD = 8000, 16_000, 3


def thread_for(text: str, dispatcher: Dispatcher) -> Thread:
    """A thread of its own, so that its calls are counted apart."""
    return _thread(dispatcher, sha256(text.encode()).hexdigest()[:16])


def _thread(dispatcher: Dispatcher, name: str) -> Thread:
    return Thread(dispatcher.services, terminal_place(name), dispatcher.receive, "")


def context_of(thread: Thread) -> Context:
    return thread.context(thread.account(thread.place.thread))


def new_context(dispatcher: Dispatcher, name: str) -> Context:
    return context_of(_thread(dispatcher, name))


async def through_copydesk(request: Request, dispatcher: Dispatcher) -> Attempt:
    thread, started = _thread(dispatcher, request.key), time.monotonic()
    # Each request has a person of its own, so that nothing learned from one shapes the next.
    event = terminal_event(thread.place, request.key, request.prompt, request.sources)
    await dispatcher.receive(event)
    await dispatcher.settled(thread.place)
    attempt = await _cost(thread, started)
    await thread.load()
    state = thread.state
    if state["halt"]:
        cause, detail = state["halt"]["cause"], state["halt"]["detail"]
        attempt.failure = f"{cause} in {state['unfinished']}: {detail}".removesuffix(": ")
    elif not state["version"]:
        attempt.failure = "no article was written"
    else:
        written = text_of(state["draft"]["sections"])
        attempt.text = with_numbers(written, numbering(written, state["passages"])).rstrip()
        attempt.references = render(state["draft"], state["passages"]).removeprefix(attempt.text)
        attempt.scores = await _scores_by_round(thread)
        if review := await thread.review(state["version"]):
            attempt.claims_supported = [claim["supported"] for claim in review["claims"]]
    return attempt


async def by_one_prompt(request: Request, dispatcher: Dispatcher) -> Attempt:
    thread, started = _thread(dispatcher, f"{request.key}-plain"), time.monotonic()
    models, text, failure = context_of(thread).models, "", ""
    try:
        material = await asyncio.to_thread(request.material, models.context_tokens // 2)
        prompt = Prompt(
            step="plain",
            system="You are a helpful assistant.",
            user=material + request.prompt,
            temperature=0.5,
            max_tokens=min(max(LEAST_TOKENS, TOKENS_PER_WORD * (request.size or 0)), MOST_TOKENS),
        )
        text = await models.write(prompt)
    except (ModelError, Halted, Unreadable) as error:
        failure = str(error)
    return (await _cost(thread, started)).model_copy(update={"text": text, "failure": failure})


async def review_score(request: Request, text: str, dispatcher: Dispatcher) -> float:
    """What Copydesk's reviewer makes of a text that it is handed."""
    state, language = blank(), "Chinese" if is_chinese(text) else "English"
    asker = Author(id=request.key, name=request.key, key=request.key)
    state["brief"] |= {"request": request.prompt, "by": asker, "language": language}
    state["draft"] = empty_draft(language) | {"sections": parse(text)}
    state["version"] = 1
    context = new_context(dispatcher, f"{request.key}-review")
    return overall(await assess(await briefed(state, context), None))


async def _cost(thread: Thread, started: float) -> Attempt:
    seconds = time.monotonic() - started
    spent = (await thread.records.spending(1).all()).values()
    return Attempt(
        seconds=seconds,
        calls=len(spent),
        input_tokens=sum(one["input_tokens"] for one in spent),
        output_tokens=sum(one["output_tokens"] for one in spent),
    )


async def _scores_by_round(thread: Thread) -> list[float]:
    steps = sorted((await thread.records.steps.all()).values(), key=lambda step: step["at"])
    return [step["score"] for step in steps if step["name"] == "review" and step["score"]]
