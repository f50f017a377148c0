"""One chat thread, for the length of a turn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from langchain_core.runnables import RunnableConfig

from agent.context import Cancellation, Context
from agent.editing.suggestions import latest_gate
from agent.gates import REOPEN
from agent.state import State, blank, has_work_left
from agent.style.guides import open_proposals
from agent.upgrade import upgraded
from bots.delivery.card import NOTHING, RETRY, Card
from bots.delivery.sending import Delivery
from bots.events import Event, Person, Place, Receive
from bots.export.versions import read_back
from bots.messages import Markdown, Words
from bots.platform import Button, Platform
from bots.publishing.destination import Destination
from bots.threads.services import Services
from bots.threads.spending import Account
from memory.articles import Review, Version
from memory.channels import ChannelRecords
from memory.excerpts import held_requests
from memory.publications import open_confirmations
from memory.routines import Routines
from memory.threads import ThreadRecords

# A model is told of these only while they mean something, and learns of the question by them.
_ANSWERS = (
    "`confirm` is a yes to what you have just asked about publishing (only when typed or clicked)",
    "`not now` is a no to it",
)


@dataclass
class Thread:
    services: Services
    place: Place
    receive: Receive  # for events that a turn makes
    latest_text: str  # decides the bot's language until there is a request
    state: State = field(default_factory=blank)
    interrupt: str = ""  # the id of the pause that the graph waits at, if it does
    next_step: str = ""
    has_checkpoint: bool = False
    is_asking: bool = False  # for a confirmation about publishing, as the turn began
    doing: Markdown = NOTHING  # the work in hand
    reading: Cancellation = field(default_factory=lambda: Cancellation(math.inf))  # of files

    @property
    def platform(self) -> Platform:
        return self.services.platforms[self.place.platform]

    @property
    def records(self) -> ThreadRecords:
        return ThreadRecords(self.services.storage.store, self.place.id)

    @property
    def channel(self) -> ChannelRecords:
        return ChannelRecords(self.services.storage.store, self.place.channel_key)

    @property
    def delivery(self) -> Delivery:
        outbox, ledger = self.records.outbox, self.records.ledger
        pacer, background = self.services.pacer, self.services.background
        return Delivery(
            self.platform, self.place, outbox, ledger, pacer, background, self.buttons_for
        )

    @property
    def words(self) -> Words:
        return Words.answering(self.state["brief"]["request"] or self.latest_text)

    @property
    def config(self) -> RunnableConfig:
        return {"configurable": {"thread_id": self.place.id}}

    @property
    def destinations(self) -> dict[str, Destination]:
        """Those that this channel may publish to, by name."""
        services, anybody = self.services, Person(id="")
        return {
            name: destination
            for name, destination in services.destinations.items()
            if services.publishers[name].serves(anybody, self.place)
        }

    def buttons_for(self, gate: str) -> tuple[Button, ...]:
        return self.services.buttons_for(gate, self.words, self.destinations.values())

    async def load(self) -> None:
        snapshot = await self.services.graph.aget_state(self.config)
        self.has_checkpoint = bool(snapshot.values)
        self.state = upgraded(snapshot.values)
        self.interrupt = snapshot.interrupts[0].id if snapshot.interrupts else ""
        self.next_step = snapshot.next[0] if snapshot.next else ""
        self.is_asking = bool(await self._open_confirmations())

    async def _open_confirmations(self) -> list[str]:
        is_possible = self.state["stage"] == "final" and self.services.destinations
        return await open_confirmations(self.records, self.state["gate"]) if is_possible else []

    async def pause_with(self, update: Mapping[str, object]) -> None:
        """Bring the graph straight to its pause, dropping any step that was due."""
        context = self.context(self.account(""))  # no model is called on the way
        await self.services.graph.ainvoke(
            cast(State, update), self.config, context=context, durability="sync"
        )
        await self.load()

    async def version(self, number: int) -> Version:
        return await self.records.version(self.state["article"], number)

    async def review(self, number: int) -> Review | None:
        return await self.records.reviews(self.state["article"]).get(str(number))

    async def post(self, key: str, card: Card) -> None:
        await self.delivery.post(key, card, self.words)

    async def answer(self, event: Event, text: Markdown, *, part: str = "answer") -> None:
        await self.post(f"{event.key}:{part}", Card(text))

    async def promise(self, event: Event, text: Markdown) -> None:
        """Fix the coming `answer`, ahead of a change after which a replay would word another."""
        await self.delivery.promise(f"{event.key}:answer", Card(text))

    async def retire_buttons(self, *also_live: str) -> None:
        """Take the buttons off the cards that no longer wait for an answer."""
        gate, retry = self.state["gate"].removesuffix("!"), [RETRY] * has_work_left(self.state)
        suggested = self.state["suggestions"] and self.state["stage"] == "draft"
        live = [gate, *retry, *also_live, *await open_proposals(self.records)]
        live += await self._open_confirmations()
        live += await held_requests(self.records).all()
        live += [REOPEN] * bool(self.state["offered"])
        if proposal := await Routines(self.records.store).proposals.get(self.place.id):
            live.append(proposal["gate"])
        await self.delivery.retire_buttons(live + [str(latest_gate(self.state))] * bool(suggested))

    def account(self, person_key: str) -> Account:
        return Account(self.records, self.state["article"], person_key, self.services.limits)

    def context(self, account: Account) -> Context:
        services = self.services
        return Context(
            models=services.models.metered(account),
            store=services.storage.store,
            thread=self.records,
            channel=self.channel,
            fetcher=services.fetcher,
            web=services.web,
            options=services.options,
            cancellation=Cancellation(services.limits.turn_seconds),
            read_back=partial(read_back, self.records),
            abilities=[*services.abilities, *(_ANSWERS if self.is_asking else ())],
        )
