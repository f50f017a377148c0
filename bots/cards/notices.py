"""Cards for what the graph left to be said."""

from collections.abc import Sequence
from typing import Any

from agent.document.lengths import MAX_LENGTH
from agent.document.text import shortened
from agent.gates import REOPEN
from agent.state import Halt, Notice, Reply, has_work_left
from bots.cards.answers import answer_text
from bots.cards.approvals import approval_card
from bots.cards.diffs import as_read
from bots.cards.earlier import earlier_list, earlier_on_plan
from bots.cards.history import cited_messages
from bots.cards.plan import plan_card
from bots.cards.suggestions import settled_card, suggestions_card
from bots.cards.versions import credit, scores_card, version_card
from bots.delivery.card import RETRY, Card
from bots.messages import (
    Markdown,
    Words,
    as_markdown,
    bullets,
    joined,
    lines,
    paragraphs,
    quoted,
    titled,
)
from bots.threads.thread import Thread
from memory.articles import Passage

LONGEST_NAME, LONGEST_PASSAGE = 200, 900  # characters


async def card_for(notice: Notice, thread: Thread) -> Card:
    kind, values = notice["kind"], notice["values"]
    if "by" in values:
        values = values | {"name": values["by"]["name"]}
    match kind:
        case "plan":
            earlier = await earlier_on_plan(thread)
            return plan_card(thread.state, thread.words, earlier=earlier, **values)
        case "version":
            return await version_card(thread, **values)
        case "scores":
            return await scores_card(thread, **values)
        case "suggestions":
            return suggestions_card(thread.words, **values)
        case "suggestions_settled":
            return settled_card(thread.words, **values)
        case "stopped":
            return _stopped(thread)
        case "set_aside":
            return _set_aside(values["messages"], values["halt"], thread.words)
        case "offer":
            asked = _asked(thread.state["offered"])
            return Card(_requests(kind, asked, thread.words), buttons_for=REOPEN)
    pieces = await earlier_list(values.get("earlier", []), thread)
    card = await approval_card(kind, values, thread)
    return card or Card(paragraphs(_text(kind, values, thread.words), pieces))


def _text(kind: str, values: dict[str, Any], words: Words) -> Markdown:
    match kind:
        case "say" | "ask":
            return as_markdown(values["text"])
        case "answer":
            passages = (quoted_passage(passage, words) for passage in values["passages"])
            return paragraphs(
                answer_text(values, words),
                cited_messages(values.get("messages", []), words),
                *passages,
            )
        case "unreadable":
            return unreadable_text(values["name"], values["cause"], values["detail"], words)
        case "images_kept" | "images_kept_for_later":
            names = values["names"]
            return words(f"notice.{kind}", names=words.listed(names), count=len(names))
        case "unchanged":
            return words(f"unchanged.{values['why']}", words=values["words"])
        case "dropped" | "still_held":
            return _requests(kind, values["asked"], words)
        case "not_done":
            return titled(
                words("not_done.head"), [_not_done(one, words) for one in values["asked"]]
            )
        case "conflict":
            question = values["question"] or words("notice.which_request")
            how = words("notice.how_to_choose", name=values["asked"][-1]["name"])
            return paragraphs(_requests(kind, values["asked"], words), lines(question, how))
        case "unclear":
            question = values["question"] or words("notice.which_part")
            return words("notice.unclear", name=values["name"], question=question)
    return words(f"notice.{kind}", **values)


def _requests(kind: str, asked: Sequence[dict[str, str]], words: Words) -> Markdown:
    return paragraphs(words(f"notice.{kind}"), bullets(credit(one, words) for one in asked))


def _asked(replies: Sequence[Reply]) -> list[dict[str, str]]:
    return [{"name": reply["by"]["name"], "text": reply["text"]} for reply in replies]


def _not_done(asked: dict[str, str], words: Words) -> Markdown:
    why = asked["reason"] or words(f"not_done.{asked['cause'] or 'unplaced'}", limit=MAX_LENGTH)
    return words("not_done.line", request=credit(asked, words), why=why)


def _stopped(thread: Thread) -> Card:
    state, words = thread.state, thread.words
    asked = _asked(state["changes"])
    text = paragraphs(words("notice.stopped"), _requests("unmade", asked, words) if asked else "")
    return Card(text, buttons_for=RETRY if has_work_left(state) else "")


def halt_text(halt: Halt, words: Words) -> Markdown:
    detail = halt["detail"] and words("halt.detail", detail=halt["detail"])
    return joined(" ", [words(f"halt.{halt['cause']}"), detail])


def _set_aside(messages: Sequence[str], halt: Halt, words: Words) -> Card:
    named = bullets(words("halt.message", text=text) for text in messages if text)
    return Card(paragraphs(words("halt.set_aside", why=halt_text(halt, words)), named))


def halt_card(halt: Halt, words: Words) -> Card:
    return Card(lines(halt_text(halt, words), words("halt.kept")), buttons_for=RETRY)


def unreadable_text(name: str, cause: str, detail: str, words: Words) -> Markdown:
    why = words(f"unreadable.{cause}")
    why = words("unreadable.detail", why=why, detail=detail) if detail else why
    if cause == "ambiguous_number":  # nothing was left out, here or in the next
        return words("unreadable.both_readings", why=why)
    if cause == "unsure_encoding":
        return words("unreadable.guessed", why=why)
    key = "unreadable.named" if name else "unreadable.unnamed"
    return words(key, name=shortened(name, LONGEST_NAME), why=why)


def quoted_passage(passage: Passage, words: Words) -> Markdown:
    text = shortened(as_read(passage["text"]), LONGEST_PASSAGE)
    return quoted(words("sources.passage", title=passage["title"], text=text))
