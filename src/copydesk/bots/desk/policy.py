"""Who is served, and how much."""

from dataclasses import dataclass

from copydesk.bots.desk.events import Person, Place

DIRECT = "dm"  # on a list of channels or workspaces, it stands for direct messages


@dataclass(frozen=True)
class Access:
    """An empty list allows all."""

    workspaces: frozenset[str] = frozenset()
    channels: frozenset[str] = frozenset()
    people: frozenset[str] = frozenset()
    roles: frozenset[str] = frozenset()
    admins: frozenset[str] = frozenset()
    outsiders: bool = False
    bots: bool = False

    def serves(self, person: Person, place: Place) -> bool:
        if place.platform == "terminal":
            return True  # whoever can run the command owns the data
        channel = DIRECT if place.audience == "direct" else place.channel
        is_named = person.id in self.people | self.admins or bool(self.roles & set(person.roles))
        return (
            (not self.workspaces or place.workspace in self.workspaces)
            and (not self.channels or channel in self.channels)
            and (is_named or not (self.people or self.roles))
            and (self.outsiders or not person.is_outsider or person.id in self.people)
            and (self.bots or not person.is_bot or person.id in self.people)
        )

    def is_admin(self, person: Person, place: Place) -> bool:
        """Without a list of its own, Copydesk takes the platform's word."""
        if self.admins and place.platform != "terminal":
            return person.id in self.admins
        return person.is_admin


@dataclass(frozen=True)
class Limits:
    """0 lifts a limit on tokens or on running articles."""

    request_characters: int = 30_000
    running_articles: int = 3
    article_tokens: int = 2_000_000
    daily_tokens: int = 5_000_000
    turn_seconds: float = 3600


@dataclass(frozen=True)
class Price:
    """For a million tokens."""

    input: float
    output: float


@dataclass(frozen=True)
class Prices:
    writer: Price
    fast: Price
