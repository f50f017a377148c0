"""Commands that send a signed-off article to a site, and make it live there.

A model may read them from plain words. They then arrive as referrals, which only ever ask.
"""

import re
from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import wraps

from yarl import URL

from agent import clock
from agent.sources.fetching import links_in
from bots.cards.dates import moment_text
from bots.cards.publishing import failure_card, outcome_card, question_card, shown_address
from bots.commands.clearance import Declined, cleared
from bots.commands.confirmations import (
    ask,
    close,
    open_question,
    question_seen,
    was_shown,
    zone_for,
)
from bots.commands.declaration import ButtonSpec, Command, Declaration, Group, Handler
from bots.delivery.card import Card
from bots.events import Event
from bots.messages import Markdown, joined
from bots.publishing.destination import NeedsConfirmation, Obstacle, Refused, SiteError
from bots.publishing.posts import fingerprint
from bots.publishing.sending import Sender
from bots.publishing.times import WHEN, moment_in, zone_in
from bots.threads.thread import Thread
from bots.threads.time_zones import zone_named
from memory.publications import (
    BY_HAND,
    Confirmation,
    Publication,
    latest_confirmation,
    publications,
)

SITE = "wordpress|ghost|github|gitea|forgejo"
OTHER_NAMES = {"gitea": "github", "forgejo": "github"}
PUBLISHED_AT = r"(?:published at\b|已发布[于在到])[:：]?\s*"

commands = Group("publishing")


def _answered(decide: Callable[[Command, Event, Thread], Awaitable[Card]]) -> Handler:
    """A replay that finds its answer worded already posts that, and leaves the site alone."""

    @wraps(decide)
    async def handler(command: Command, event: Event, thread: Thread) -> None:
        key, question = f"{event.key}:answer", await latest_confirmation(thread.records)
        try:
            if await thread.records.outbox.get(key):
                card = Card()
            elif question and question["asked_in"] == event.key:
                card = question_card(question, event.sender.name, thread)
            else:
                card = await decide(command, event, thread)
        except Declined as declined:
            card = declined.card
        await thread.post(key, card)
        await thread.retire_buttons()

    return handler


async def _is_about_publishing(command: Command, event: Event, thread: Thread) -> bool:
    """Earlier on, "publish it" is a request or a yes. With a file, there is more to it."""
    state, zone = thread.state, zone_in(command.text)
    if event.attachments or (zone and not zone_named(zone)):
        return False
    can_be_meant = state["version"] and (thread.destinations or _site_in(command))
    return state["stage"] == "final" or bool(can_be_meant)


@commands.add(
    Declaration(
        "publish",
        rf"(?:publish(?: it| this)?|发布)(?:(?: to| on|到)? ?(?P<text>{SITE}))?",
        not_as_question=True,
        applies=_is_about_publishing,
        button=ButtonSpec(("final",), "primary", per_destination=True),
        inferable=True,
    )
)
@_answered
async def publish(command: Command, event: Event, thread: Thread) -> Card:
    sender = await cleared(_site_in(command), event, thread)
    if event.kind == "referral":
        return await ask("save", sender, event, thread)
    return await _save(sender, event, thread)


@commands.add(
    Declaration(
        "go_live",
        rf"(?:go live|上线)(?: now)?(?:(?: on|到)? ?(?P<text>{SITE}))?",
        not_as_question=True,
        applies=_is_about_publishing,
        inferable=True,
    )
)
@commands.add(
    Declaration(
        "schedule",
        r"(?:schedule(?: it)?|定时发布)(?: on)?"
        rf"(?: ?(?P<text>(?:(?:{SITE}) )?(?:(?:for|on|at) )?{WHEN}))?",
        not_as_question=True,
        applies=_is_about_publishing,
        inferable=True,
    )
)
@_answered
async def go_live(command: Command, event: Event, thread: Thread) -> Card:
    sender = await cleared(_site_in(command) or await _sent_to(command, thread), event, thread)
    at = await _time_in(command, event, thread) if command.name == "schedule" else None
    return await _go_live(sender, at, event, thread)


async def _has_question(command: Command, event: Event, thread: Thread) -> bool:
    return bool(await open_question(event, thread))


@commands.add(
    Declaration(
        "confirm",
        "confirm|confirmed|确认",
        not_as_question=True,
        applies=_has_question,
        button=ButtonSpec(("publishing",), "success"),
        is_in_help=False,
    )
)
@_answered
async def confirm(command: Command, event: Event, thread: Thread) -> Card:
    if event.kind == "referral":  # such as the rest of a message that a model has split
        raise Declined(thread.words("publish.how_to_confirm"))
    question = await question_seen(event, thread)
    sender = await cleared(question["destination"], event, thread)
    if question["fingerprint"] != fingerprint(sender.post):
        raise Declined(thread.words("publish.details_changed", name=event.sender.name))
    if question["action"] == "save":
        return await _save(sender, event, thread, question)
    zone = clock.zone(question["time_zone"])
    at = datetime.fromisoformat(question["at"]).astimezone(zone) if question["at"] else None
    return await _go_live(sender, at, event, thread, question)


@commands.add(
    Declaration(
        "not now",
        "not now|暂不",
        applies=_has_question,
        button=ButtonSpec(("publishing",)),
        inferable=True,
        is_in_help=False,
    )
)
@_answered
async def not_now(command: Command, event: Event, thread: Thread) -> Card:
    """Anybody may say no, and whichever question they saw."""
    if not (question := await open_question(event, thread)):
        raise Declined(thread.words("publish.closed", name=event.sender.name))
    await close(question, event, thread)
    return Card(thread.words("publish.withdrawn"))


async def _is_an_address(command: Command, event: Event, thread: Thread) -> bool:
    """Before the sign-off, it may be a fact for the piece."""
    return thread.state["stage"] == "final" and bool(links_in(command.text))


@commands.add(
    Declaration(
        "published_at",
        opening=PUBLISHED_AT,
        opening_unless=lambda text: not re.fullmatch(rf"{PUBLISHED_AT}\S+", text, re.IGNORECASE),
        applies=_is_an_address,
        inferable=True,
    )
)
@_answered
async def published_at(command: Command, event: Event, thread: Thread) -> Card:
    state, words = thread.state, thread.words
    if state["stage"] != "final":
        return Card(words("publish.address_too_early"))
    try:  # the last, since a link's label may be a shortened address
        address = str(URL(links_in(command.text)[-1], encoded=True).with_user(None))
    except (IndexError, ValueError):
        return Card(words("publish.address_usage"))
    if event.kind == "referral" and not _was_said(address, thread):
        return Card(words("publish.address_usage"))
    publication = Publication(
        version=state["version"],
        fingerprint="",
        event=event.key,
        address=address,
        live_from=0,
        remote={},
    )
    await publications(thread.records, state["article"]).put(BY_HAND, publication)
    return Card(words("publish.address_kept", address=shown_address(address)))


def _was_said(address: str, thread: Thread) -> bool:
    """A model may add the scheme to an address, but not make one up."""
    bare = address.partition("://")[2].rstrip("/")
    return any(bare in exchange["said"] for exchange in thread.state["talk"])


def _site_in(command: Command) -> str:
    found = re.match(SITE, command.text.casefold())
    return OTHER_NAMES.get(found[0], found[0]) if found else ""


async def _sent_to(command: Command, thread: Thread) -> str:
    """The site that holds the article, where a channel has several."""
    sent = await publications(thread.records, thread.state["article"]).all()
    names = [name for name, one in thread.destinations.items() if name in sent and one.can_go_live]
    if len(names) > 1:
        typed = "go live {}" if command.name == "go_live" else "schedule {} …"
        choices = thread.words.listed(Markdown(f"`{typed.format(name)}`") for name in names)
        raise Declined(thread.words("publish.which_live", choices=choices))
    return next(iter(names or (name for name in thread.destinations if name in sent)), "")


async def _time_in(command: Command, event: Event, thread: Thread) -> datetime:
    words, named = thread.words, zone_in(command.text)
    zone = zone_named(named) if named else await zone_for(event, thread)
    if not (at := moment_in(command.text, clock.zone(zone))):
        raise Declined(words("publish.time_usage"))
    if not zone:
        problem = words("time_zone.unknown", text=named) if named else words("time_zone.ask")
        raise Declined(joined(" ", [problem, words("publish.ask_again")]))
    return at


async def _save(
    sender: Sender, event: Event, thread: Thread, question: Confirmation | None = None
) -> Card:
    confirmed: tuple[Obstacle, ...] = ()
    while True:
        try:
            record = await sender.save(event.key, confirmed)
        except NeedsConfirmation as needed:
            if confirmed or not was_shown(needed.record, question):
                return await ask("save", sender, event, thread, needed.record)
            confirmed = needed.obstacles
        except SiteError as error:
            return failure_card(error, sender.destination, thread.words)
        else:
            break
    await close(question, event, thread)
    publication, zone = await sender.publication(), await zone_for(event, thread)
    is_new = bool(publication and publication["event"] == event.key)
    return outcome_card(record, sender.destination, thread, zone=zone, is_new=is_new)


async def _go_live(
    sender: Sender,
    at: datetime | None,
    event: Event,
    thread: Thread,
    question: Confirmation | None = None,
) -> Card:
    words, destination = thread.words, sender.destination
    if not destination.can_go_live:
        raise Declined(words("site_failure.unsupported", site=destination.label))
    publication = await sender.publication()
    if not publication or publication["fingerprint"] != fingerprint(sender.post):
        key = "publish.site_is_behind" if publication else "publish.draft_first"
        raise Declined(words(key, site=destination.label), thread.state["gate"])
    try:
        record = await sender.look()
        if not record or record["status"] == "gone":
            raise Refused("gone")
        starts = record.get("goes_live_at")
        is_done = record["status"] == "live" or (starts and datetime.fromisoformat(starts) == at)
        if not is_done:
            if at and at <= clock.now():  # a site would make it live at once
                raise Declined(words("publish.time_passed", when=moment_text(at, words)))
            if not was_shown(record, question):
                return await ask("go_live", sender, event, thread, record, at)
            record = await sender.go_live(record, at)
    except SiteError as error:
        return failure_card(error, destination, words)
    await close(question, event, thread)
    zone = await zone_for(event, thread, at)
    return outcome_card(record, destination, thread, zone=zone, is_new=bool(question))
