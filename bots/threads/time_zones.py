"""Which time zone a person is in."""

from functools import cache
from zoneinfo import available_timezones

from langgraph.store.base import BaseStore

from bots.events import Person, Place
from memory.time_zones import time_zones


async def time_zone_of(person: Person, place: Place, store: BaseStore) -> str:
    """The one that they set, or else the platform's. Empty if neither is known."""
    chosen = await time_zones(store).get(place.person_key(person.id))
    name = (chosen and chosen["name"]) or person.time_zone
    return name and zone_named(name)


def zone_named(text: str) -> str:
    """The database's name for `europe/berlin`, `New York` or `UTC+8`. Empty if it has none."""
    return _names().get("_".join(text.casefold().split()), "")


@cache
def _names() -> dict[str, str]:
    zones = sorted(available_timezones() - {"Factory", "localtime"})
    places = [name for name in zones if "/" in name and not name.startswith(("Etc/", "US/"))]
    offsets = {  # the database's own names for these have the opposite sign
        f"{base}{hours:+}": f"Etc/GMT{-hours:+}"
        for base in ("utc", "gmt")
        for hours in range(-12, 15)
    }
    cities = {name.rpartition("/")[2].casefold(): name for name in places}
    return cities | {name.casefold(): name for name in zones} | offsets
