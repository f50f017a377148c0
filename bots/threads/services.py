"""What all threads share."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from agent.context import Options
from agent.graph import Graph
from agent.llm.client import Models
from agent.sources.fetching import Fetcher
from agent.sources.search import WebSearch
from bots.delivery.pacing import Pacer
from bots.inbox.access import Access
from bots.messages import Words
from bots.platform import Button, Platform
from bots.publishing.destination import Destination
from bots.tasks import BackgroundTasks
from bots.threads.drafts_ahead import DraftsAhead
from bots.threads.limits import Limits, Prices
from memory.storage import Storage


@dataclass(frozen=True)
class Services:
    storage: Storage
    graph: Graph
    models: Models
    platforms: Mapping[str, Platform]
    fetcher: Fetcher
    web: WebSearch | None
    options: Options
    access: Access
    limits: Limits
    prices: Prices | None
    ahead: DraftsAhead
    destinations: Mapping[str, Destination]
    publishers: Mapping[str, Access]  # the channels that may use each destination
    # Of a gate. Commands declare them.
    buttons_for: Callable[[str, Words, Collection[Destination]], tuple[Button, ...]]
    abilities: Sequence[str]  # the commands, as a model is told them
    pacer: Pacer = field(default_factory=Pacer)
    background: BackgroundTasks = field(default_factory=BackgroundTasks)
