"""Research, as a subgraph: a lead sets questions, workers answer them, and the lead decides."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, Send
from pydantic import BaseModel, Field

from agent.briefing import Briefing
from agent.context import Context
from agent.document.citations import ids_of, with_ids
from agent.history.passages import look_through, with_messages
from agent.research.material import (
    OPENING_PASSAGES,
    Corpus,
    Material,
    as_source,
    in_turn,
    passages_of,
    room_for_passages,
    unreadable,
    within,
)
from agent.sources.documents import Unreadable
from agent.sources.search import WebSearch
from agent.state import Finding, Notice, State, Update
from agent.style.active import Style
from memory.articles import Passage, Source

TEAM_PASSAGES, WEB_PASSAGES = 4, 3  # that a worker reads
TITLES_SHOWN = 30
ROUNDS, MOST_QUESTIONS = 2, 5


class Question(BaseModel):
    question: str
    search: str = Field(default="", description="keywords, in the language of the sources")


class Questions(BaseModel):
    questions: list[Question] = Field(min_length=1)


class Answer(BaseModel):
    passages: list[int] = Field(default=[], description="numbers of those that answer; or none")
    answer: str = Field(default="", description="what those passages say; or empty")


class Result(TypedDict):
    question: str
    answer: str
    passages: list[Passage]
    problems: list[Notice]


class Inquiry(TypedDict):
    round: int
    searches: dict[str, str]  # the words to search for, by open question
    results: Annotated[list[Result], operator.add]


@dataclass(frozen=True)
class Resources:
    briefing: Briefing
    material: Material


async def lead(state: Inquiry, runtime: Runtime[Resources]) -> Update:
    """Set the questions. If fewer than half get an answer, widen the others once."""
    briefing, material = runtime.context.briefing, runtime.context.material
    results = state["results"]
    missing = [result["question"] for result in results if not result["passages"]]
    if state["round"] == ROUNDS or (results and 2 * len(missing) <= len(results)):
        return {"searches": {}}
    titles = [source["title"] for source in (*material.sources, *material.library)]
    prompt = briefing.prompt(
        "research", temperature=0.3, max_tokens=600, titles=titles[:TITLES_SHOWN], missing=missing
    )
    asked = (await briefing.context.models.fill(prompt, Questions)).questions[:MOST_QUESTIONS]
    # A widened search still answers to the question as it was first put.
    questions = missing or [one.question for one in asked]
    searches = {
        question: one.search or question for question, one in zip(questions, asked, strict=False)
    }
    return {"round": state["round"] + 1, "searches": searches}


async def worker(state: Inquiry, runtime: Runtime[Resources]) -> Update:
    """Answer one question: from the team's material first, and then from the web."""
    [(question, search)] = state["searches"].items()
    briefing, query = runtime.context.briefing, f"{question} {search}"
    found, problems = runtime.context.material.search(query, TEAM_PASSAGES), []
    if web := briefing.context.web:
        try:
            found += await _from_web(web, search, query)
        except Unreadable as error:
            problems.append(unreadable("", error.cause, error.detail))
    answer, passages = await _read(question, found, briefing)
    result = Result(question=question, answer=answer, passages=passages, problems=problems)
    return {"results": [result]}


async def _from_web(web: WebSearch, search: str, query: str) -> list[Passage]:
    pages = [await as_source(page, "web") for page in await web.search(search)]
    corpus = await Corpus.of(passage for page in pages for passage in passages_of(page))
    return corpus.search(query, WEB_PASSAGES)


async def _read(
    question: str, found: Sequence[Passage], briefing: Briefing
) -> tuple[str, list[Passage]]:
    """What the passages say to a question, and which of them say it."""
    found = within(2 * room_for_passages(briefing.context), found)  # the prompt has little else
    if not found:
        return "", []
    prompt = briefing.prompt(
        "find", temperature=0.2, max_tokens=800, question=question, found=found
    )
    reply = await briefing.context.models.fill(prompt, Answer)
    passages = [passage for number, passage in enumerate(found, 1) if number in reply.passages]
    return reply.answer.strip() if passages else "", passages


def _hand_out(state: Inquiry) -> list[Send] | str:
    tasks = ({question: search} for question, search in state["searches"].items())
    return [Send("worker", state | {"searches": task}) for task in tasks] or END


_graph = StateGraph(Inquiry, context_schema=Resources)
_graph.add_node(lead)
_graph.add_node(worker)
_graph.add_edge(START, "lead")
_graph.add_conditional_edges("lead", _hand_out, ["worker", END])
_graph.add_edge("worker", "lead")
inquiry = _graph.compile()


async def research(state: State, context: Context) -> Command[Literal["plan"]]:
    """Read the sources."""
    with_chat, _ = with_messages(await look_through([], state, context), state)
    state = state | {"passages": with_chat}
    material = await Material.of(state, context)
    given = [passage for source in material.sources for passage in passages_of(source)]
    fits = within(room_for_passages(context), given) == given
    if fits and not material.library and not context.web:  # nothing to search: it is read whole
        return Command(goto="plan", update={"passages": with_ids(state["passages"], given)})
    return Command(goto="plan", update=await _searched(material, state, context))


async def _searched(material: Material, state: State, context: Context) -> Update:
    resources = Resources(Briefing(state, context, Style()), material)
    outcome = await inquiry.ainvoke(Inquiry(round=0, searches={}, results=[]), context=resources)
    results: list[Result] = outcome["results"]
    latest = {result["question"]: result for result in results}

    found = [passage for result in latest.values() for passage in result["passages"]]
    found += _openings(material.sources, context)
    passages = with_ids(state["passages"], sorted(found, key=lambda p: p["provenance"] == "web"))
    findings = [
        Finding(question=question, answer=one["answer"], passages=ids_of(one["passages"], passages))
        for question, one in latest.items()
    ]
    # Every worker meets the same failure of the search, and once is enough to say it.
    problems = [problem for result in results for problem in result["problems"]]
    return {"passages": passages, "findings": findings, "notices": problems[:1]}


def _openings(sources: Sequence[Source], context: Context) -> list[Passage]:
    """What was handed over is used whatever the questions find, and whole if it is short."""
    passages = in_turn(map(passages_of, sources))
    fit = within(room_for_passages(context) / 2, passages)
    return passages[: max(len(fit), OPENING_PASSAGES * len(sources))]
