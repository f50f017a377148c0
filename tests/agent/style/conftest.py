from itertools import count

import pytest
from langgraph.store.sqlite.aio import AsyncSqliteStore

from memory.preferences import Origin


@pytest.fixture
async def store(tmp_path):
    async with AsyncSqliteStore.from_conn_string(str(tmp_path / "store.db")) as store:
        await store.setup()
        await store.conn.execute("PRAGMA synchronous=OFF")
        yield store


@pytest.fixture
def origin():
    """Makes the origin of a new event each time."""
    events = count(1)

    def origin(channel="content", private=False):
        n = next(events)
        return Origin(event=f"e{n}", by="Ann", thread="t", channel=channel, private=private, at=n)

    return origin
