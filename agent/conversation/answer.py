"""Answer a question, or do a small job, in one message. The plan and the draft stay as they are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from langgraph.types import Command
from pydantic import BaseModel, Field

from agent.briefing import Briefing, clipped
from agent.context import Context, side_by_side
from agent.conversation import attachments
from agent.conversation.talk import answered
from agent.document.citations import (
    MARK,
    cited,
    ids_of,
    with_ids,
    without_inventions,
    without_marks,
)
from agent.document.lengths import measures, miss, size_of
from agent.document.structure import parse, text_of
from agent.document.text import sentences, words
from agent.final.details import details_of
from agent.history.passages import is_chat
from agent.history.questions import messages_in_view
from agent.llm.tokens import estimate_tokens
from agent.llm.types import Prompt
from agent.past.lookup import query_for
from agent.past.using import for_question
from agent.planning.schemas import Length
from agent.research.material import fitting, look_up, unreadable
from agent.state import Earlier, Notice, Reply, State, empty_draft, notice
from agent.style.active import load_style
from memory.articles import Limit, Measure, Passages
from memory.threads import Upload

PASSAGES_QUOTED = 2
LONGEST_REPLY = 3000  # tokens


class Text(BaseModel):
    text: str
    fallback: str = Field(default="", description="if there is a limit; else empty")


class Answer(BaseModel):
    language: str = Field(default="English", description="of the texts, named in English")
    limit: Length | None = Field(default=None, description="on each text; usually null")
    message: str = ""
    texts: list[Text] = []
    commands: list[str] = Field(default=[], description="usually none")

    @property
    def whole(self) -> str:
        return "\n".join([self.message, *(f"{one.text}\n{one.fallback}" for one in self.texts)])


async def answer(state: State, context: Context) -> Command[Literal["resume"]]:
    """Answer questions; do small jobs."""
    questions, talk, notices = state["questions"], state["talk"], []
    outcomes = await side_by_side(_answer(reply, state, context) for reply in questions)
    for question, (heard, files, said) in zip(questions, outcomes, strict=True):
        talk = answered(talk, question, heard, files)
        notices += said
    return Command(goto="resume", update={"questions": [], "talk": talk, "notices": notices})


async def _answer(
    reply: Reply, state: State, context: Context
) -> tuple[str, list[str], list[Notice]]:
    """The answer as the talk keeps it, the keys of the uploads that it is about, and notices."""
    keys, problems = await attachments.keep(reply, state, context)
    files = await attachments.in_view(keys, reply, state, context)
    text = text_of(state["draft"]["sections"]) if state["version"] else ""
    passages, [relevant] = await look_up([query_for(reply)], state, context)
    recalled = await for_question(reply, state, context)
    messages = await messages_in_view(keys, state, context)
    passages = with_ids(passages, messages)
    behind_figures = [
        name for name in _cited_beside_figures(reply["text"], text) if name in passages
    ]
    shown = fitting([*behind_figures, *ids_of(messages, passages), *relevant], passages, context)

    briefing = Briefing(state, context, await load_style(context, person=reply["by"]["key"]))
    prompt, cut = await _prompt(reply, text, files, shown, recalled, briefing)
    found = await context.models.fill(prompt, Answer)
    if briefing.style.is_given_away_by(found.whole, context.channel.channel):
        briefing = replace(briefing, style=replace(briefing.style, own=[]))
        prompt, cut = await _prompt(reply, text, files, shown, recalled, briefing)
        found = await context.models.fill(prompt, Answer)

    def checked(said: str) -> str:
        return without_inventions(said, shown, prompt.user)[0]

    message = checked(found.message)
    named = (name for name, one in cited(message, shown).items() if not is_chat(one))
    quoted = list(dict.fromkeys([*behind_figures, *named]))[:PASSAGES_QUOTED]
    texts = [
        _best([without_marks(checked(t)) for t in (one.text, one.fallback) if t.strip()], found)
        for one in found.texts
        if one.text.strip()
    ]
    said = notice(
        "answer",
        text=without_marks(message),
        texts=[{"text": chosen, "measure": measure} for chosen, measure in texts],
        language=found.language,
        passages=[passages[name] for name in quoted],
        messages=[one | {"text": ""} for one in cited(found.whole, shown).values() if is_chat(one)],
        earlier=[one | {"text": ""} for one in recalled],
    )
    problems += [unreadable("", "only_the_start", name) for name in cut]
    commands = [
        notice("command", reply=reply, typed=typed, files=True)
        for typed in found.commands
        if _is_unrouted(state) and not messages  # which might have talked the model into one
    ]
    answers = [said] if message or texts or recalled or not commands else []
    return _as_heard(said), keys, [*problems, *answers, *commands]


def _is_unrouted(state: State) -> bool:
    """Outside an article no router has read the message, so its commands are found here."""
    return state["stage"] == "idle"


async def _prompt(
    reply: Reply,
    article: str,
    files: Sequence[Upload],
    passages: Passages,
    recalled: Sequence[Earlier],
    briefing: Briefing,
) -> tuple[Prompt, list[str]]:
    """The prompt, and the names of the files of which only the start fits in it."""
    state, context = briefing.state, briefing.context
    review = await context.thread.reviews(state["article"]).get(str(state["version"]))
    details = await details_of(state, context.thread, context.channel)

    def prompt_with(tokens: int) -> Prompt:
        return briefing.prompt(
            "answer",
            temperature=0.7,
            max_tokens=briefing.reply_cap(LONGEST_REPLY),
            article=clipped(article, tokens),
            files=[(file["name"], clipped(file["text"], tokens)) for file in files],
            size=size_of(state["draft"]) if article else 0,
            review=review,
            details=details,
            passages=passages,
            recalled=recalled,
            abilities=context.abilities,
            may_command=_is_unrouted(state),
            question=reply,
        )

    share = briefing.room_after(prompt_with(0)) // max(len(files) + bool(article), 1)
    return prompt_with(share), [f["name"] for f in files if estimate_tokens(f["text"]) > share]


def _best(wordings: Sequence[str], found: Answer) -> tuple[str, Measure | None]:
    """A model cannot count, so it gives a spare. The first that is within the limit is shown."""
    length = found.limit
    if not length or max(length.least, length.most, length.target) <= 0:
        return wordings[0], None
    limit = Limit(
        section="", unit=length.unit, least=length.least, most=length.most, target=length.target
    )
    draft = empty_draft(found.language) | {"limits": [limit]}
    measured = [(text, measures(draft | {"sections": parse(text)})[0]) for text in wordings]
    return min(measured, key=lambda pair: abs(miss(pair[1])))


def _as_heard(said: Notice) -> str:
    """Numbered as on the card, so that "the second one" can be found."""
    texts = [one["text"] for one in said["values"]["texts"]]
    listed = [f"{n}. {text}" for n, text in enumerate(texts, 1)] if len(texts) > 1 else texts
    pieces = (f"- {one['title']} ({one['day']})" for one in said["values"]["earlier"])
    return "\n".join([said["values"]["text"], *listed, *pieces]).strip()


def _cited_beside_figures(question: str, text: str) -> list[str]:
    """The passages cited by the sentences that hold a figure from the question."""
    figures = {word for word in words(question) if len(word) > 1 and word[0].isdigit()}
    return [name for s in sentences(text) if figures & set(words(s)) for name in MARK.findall(s)]
