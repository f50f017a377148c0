"""Commands about how the final is handed over. None of them touches the text or its approvals."""

import re
from typing import cast

from agent.document.markdown import plain
from agent.document.slugs import slug_of
from agent.document.structure import text_of
from agent.final import details as final
from bots.cards import finals
from bots.commands.declaration import Command, Declaration, Group
from bots.delivery.card import Card
from bots.events import Event
from bots.messages import Markdown, Words, lines, paragraphs
from bots.threads.thread import Thread
from memory.finals import Citations, Field, Value

IN_CHINESE = {
    "链接": "links",
    "脚注": "footnotes",
    "编号": "numbers",
    "无": "none",
    "自动": "auto",
    "纯文本": "text",
    "网址名": "slug",
    "描述": "description",
    "标签": "tags",
}
_STYLES = "links|footnotes|numbers|none|链接|脚注|编号|无"
_QUOTED = re.compile(r'"([^"]*)"|“([^“”]*)”')

commands = Group("final")


def _keyword(typed: str) -> str:
    return IN_CHINESE.get(typed.strip(), typed.strip().casefold())


async def _has_article(event: Event, thread: Thread) -> bool:
    """A plan counts. If there is none, the sender is told."""
    if not (has_one := bool(thread.state["plan"] or thread.state["version"])):
        await thread.answer(event, thread.words("notice.no_draft"))
    return has_one


@commands.add(
    Declaration(
        "set",
        opening=r"(?:set +|设置 ?)(?=(?:slug|description|tags|网址名|描述|标签) *[:：])",
        opening_unless=lambda text: "\n" in text,  # the next line may ask for something else
        inferable=True,
    )
)
async def set_field(command: Command, event: Event, thread: Thread) -> None:
    if not await _has_article(event, thread):
        return
    name, typed = re.split("[:：]", command.text, maxsplit=1)
    field, state = cast(Field, _keyword(name)), thread.state
    value = value_of(field, typed)
    if refusal := _refusal(field, value, typed, thread.words):
        await thread.answer(event, refusal)
        return
    await final.choose(field, value, state, thread.records)
    details = await finals.details_in(thread)
    is_in_file = field in final.own_fields(text_of(state["draft"]["sections"]))
    is_final = state["stage"] == "final"
    files = await finals.final_files(thread, details) if is_in_file and is_final else ()
    is_awaited = not is_final and not (details.description and details.tags)
    text = lines(
        finals.site_text(details, thread.words),
        thread.words("final.rest_at_sign_off") if is_awaited else "",
    )
    await thread.post(f"{event.key}:answer", Card(text, files=files))


def value_of(field: Field, typed: str) -> Value:
    """Without the formatting or quotation marks that it was typed in. `none` empties it."""
    text = _unquoted(" ".join(plain(typed).split()))
    if field == "slug":
        return slug_of(text.rstrip("/").rpartition("/")[2])  # also of a whole address
    text = "" if _keyword(text) == "none" else text
    if field == "description":
        return text
    return final.distinct_tags(map(_unquoted, re.split("[,;，；、]| (?=#)", text.strip("[]"))))


def _unquoted(text: str) -> str:
    found = _QUOTED.fullmatch(text.strip())
    return found[1] or found[2] or "" if found else text


def _refusal(field: Field, value: Value, typed: str, words: Words) -> Markdown | None:
    if not typed.strip() or (field == "slug" and not value):
        return words("final.usage")
    if isinstance(value, list):
        fits = len(value) <= final.MOST_TAGS and all(len(t) <= final.LONGEST_TAG for t in value)
        refusal = words("final.too_many_tags", most=final.MOST_TAGS, limit=final.LONGEST_TAG)
        return None if fits else refusal
    limit = final.LONGEST_SLUG if field == "slug" else final.LONGEST_DESCRIPTION
    return (
        words(f"final.{field}_too_long", size=len(value), limit=limit)
        if len(value) > limit
        else None
    )


@commands.add(
    Declaration(
        "citations",
        rf"(?:citations\b|引用)(?:[:：]| as)? ?(?P<text>{_STYLES})",
        not_as_question=True,
        inferable=True,
    )
)
async def citations(command: Command, event: Event, thread: Thread) -> None:
    await _change_form("citations", _keyword(command.text), event, thread)


@commands.add(
    Declaration(
        "final",
        r"(?:final as (?:plain )?|定稿用 ?)(?P<text>text|markdown|纯文本)",
        not_as_question=True,
        inferable=True,
    )
)
async def final_as(command: Command, event: Event, thread: Thread) -> None:
    await _change_form("format", _keyword(command.text), event, thread)


async def _change_form(field: Field, value: str, event: Event, thread: Thread) -> None:
    """A final is posted again, in its new form."""
    if not await _has_article(event, thread):
        return
    state, words = thread.state, thread.words
    await final.choose(field, value, state, thread.records)
    if state["stage"] != "final":
        await thread.answer(event, words("final.will_have", form=words(f"final_form.{value}")))
        return
    version, details = await thread.version(state["version"]), await finals.details_in(thread)
    is_moot = field == "citations" and not version["passages"]
    text = paragraphs(
        words("final.no_citations")
        if is_moot
        else await finals.form_text(version, details, thread),
        finals.text_to_copy(version, details, thread),
    )
    files = () if is_moot else await finals.final_files(thread, details)
    await thread.post(f"{event.key}:answer", Card(text, files=files))


@commands.add(
    Declaration(
        "channel_citations",
        rf"(?:channel citations\b|频道引用)(?:(?:[:：]| as)? ?(?P<text>{_STYLES}|auto|自动))?",
        not_as_question=True,
        who="admins_to_change",
        inferable=True,
    )
)
async def channel_citations(command: Command, event: Event, thread: Thread) -> None:
    if wanted := _keyword(command.text):
        await thread.channel.set_citations(None if wanted == "auto" else cast(Citations, wanted))
    words, style = thread.words, await thread.channel.citations()
    form = words(f"final_form.{style or 'auto'}")
    await thread.answer(event, words("final.channel", form=form))
