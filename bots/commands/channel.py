"""Commands about the team's work as a whole."""

import re

from bots.cards.common import gate_name
from bots.cards.deadlines import due_text
from bots.commands.declaration import Command, Declaration, Group
from bots.commands.privately import answer_privately
from bots.events import Event, Place
from bots.messages import Markdown, Words, bullets, joined
from bots.platform import Refused
from bots.threads.thread import Thread
from memory.channels import Approvers
from memory.deadlines import deadlines
from memory.inbox import ThreadRow

MOST_ARTICLES = 25
USUAL_REMINDER_HOURS = 24

commands = Group("team")


@commands.add(Declaration("articles", "articles|文章列表", inferable=True))
async def articles(command: Command, event: Event, thread: Thread) -> None:
    """In private, because others in this channel may not see all that the asker does."""
    inbox, words, here = thread.services.storage.inbox, thread.words, thread.place
    busy = set(await inbox.busy_threads()) - {here.id}
    due = await deadlines(thread.records.store).all()
    entries: list[Markdown] = []
    for row in sorted(await inbox.threads(), key=lambda row: row.summary.get("stage") == "final"):
        place = Place.model_validate_json(row.place)
        if (place.platform, place.workspace) != (here.platform, here.workspace):
            continue
        if row.summary.get("title") and (link := await _link_for(event, place, thread)):
            stage = words("articles.working") if row.id in busy else _standing(row, words)
            if deadline := due.get(row.id):
                stage = joined(" · ", [stage, due_text(deadline, words)])
            entries.append(
                words("articles.line", title=row.summary["title"], stage=stage, link=link)
            )
        if len(entries) == MOST_ARTICLES:
            break
    await answer_privately(event, thread, bullets(entries) or words("articles.none"))


async def _link_for(event: Event, place: Place, thread: Thread) -> Markdown | None:
    try:
        if await thread.platform.can_see(place, event.sender.id):
            return Markdown(await thread.platform.link(place))
    except Refused:  # the thread or its channel is gone
        pass
    return None


def _standing(row: ThreadRow, words: Words) -> Markdown:
    if row.summary["stage"] == "final":
        return words("articles.final")
    if row.summary["is_paused"]:
        return words("articles.paused")
    what = gate_name(row.summary["gate"], words)
    return words("articles.turn", what=what, names=words.listed(row.summary["waiting_for"]))


@commands.add(
    Declaration(
        "approvers",
        r"(?:approvers|审批人)"
        r"(?:[:：]? ?(?P<text>(?:\d[^@]*)?@.+|\d+|anyone|off|none|任何人))?",
        who="admins_to_change",
        inferable=True,
    )
)
async def approvers(command: Command, event: Event, thread: Thread) -> None:
    words = thread.words
    if command.text:
        wanted = _approvers_in(command.text, event)
        if wanted is None:
            await thread.answer(event, words("approvers.usage"))
            return
        if 0 < (count := len(wanted["people"])) < wanted["needed"]:
            refusal = words("approvers.impossible", needed=wanted["needed"], count=count)
            await thread.answer(event, refusal)
            return
        await thread.channel.set_approvers(wanted)
    current = await thread.channel.approvers()
    key = "approvers.named" if current["people"] else "approvers.anyone"
    names = words.listed(current["people"].values())
    await thread.answer(event, words(key, count=current["needed"], names=names))


def _approvers_in(text: str, event: Event) -> Approvers | None:
    """None if a name was typed and not picked as a mention, or if no approval would be needed."""
    people = {person.id: person.name for person in event.mentions}
    for name in sorted(people.values(), key=len, reverse=True):
        text = text.replace(f"@{name}", "")
    if re.search(r"\b(?:all|both)\b|全部|都", text, re.IGNORECASE):
        needed = len(people)
    else:
        needed = int(next(iter(re.findall(r"\d{1,4}", text)), 1))
    return Approvers(people=people, needed=needed) if needed and "@" not in text else None


@commands.add(
    Declaration(
        "reminders",
        r"(?:reminders?|提醒)(?: ?(?P<text>on|off|开启|关闭|\d{1,4}) ?(?:h|hours?|小时)?)?",
        who="admins_to_change",
        inferable=True,
    )
)
async def reminders(command: Command, event: Event, thread: Thread) -> None:
    if command.text:
        is_on = command.text.casefold() in ("on", "开启")
        await thread.channel.set_reminder_hours(USUAL_REMINDER_HOURS if is_on else command.number)
    hours = await thread.channel.reminder_hours()
    await thread.answer(
        event, thread.words("reminders.on" if hours else "reminders.off", count=hours)
    )
