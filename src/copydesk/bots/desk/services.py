"""What all threads share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from copydesk.agent.context import Options
from copydesk.agent.graph import Graph
from copydesk.agent.models.door import Models
from copydesk.agent.sources.fetching import Fetcher
from copydesk.agent.sources.search import WebSearch
from copydesk.bots.desk.ahead import DraftsAhead
from copydesk.bots.desk.doubles import Doubles
from copydesk.bots.desk.pacing import Pacer
from copydesk.bots.desk.platform import Platform
from copydesk.bots.desk.policy import Access, Limits, Prices
from copydesk.memory.storage import Storage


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
