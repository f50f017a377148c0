"""Research, as a subgraph: a lead sets questions, workers answer them, and the lead decides."""

import operator
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send
from pydantic import BaseModel, Field

from copydesk.agent.article.citations import ids_of, with_ids
from copydesk.agent.briefing import Briefing
from copydesk.agent.context import Context
from copydesk.agent.material import Corpus, as_source, passages_of, team_corpus, unreadable
from copydesk.agent.sources.documents import Unreadable
from copydesk.agent.state import Finding, Notice, State, Update
from copydesk.agent.style.active import Style
from copydesk.memory.shapes import Passage

TEAM_PASSAGES, WEB_PASSAGES = 4, 3  # that a worker reads
OPENING_PASSAGES = 2  # of each source given for this article, used whatever the questions find
ROUNDS = 2


class Question(BaseModel):
    question: str = Field(max_length=160)
    search: str = Field(max_length=80, description="keywords, in the language of the sources")


class Questions(BaseModel):
    questions: list[Question] = Field(min_length=1, max_length=5)


class Answer(BaseModel):
    passages: list[int] = Field(max_length=4, description="numbers of those that answer; or none")
    answer: str = Field(max_length=400, description="what those passages say; or empty")


class Result(TypedDict):
    question: str
    answer: str
    passages: list[Passage]
    problems: list[Notice]


class Inquiry(TypedDict):
    round: int
    questions: list[dict[str, str]]
    results: Annotated[list[Result], operator.add]


@dataclass(frozen=True)
class Resources:
    briefing: Briefing
    corpus: Corpus


async def lead(state: Inquiry, runtime: Runtime[Resources]) -> dict[str, Any]:
    """Set the questions. If fewer than half get an answer, widen the others once."""
    briefing, results = runtime.context.briefing, state["results"]
    missing = [result["question"] for result in results if not result["passages"]]
    if state["round"] == ROUNDS or (results and 2 * len(missing) <= len(results)):
        return {"questions": []}
    titles = list(dict.fromkeys(passage["title"] for passage in runtime.context.corpus.passages))
    prompt = briefing.prompt(
        "research", temperature=0.3, max_tokens=600, titles=titles[:30], missing=missing
    )
    asked = (await briefing.context.models.fill(prompt, Questions)).questions
    # A widened search still answers to the question as it was first put.
    names = missing or [one.question for one in asked]
    searches = dict(zip(names, (one.search for one in asked), strict=False))
    questions = [{"question": name, "search": search or name} for name, search in searches.items()]
    return {"round": state["round"] + 1, "questions": questions}


async def worker(state: Inquiry, runtime: Runtime[Resources]) -> dict[str, Any]:
    [task] = state["questions"]
    briefing, query = runtime.context.briefing, f"{task['question']} {task['search']}"
    result = Result(question=task["question"], answer="", passages=[], problems=[])
    found = runtime.context.corpus.search(query, TEAM_PASSAGES)  # the team's own come first
    if web := briefing.context.web:
        try:
            pages = [await as_source(page, "web") for page in await web.search(task["search"])]
            corpus = await Corpus.of(passage for page in pages for passage in passages_of(page))
            found += corpus.search(query, WEB_PASSAGES)
        except Unreadable as error:
            result["problems"] = [unreadable("", error)]
    if found:
        prompt = briefing.prompt(
            "find", temperature=0.2, max_tokens=400, question=task["question"], found=found
        )
        answer = await briefing.context.models.fill(prompt, Answer)
        result["passages"] = [one for n, one in enumerate(found, 1) if n in answer.passages]
        result["answer"] = answer.answer.strip() if result["passages"] else ""
    return {"results": [result]}


def _hand_out(state: Inquiry) -> list[Send] | str:
    return [Send("worker", state | {"questions": [one]}) for one in state["questions"]] or END


_graph = StateGraph(Inquiry, context_schema=Resources)
_graph.add_node(lead)
_graph.add_node(worker)
_graph.add_edge(START, "lead")
_graph.add_conditional_edges("lead", _hand_out, ["worker", END])
_graph.add_edge("worker", "lead")
inquiry = _graph.compile()


async def research(state: State, context: Context) -> Update:
    corpus = await team_corpus(state, context)
    if not corpus.passages and not context.web:
        return {}
    resources = Resources(Briefing(state, context, Style()), corpus)
    outcome = await inquiry.ainvoke(Inquiry(round=0, questions=[], results=[]), context=resources)
    results: dict[str, Result] = {result["question"]: result for result in outcome["results"]}

    found = [passage for result in results.values() for passage in result["passages"]]
    for source in (await context.thread.sources(state["article"]).all()).values():
        found += passages_of(source)[:OPENING_PASSAGES]
    passages = with_ids(state["passages"], sorted(found, key=lambda p: p["provenance"] == "web"))
    findings = [
        Finding(question=name, answer=one["answer"], passages=ids_of(one["passages"], passages))
        for name, one in results.items()
    ]
    problems = [problem for result in outcome["results"] for problem in result["problems"]]
    return {"passages": passages, "findings": findings, "notices": problems[:1]}
