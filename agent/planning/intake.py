"""Read a request: is it for a new piece, about a person's own draft, too vague, or neither?"""

from dataclasses import replace
from typing import Literal

from langgraph.types import Command

from agent import clock
from agent.briefing import EXCHANGES_SHOWN, Briefing, briefed, clipped
from agent.context import Context
from agent.deadlines import set_deadline
from agent.document.citations import without_references
from agent.history.asking import again_with_chat, may_need_chat, needs_chat, with_chat_need
from agent.history.passages import names_among
from agent.llm.types import Prompt
from agent.past.archive import has_past
from agent.past.lookup import with_lookup, with_reading_of
from agent.past.using import for_reply, for_request
from agent.planning import own_draft
from agent.planning.plan import PLAN_TOKENS, is_too_long, propose, too_long, with_reading
from agent.planning.schemas import BriefReading, Reading
from agent.research.material import take_in
from agent.routines.commands import set_routine
from agent.sources.fetching import links_in
from agent.state import Brief, Notice, Reply, State, Update, blank, notice

Next = Command[Literal["listen", "answer", "research", "prepare", "publish"]]
ATTACHMENT_TOKENS = 400  # enough to tell a draft from a source


async def intake(state: State, context: Context) -> Next:
    """Read the request: brief and plan."""
    earlier = state["brief"]
    briefing = await briefed(state | {"brief": await _with_request(state, context)}, context)
    state = briefing.state
    # It may have taken several messages.
    request = state["replies"][0] | {
        "text": state["brief"]["request"],
        "uploads": state["brief"]["files"],
    }
    attachment = await own_draft.attached(state, context)
    chats = await names_among(request["uploads"], context.thread)
    has_material = bool(attachment or chats) or await _has_material(state, context)
    may_recall = await has_past(context, article=state["article"], person=request["by"]["key"])
    files = await _possible_guides(state, context)
    prompt = _prompt(briefing, attachment, list(files.values()), chats, has_material, may_recall)
    form = with_chat_need(Reading) if may_need_chat(state["replies"]) else Reading
    reading = await context.models.fill(prompt, with_lookup(form) if may_recall else form)
    if needs_chat(reading) and reading.job != "routine":
        again = {"replies": [], "notices": again_with_chat(state["replies"])}
        return Command(goto="listen", update=again)
    request = with_reading_of(request, reading)
    state = _with_guides_apart(state, reading, list(files))
    briefing, attachment = replace(briefing, state=state), await own_draft.attached(state, context)
    learning = [notice("states_rule", reply=one) for one in state["replies"] if reading.states_rule]
    done: Update = {"replies": [], "asked": "", "notices": learning}

    if reading.job in ("edit", "review") and (
        own := own_draft.find(reading, state["brief"]["request"], attachment)
    ):
        if request.get("recalls"):
            brief, missing = await for_reply(request, state, context)
            done["notices"] = [*learning, *missing]
            briefing = replace(briefing, state=state | {"brief": brief})
        done["notices"] = [*done["notices"], *await _deadline(reading, state, context)]
        return await own_draft.adopt(own, reading, briefing, done)
    if reading.job in ("routine", "small", "chat", "side_talk") and not context.options.unattended:
        return _without_an_article(reading, request, state | {"brief": earlier}, done)
    if reading.follows_talk:
        state = await _with_talk(state, context)
        briefing, has_material = replace(briefing, state=state), await _has_material(state, context)
    brief = with_reading(state["brief"], reading.brief or BriefReading(), context)
    if is_too_long(brief):
        return too_long(state, done)
    if reading.job != "write" and _may_ask(state, context):
        question = notice("ask", text=reading.reply) if reading.reply else notice("ask_topic")
        asking = {"stage": "asking", "asked": reading.reply or "ask_topic", "brief": brief}
        return _reply_with(question, done | asking)

    _, problems = await take_in(request | {"uploads": brief["files"]}, state, context)
    if may_recall:
        brief, missing = await for_request(request, state | {"brief": brief}, context)
        problems += missing
    done |= {"stage": "plan", "brief": brief, "notices": [*learning, *problems]}
    has_material |= any(one["use"] in ("source", "format") for one in brief["earlier"])
    done["notices"] += await _deadline(reading, state, context)
    if reading.brief and reading.plan and not has_material:
        briefing = replace(briefing, state=state | {"brief": brief})
        return await propose(reading.brief, reading.plan, briefing, done)
    return Command(goto="research", update=done)


def _without_an_article(reading: Reading, request: Reply, state: State, done: Update) -> Next:
    """`state` has the brief as it was before this request."""
    if reading.job == "routine":
        idle = {"stage": "idle", "brief": blank()["brief"], "notices": [set_routine(request)]}
        return Command(goto="listen", update=done | idle)
    if reading.job == "small" or reading.is_command:
        return Command(goto="answer", update=done | _as_small_job(request, state))
    # A stated preference is answered by the line that says it was learned.
    learning = done["notices"]
    is_silent = reading.job == "side_talk" and state["talk"]  # a first message is always answered
    said = [] if is_silent else [_chat(reading)]
    answers = {"asked": state["asked"], "notices": learning or said}
    kept = {} if learning else {"brief": state["brief"] | {"files": request["uploads"]}}
    return Command(goto="listen", update=done | answers | kept)


async def _possible_guides(state: State, context: Context) -> dict[str, str]:
    """The names of this turn's files, by key. None, where nobody could confirm their rules."""
    keys = [] if context.options.unattended else [k for r in state["replies"] for k in r["uploads"]]
    return {key: file["name"] for key in keys if (file := await context.thread.uploads.get(key))}


def _with_guides_apart(state: State, reading: Reading, files: list[str]) -> State:
    """A guide that is to be followed from now on becomes rules, and is no source or draft."""
    guides = [key for n, key in enumerate(files, 1) if reading.states_rule and n in reading.guides]
    replies = [
        one | {"guides": own} if (own := [key for key in one["uploads"] if key in guides]) else one
        for one in state["replies"]
    ]
    others = [key for key in state["brief"]["files"] if key not in guides]
    return state | {"replies": replies, "brief": state["brief"] | {"files": others}}


async def _deadline(reading: Reading, state: State, context: Context) -> list[Notice]:
    if not reading.due:
        return []
    reply = state["replies"][-1]
    zone = reply.get("time_zone", "")
    problem = await set_deadline(reading.due, reply["by"]["id"], zone, context.thread)
    return [notice("deadline", problem=problem, text=reading.due)]


def _reply_with(answer: Notice, update: Update) -> Next:
    return Command(goto="listen", update=update | {"notices": [*update["notices"], answer]})


def _chat(reading: Reading) -> Notice:
    return notice("say", text=reading.reply) if reading.reply.strip() else notice("how_to_ask")


def _as_small_job(job: Reply, state: State) -> Update:
    """It starts no article, so its request is not kept as one's."""
    fresh = {"stage": "idle", "brief": blank()["brief"], "next": "listen"}
    return fresh | {"questions": [*state["questions"], job]}


async def _with_talk(state: State, context: Context) -> State:
    """A piece that builds on earlier small jobs gets their words, and their files as sources."""
    talk, brief = state["talk"][-EXCHANGES_SHOWN:], state["brief"]
    files = [key for one in talk for key in one.get("files", [])]
    await take_in(state["replies"][0] | {"text": "", "uploads": files}, state, context)
    notes = [
        f"Before the request, {one['by']}: {one['said']}\nYou: {one['answer']}" for one in talk
    ]
    return state | {"brief": brief | {"notes": [*brief["notes"], *notes]}}


def _may_ask(state: State, context: Context) -> bool:
    """A request gets one question at most."""
    return not (state["asked"] or context.options.unattended)


async def _with_request(state: State, context: Context) -> Brief:
    """The answer to the bot's question adds to the request, which stays its first sender's."""
    brief, replies = state["brief"], state["replies"]
    texts = [brief["request"], *(reply["text"] for reply in replies)]
    by = brief["by"] if brief["request"] else replies[0]["by"]
    files = [*(key for reply in replies for key in reply["uploads"]), *brief["files"]]
    brief = brief | {"request": "\n\n".join(filter(None, texts)), "by": by, "files": files}
    key = replies[0]["original"]
    if key and (article := await context.thread.uploads.get(key)):
        room = context.models.context_tokens // 4
        brief["original"] = clipped(without_references(article["text"]), room)
    return brief


async def _has_material(state: State, context: Context) -> bool:
    return bool(
        context.web
        or links_in(state["brief"]["request"])
        or await context.thread.sources(state["article"]).all()
        or await context.channel.library.all()
    )


def _prompt(
    briefing: Briefing,
    attachment: str,
    files: list[str],
    chats: list[str],
    has_material: bool,
    may_recall: bool,
) -> Prompt:
    state, context = briefing.state, briefing.context
    return briefing.prompt(
        "intake",
        temperature=0.5,
        max_tokens=briefing.reply_cap(PLAN_TOKENS),
        attachment=clipped(attachment, min(ATTACHMENT_TOKENS, context.models.context_tokens // 20)),
        files=files,
        chats=chats,
        has_material=has_material,
        has_past=may_recall,
        may_need_chat=may_need_chat(state["replies"]),
        now=clock.said_at(state["replies"][-1]),
        habits=briefing.style.habits(),
        asked=state["asked"],
        is_attended=not context.options.unattended,
        may_ask=_may_ask(state, context),
    )
