"""Answer questions about the plan, the draft or its sources. Nothing changes."""

from typing import Literal

from langgraph.types import Command

from agent.briefing import Briefing, clipped
from agent.context import Context, side_by_side
from agent.conversation.talk import answered
from agent.document.citations import MARK, without_inventions, without_marks
from agent.document.structure import text_of
from agent.document.text import sentences, words
from agent.llm.types import Prompt
from agent.sources.material import fitting, look_up
from agent.state import Notice, Reply, State, notice
from agent.style.active import Style

PASSAGES_QUOTED = 2


async def answer(state: State, context: Context) -> Command[Literal["resume"]]:
    """Answer questions."""
    questions = state["questions"]
    notices = await side_by_side(_answer(reply, state, context) for reply in questions)
    talk = state["talk"]
    for question, said in zip(questions, notices, strict=True):
        talk = answered(talk, question, said["values"]["text"])
    return Command(goto="resume", update={"questions": [], "talk": talk, "notices": notices})


async def _answer(reply: Reply, state: State, context: Context) -> Notice:
    text = text_of(state["draft"]["sections"]) if state["version"] else ""
    passages, [relevant] = await look_up([reply["text"]], state, context)
    behind_figures = [
        name for name in _cited_beside_figures(reply["text"], text) if name in passages
    ]
    shown = fitting([*behind_figures, *relevant], passages, context)
    # No style: an answer is seen by all, and a person's rules may be private.
    briefing = Briefing(state, context, Style())
    review = await context.thread.reviews(state["article"]).get(str(state["version"]))

    def prompt_with(article: str) -> Prompt:
        return briefing.prompt(
            "answer",
            temperature=0.5,
            max_tokens=700,
            article=article,
            review=review,
            passages=shown,
            question=reply,
        )

    prompt = prompt_with(clipped(text, briefing.room_after(prompt_with(""))))
    supplied = "\n".join(
        [briefing.evidence(), text, *(f"{p['url']} {p['text']}" for p in shown.values())]
    )
    said, _ = without_inventions(await context.models.write(prompt), shown, supplied)
    quoted = list(dict.fromkeys([*behind_figures, *MARK.findall(said)]))[:PASSAGES_QUOTED]
    return notice(
        "answer",
        text=without_marks(said),
        passages=[passages[name] for name in quoted],
    )


def _cited_beside_figures(question: str, text: str) -> list[str]:
    """The passages cited by the sentences that hold a figure from the question."""
    figures = {word for word in words(question) if len(word) > 1 and word[0].isdigit()}
    return [name for s in sentences(text) if figures & set(words(s)) for name in MARK.findall(s)]
