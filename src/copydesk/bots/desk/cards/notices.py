"""Cards for what the graph left to be said."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from copydesk.agent.article.text import shortened
from copydesk.agent.gates import Gate
from copydesk.agent.state import Halt, Notice, has_work_left, title
from copydesk.bots.desk.cards import RETRY, Card, changes, status
from copydesk.bots.desk.cards.pieces import gate_buttons, gate_name, markdown_file, markdown_of
from copydesk.bots.desk.cards.plan import plan_card
from copydesk.bots.desk.cards.scores import scores_text
from copydesk.bots.desk.platform import Button
from copydesk.bots.desk.thread import Thread
from copydesk.bots.desk.words import (
    Markdown,
    Words,
    as_markdown,
    bullets,
    joined,
    lines,
    paragraphs,
    quoted,
)
from copydesk.memory.shapes import Version

Values = dict[str, Any]
LONGEST_REQUEST, LONGEST_PASSAGE = 200, 900


async def card_for(notice: Notice, thread: Thread) -> Card:
    kind, values = notice["kind"], notice["values"]
    if "by" in values:
        values = values | {"name": values["by"]["name"]}
    if kind in _CARDS:
        return await _CARDS[kind](values, thread)
    return Card(_approval_text(kind, values, thread) or _text(kind, values, thread.words))


def halt_text(halt: Halt, words: Words) -> Markdown:
    detail = halt["detail"] and words("halt.detail", detail=halt["detail"])
    return joined(" ", [words(f"halt.{halt['cause']}"), detail])


def halt_card(halt: Halt, words: Words) -> Card:
    return Card(lines(halt_text(halt, words), words("halt.kept")), (_retry_button(words),))


def unreadable_text(name: str, cause: str, detail: str, words: Words) -> Markdown:
    why = words(f"unreadable.{cause}")
    why = words("unreadable.detail", why=why, detail=detail) if detail else why
    return words(
        "unreadable.named" if name else "unreadable.unnamed", name=shortened(name, 200), why=why
    )


def _retry_button(words: Words) -> Button:
    return Button("retry", words("button.retry"), RETRY)


def _text(kind: str, values: Values, words: Words) -> Markdown:
    match kind:
        case "say" | "ask":
            return as_markdown(values["text"])
        case "answer":
            passages = (
                words(
                    "sources.passage",
                    title=one["title"],
                    text=shortened(one["text"], LONGEST_PASSAGE),
                )
                for one in values["passages"]
            )
            return paragraphs(Markdown(values["text"]), *map(quoted, passages))
        case "unreadable":
            return unreadable_text(values["name"], values["cause"], values["detail"], words)
        case "unchanged":
            return words(f"unchanged.{values['why']}", words=values["words"])
        case "conflict":
            requests = bullets(_credit("version.asked", one, words) for one in values["asked"])
            question = values["question"] or words("notice.which_request")
            return paragraphs(words("notice.conflict"), requests, question)
        case "unclear":
            question = values["question"] or words("notice.which_part")
            asking = words("notice.unclear", name=values["name"], question=question)
            return lines(asking, words("notice.held") if values["waiting"] else "")
    return words(f"notice.{kind}", **values)


def _approval_text(kind: str, values: Values, thread: Thread) -> Markdown | None:
    state, words = thread.state, thread.words
    what = gate_name(state["gate"], words)
    match kind:
        case "nothing_to_approve":
            return words("approval.nothing")
        case "already_final" | "confirm_gaps_above":
            return words(f"approval.{kind}", name=values["name"], what=what)
        case "not_an_approver":
            names = words.listed(values["names"])
            return words("approval.not_an_approver", name=values["name"], names=names)
        case "stale_approval":
            seen = Gate.parse(values["seen"])
            same_article = seen.article == state["article"]
            old = gate_name(values["seen"], words) if same_article else words("approval.earlier")
            key = "approval.stale" if seen.article else "approval.early"
            return words(key, name=values["name"], seen=old, what=what)
        case "approved_in_part":
            names = words.listed(approval["name"] for approval in state["approvals"])
            count, others = len(state["approvals"]), words.listed(values["others"])
            so_far = words(
                "approval.in_part", names=names, what=what, count=count, needed=values["needed"]
            )
            return joined(" ", [so_far, others and words("approval.waiting_for", names=others)])
    return None


def _credit(key: str, asked: dict[str, str], words: Words) -> Markdown:
    return words(key, name=asked["name"], text=shortened(asked["text"], LONGEST_REQUEST))


def _gate_of(version: Version, thread: Thread) -> str:
    return str(Gate(thread.state["article"], "draft", version["number"]))


async def _plan(values: Values, thread: Thread) -> Card:
    return plan_card(thread.state, thread.words, **values)


async def _version(values: Values, thread: Thread) -> Card:
    words, version = thread.words, await thread.version(values["number"])
    if thread.services.options.unattended:
        return Card()  # the caller prints the article
    file, shows = markdown_file(version), _gate_of(version, thread)
    if version["made_by"] == "writer":
        text, rest = Markdown(markdown_of(version)), words("version.rest_in_file")
        return Card(text, files=(file,), shows=shows, overflow=rest)
    if version["made_by"] == "import":
        head = words("version.head", number=version["number"], what=words("version.imported"))
        return Card(head, files=(file,), shows=shows)

    old = await thread.version(version["number"] - 1)
    diff, redline = await asyncio.to_thread(changes.details, old, version, words)
    restored = words("version.restored", number=version["restored"]) if version["restored"] else ""
    what = joined(" · ", [restored, changes.summary(old, version, words)])
    credit = "version.uploaded" if version["made_by"] == "upload" else "version.asked"
    head = lines(
        words("version.head", number=version["number"], what=what),
        *(_credit(credit, one, words) for one in version["asked"]),
        words("version.cleared") if values["cleared"] else "",
    )
    return Card(paragraphs(head, diff), files=(*redline, file), shows=shows)


async def _scores(values: Values, thread: Thread) -> Card:
    version = await thread.version(values["number"])
    review = await thread.review(version["number"])
    assert review is not None
    text = scores_text(
        version,
        review,
        thread.words,
        scores=values["scores"],
        rounds=values["rounds"],
        removed=len(values["removed"]),
    )
    if thread.services.options.unattended:
        return Card(text)
    whose = version["asked"][-1]["id"] if version["asked"] else thread.state["brief"]["by"]["id"]
    return Card(text, gate_buttons(_gate_of(version, thread), thread.words), ping=whose)


async def _confirm(values: Values, thread: Thread) -> Card:
    gate, words = thread.state["gate"], thread.words
    if not (buttons := gate_buttons(gate, words)):
        return Card(await status.status_text(thread))
    return Card(
        words("approval.confirm", name=values["name"], what=gate_name(gate, words)), buttons
    )


async def _confirm_gaps(values: Values, thread: Thread) -> Card:
    gate, words, gaps = thread.state["gate"], thread.words, values["gaps"]
    warning = words(
        "approval.confirm_gaps", name=values["name"], what=gate_name(gate, words), count=len(gaps)
    )
    return Card(paragraphs(warning, bullets(gaps[:20])), gate_buttons(gate, words), shows=gate)


async def _final(values: Values, thread: Thread) -> Card:
    state, words = thread.state, thread.words
    text = lines(
        words("approval.final", title=title(state)),
        joined(" · ", [status.signed(state, words), await status.usage(thread)]),
        words("approval.afterwards"),
    )
    file = markdown_file(await thread.version(state["version"]), final=True)
    return Card(text, files=(file,), shows=state["gate"])


async def _stopped(values: Values, thread: Thread) -> Card:
    is_paused = has_work_left(thread.state)
    return Card(thread.words("notice.stopped"), (_retry_button(thread.words),) if is_paused else ())


async def _waiting(values: Values, thread: Thread) -> Card:
    return Card(await status.status_text(thread), gate_buttons(thread.state["gate"], thread.words))


_CARDS: dict[str, Callable[[Values, Thread], Awaitable[Card]]] = {
    "plan": _plan,
    "version": _version,
    "scores": _scores,
    "confirm": _confirm,
    "confirm_gaps": _confirm_gaps,
    "final": _final,
    "stopped": _stopped,
    "waiting": _waiting,
}
