"""LangGraph's Postgres Store, made to behave as the SQLite one does."""

import json
from collections.abc import Iterable

from langgraph.store.base import BaseStore, Item, Op, PutOp, Result
from langgraph.store.postgres.aio import AsyncPostgresStore


class Store(AsyncPostgresStore):
    # The library would pass these to a task of its own, which does not have the caller's lease.
    aget = BaseStore.aget
    asearch = BaseStore.asearch
    aput = BaseStore.aput
    adelete = BaseStore.adelete

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """Records are kept as JSON text: jsonb would reorder their keys, and refuse a NUL."""
        results = await super().abatch([_packed(op) for op in ops])
        for result in results:
            for item in result if isinstance(result, list) else [result]:
                if isinstance(item, Item):
                    item.value = json.loads(item.value["json"])
        return results


def _packed(op: Op) -> Op:
    if isinstance(op, PutOp) and op.value is not None:
        return op._replace(value={"json": json.dumps(op.value, ensure_ascii=False)})
    return op
