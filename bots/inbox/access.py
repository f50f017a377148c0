"""Who is served."""

from dataclasses import dataclass

from bots.events import Person, Place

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
        return self.serves_place(place) and self._serves_person(person)

    def is_admin(self, person: Person, place: Place) -> bool:
        """Without a list of its own, Copydesk takes the platform's word."""
        if self.admins and place.platform != "terminal":
            return person.id in self.admins
        return person.is_admin

    def serves_place(self, place: Place) -> bool:
        channel = DIRECT if place.audience == "direct" else place.channel
        return _allows(self.workspaces, place.workspace) and _allows(self.channels, channel)

    def _serves_person(self, person: Person) -> bool:
        if person.id in self.people | self.admins:
            return True
        if (person.is_outsider and not self.outsiders) or (person.is_bot and not self.bots):
            return False
        is_restricted = bool(self.people or self.roles)
        return not is_restricted or not self.roles.isdisjoint(person.roles)


def _allows(listed: frozenset[str], one: str) -> bool:
    return not listed or one in listed
