"""Typed records in the LangGraph Store."""

from collections.abc import Iterable, Sequence
from typing import Any, Generic, TypeVar, cast
from urllib.parse import quote

from langgraph.store.base import BaseStore, GetOp, Item, PutOp, SearchItem, SearchOp

Record = TypeVar("Record")

# A search returns ten items unless told otherwise, in an order too unstable to page through.
EVERYTHING = 1_000_000


def label(name: object) -> str:
    """Make any name a namespace label. Labels cannot hold dots, and Slack's ids do."""
    return quote(str(name), safe=":").replace(".", "%2E")


class Records(Generic[Record]):
    """The JSON records of one namespace.

    The Store has no atomic update. Give each record a key that a replay would choose again, and
    compute totals from the records.
    """

    def __init__(self, store: BaseStore, *names: object) -> None:
        self._store = store
        self._namespace = tuple(label(name) for name in names)

    async def get(self, key: str) -> Record | None:
        item = await self._store.aget(self._namespace, key)
        return cast(Record, item.value) if item else None

    async def put(self, key: str, record: Record) -> None:
        await self._store.aput(self._namespace, key, cast(dict[str, Any], record))

    async def delete(self, key: str) -> None:
        await self._store.adelete(self._namespace, key)

    async def all(self) -> dict[str, Record]:
        """Every record, in the order of the keys."""
        return self._own(await self._store.asearch(self._namespace, limit=EVERYTHING))

    def _own(self, found: Iterable[SearchItem]) -> dict[str, Record]:
        here = {item.key: item.value for item in found if item.namespace == self._namespace}
        return {key: cast(Record, here[key]) for key in sorted(here)}

    async def clear(self) -> None:
        """Delete this namespace's records, and those of every namespace below it."""
        found = await self._store.asearch(self._namespace, limit=EVERYTHING)
        depth = len(self._namespace)
        await self._store.abatch(
            PutOp(item.namespace, item.key, None)
            for item in found
            if item.namespace[:depth] == self._namespace
        )


# Each of these is one transaction. On Postgres, beginning one costs more than a query does.


async def get_each(
    store: BaseStore, wanted: Iterable[tuple[Records[Record], str]]
) -> list[Record | None]:
    items = await store.abatch([GetOp(records._namespace, key) for records, key in wanted])
    return [cast(Record, item.value) if isinstance(item, Item) else None for item in items]


async def all_of_each(
    store: BaseStore, wanted: Sequence[Records[Record]]
) -> list[dict[str, Record]]:
    found = await store.abatch([SearchOp(one._namespace, limit=EVERYTHING) for one in wanted])
    return [one._own(cast(list[SearchItem], some)) for one, some in zip(wanted, found, strict=True)]


async def put_each(store: BaseStore, given: Iterable[tuple[Records[Any], str, Any]]) -> None:
    await store.abatch([PutOp(records._namespace, key, record) for records, key, record in given])
