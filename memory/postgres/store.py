"""LangGraph's Postgres Store, made to behave as the SQLite one does."""

import json
from collections.abc import Iterable
from hashlib import sha256

from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result
from langgraph.store.postgres.aio import AsyncPostgresStore

LONGEST_KEY = 400  # a key may be a link, and an index entry holds only 2.7 kB


class Store(AsyncPostgresStore):
    # The library would pass these to a task of its own, which does not have the caller's lease.
    aget = BaseStore.aget
    asearch = BaseStore.asearch
    aput = BaseStore.aput
    adelete = BaseStore.adelete
    alist_namespaces = BaseStore.alist_namespaces

    def _ensure_task(self) -> None:
        """That task is not needed."""

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """Records are kept as JSON text: jsonb would reorder their keys, and refuse a NUL."""
        results = await super().abatch([_packed(op) for op in ops])
        for result in results:
            for item in result if isinstance(result, list) else [result]:
                if isinstance(item, Item):
                    item.key, item.value = json.loads(item.value["json"])
        return results


def _packed(op: Op) -> Op:
    if isinstance(op, PutOp) and op.value is not None:
        op = op._replace(value={"json": json.dumps([op.key, op.value], ensure_ascii=False)})
    if isinstance(op, GetOp | PutOp) and (len(op.key) > LONGEST_KEY or "\0" in op.key):
        return op._replace(key=sha256(op.key.encode()).hexdigest())
    return op
