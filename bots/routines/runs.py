"""Running a routine.

A run that is due goes into the inbox of the thread where its routine was set, under a key made of
the routine and the time. So it is stored once and taken by one worker, like any message.
"""

import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from agent import clock
from agent.past.using import use_format_of
from agent.routines.schedule import latest_run, next_run, period_start
from bots.cards.dates import moment_text
from bots.cards.history import reading_text, refusal_text
from bots.cards.routines import local_time, proposal_card, run_title, source_names
from bots.conversations import CannotRead
from bots.delivery.card import Card
from bots.events import Event, Person, Place
from bots.history.reading import keep
from bots.messages import Markdown, Words, joined
from bots.platform import Refused
from bots.routines.proposals import gate_for
from bots.routines.sources import read_sources
from bots.threads.thread import Thread
from memory.routines import OPENED_FOR, Proposal, Routine, Routines, Run, Runs, Source, run_records

ROUTINE = "routine"  # stands in for a gate, on the event of a run
THREADS_KEPT = 60  # among which the last approved piece is looked for


async def runs_due(routines: Routines) -> AsyncIterator[Event]:
    runs = await routines.runs.all()
    for routine in (await routines.confirmed.all()).values():
        if due := _due(routine, runs.get(routine["id"])):
            yield Event(
                # A run that had to wait for a confirmation comes again after it.
                key=f"{ROUTINE}:{routine['id']}:{due:.0f}:{routine['confirmed_at']}",
                kind="reminder",
                place=Place.model_validate_json(routine["place"]),
                sender=Person(id=""),
                text=f"{routine['id']} {due}",
                sent_at=time.time(),
                to_bot=True,  # so that its thread is followed again, if retention has deleted it
                gate=ROUTINE,
            )


def _due(routine: Routine, runs: Runs | None) -> float:
    """When the latest run that has yet to be made was due, or 0."""
    if routine["paused_at"]:
        return 0
    after = _settled_until(routine, runs)
    return latest_run(routine["schedule"], after=after, until=clock.now().timestamp())


def _is_owed(due: float, routine: Routine, runs: Runs | None) -> bool:
    """Unless it was paused or changed, or a later run is due. A clock set back is no reason."""
    is_open = not routine["paused_at"] and due > _settled_until(routine, runs)
    return is_open and _due(routine, runs) <= due


def _settled_until(routine: Routine, runs: Runs | None) -> float:
    return max(routine["active_from"], runs["last_due"] if runs else 0)


async def is_first_draft_of_run(thread: Thread) -> bool:
    """Whether nobody is there to answer a question, or to approve a plan."""
    state = thread.state
    is_fresh = state["article"] == 1 and not state["plans"] and not state["version"]
    return is_fresh and bool(await run_records(thread.records).get(OPENED_FOR))


async def run_routine(event: Event, home: Thread) -> None:
    routines, (routine_id, due) = Routines(home.records.store), event.text.split()
    if not (routine := await routines.confirmed.get(routine_id)):
        return
    runs, run = await routines.runs.get(routine_id), await run_records(home.records).get(event.key)
    if not run:
        if not _is_owed(float(due), routine, runs):
            return
        run = Run(since=_since(routine, runs), until=max(clock.now().timestamp(), float(due)))
        await run_records(home.records).put(event.key, run)
    elif runs and runs["last_due"] >= float(due):
        return
    home.latest_text = routine["request"]  # for the language of any buttons
    threads = await _Running(routine, run, event, home).make(runs["threads"] if runs else [])
    if threads is not None and await routines.confirmed.get(routine_id):
        made = Runs(last_due=float(due), covered_until=run["until"], threads=threads[:THREADS_KEPT])
        await routines.runs.put(routine_id, made)


def _since(routine: Routine, runs: Runs | None) -> float:
    if runs:
        return runs["covered_until"]
    first = next_run(routine["schedule"], routine["active_from"])
    return period_start(routine["schedule"], first.timestamp())


@dataclass(frozen=True)
class _Running:
    routine: Routine
    run: Run
    event: Event
    home: Thread

    async def make(self, threads: list[str]) -> list[str] | None:
        """The threads of the routine's runs, now with this one's. None if it had to pause."""
        routine, own_threads = self.routine, [*threads, self.home.place.id]
        try:
            asking = await self._as_owner()
            material = await read_sources(routine, self.run, threads, asking, self.home)
            if material.needs_confirmation:
                await self._ask_again(material.sources, asking.place)
                return None
            if routine["sources"] and not material.excerpts:
                await self._tell(Card(self._says("nothing_new")))
                return threads
            thread = await self._open_thread()
        except (CannotRead, Refused) as error:
            why = refusal_text(error, self._words) if isinstance(error, CannotRead) else str(error)
            await self._pause(Card(self._says("cannot_run", why=why), ping=self._owner))
            return None
        await run_records(thread.records).put(OPENED_FOR, self.run)
        await use_format_of(own_threads, channel=thread.channel, run=thread.records)
        excerpts = await keep(material.excerpts, thread.records, asking.key)
        read = reading_text(material.excerpts, [], self._words, goes_on=True)
        about = Card(joined(" ", [self._says("opened"), read]), ping=self._owner)
        await thread.post(f"{self.event.key}:about", about)
        await thread.receive(
            asking.model_copy(update={"place": thread.place, "excerpts": excerpts})
        )
        return [thread.place.id, *threads]

    @property
    def _words(self) -> Words:
        return Words(self.routine["language"])

    @property
    def _owner(self) -> str:
        return self.routine["owner"]["id"]

    def _says(self, name: str, **values: str) -> Markdown:
        routine, words = self.routine, self._words
        return words(
            f"routine.{name}",
            number=routine["number"],
            title=routine["title"],
            name=routine["owner"]["name"],
            sources=source_names(routine["sources"], words),
            since=moment_text(local_time(self.run["since"], routine), words),
            **values,
        )

    async def _as_owner(self) -> Event:
        """The request, from the owner as they are now. Raises `Refused` if they are not served."""
        request = Event(
            key=f"{self.event.key}:request",
            kind="referral",
            place=self.home.place,
            sender=Person(id=self._owner),
            text=self.routine["request"],
            sent_at=time.time(),
            to_bot=True,
            read_as="new_piece",  # and so never a command, whatever its words
        )
        asking = await self.home.platform.refresh(request)
        if not (
            asking
            and self.home.services.access.serves(asking.sender, asking.place)
            and await self.home.platform.can_see(asking.place, self._owner)
        ):
            raise Refused(self._words("routine.no_access"))
        sender = asking.sender.model_copy(update={"time_zone": self.routine["schedule"]["zone"]})
        return asking.model_copy(update={"sender": sender})

    async def _open_thread(self) -> Thread:
        home, title = self.home, run_title(self.routine, self.run["until"])
        place = await home.platform.branch(home.place, self.event.key, title, self.event.sent_at)
        if place is None:
            raise Refused(self._words("routine.needs_threads"))
        return Thread(home.services, place, home.receive, self.routine["request"])

    async def _tell(self, card: Card) -> None:
        """In the routine's own thread or, if that was deleted, in one that takes its place."""
        try:
            await self.home.post(f"{self.event.key}:answer", card)
        except Refused:
            thread = await self._open_thread()
            await Routines(thread.records.store).move(
                self.routine["id"], thread.place.id, thread.place.model_dump_json()
            )
            await thread.post(f"{self.event.key}:answer", card)

    async def _pause(self, card: Card) -> None:
        confirmed = Routines(self.home.records.store).confirmed
        if routine := await confirmed.get(self.routine["id"]):
            await confirmed.put(routine["id"], routine | {"paused_at": self.run["until"]})
            await self._tell(card)

    async def _ask_again(self, sources: list[Source], place: Place) -> None:
        proposals, routine = Routines(self.home.records.store).proposals, self.routine
        proposal = Proposal(
            gate=gate_for(self.event),
            owner=routine["owner"]["key"],
            said=[],
            said_at=self.event.sent_at,
            routine=routine | {"sources": sources, "place": place.model_dump_json()},
            remark="",
        )
        await proposals.put(self.home.place.id, proposal)
        card = proposal_card(proposal, lead=self._says("turned_private"))
        await self._pause(replace(card, ping=self._owner))
