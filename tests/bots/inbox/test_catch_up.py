from types import SimpleNamespace

from bots.events import Place
from bots.inbox import catch_up
from memory.sqlite import open_sqlite


async def test_after_a_gap_many_threads_are_read_in_portions_and_newest_first(tmp_path):
    read = []

    async def history(place, since):
        read.append(int(place.thread))
        return []

    async with open_sqlite(tmp_path) as storage:
        for number in reversed(range(50)):
            place = Place(platform="slack", workspace="T", channel="C", thread=str(number))
            await storage.inbox.join(place.id, place=place.model_dump_json(), is_ours=True, at=0)
        platforms = {"slack": SimpleNamespace(history=history)}
        watcher = catch_up.CatchUp(platforms, storage.inbox, None)
        watcher.read_again("slack")
        for portion in (range(40), range(40, 48), range(48, 50), []):
            read.clear()
            for watch in await watcher._due():
                await watcher._read(watch)
            assert read == list(portion)
