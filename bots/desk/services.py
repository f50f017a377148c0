"""What all threads share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from agent.context import Options
from agent.graph import Graph
from agent.llm.client import Models
from agent.sources.fetching import Fetcher
from agent.sources.search import WebSearch
from bots.desk.ahead import DraftsAhead
from bots.desk.doubles import Doubles
from bots.desk.pacing import Pacer
from bots.desk.platform import Platform
from bots.desk.policy import Access, Limits, Prices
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
    pacer: Pacer = field(default_factory=Pacer)
    doubles: Doubles = field(default_factory=Doubles)
