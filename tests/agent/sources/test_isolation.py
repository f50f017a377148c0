import asyncio
import os
import time

import pytest

from agent.sources import isolation
from agent.sources.documents import MAX_ELEMENTS, MAX_MEMORY_BYTES, Unreadable
from agent.sources.isolation import isolated
from tests.agent.sources.files import docx_of_short_lines


async def cause_of(job):
    with pytest.raises(Unreadable) as caught:
        await job
    return caught.value.cause


async def test_another_process_reads_and_is_kept_for_the_next_file():
    worker = await isolated(os.getpid)
    assert worker != os.getpid()
    assert await cause_of(isolation.read("a.json", b"{")) == "corrupt"
    assert await isolated(os.getpid) == worker


async def test_a_small_text_starts_no_process(monkeypatch):
    monkeypatch.delattr(isolation, "isolated")
    assert (await isolation.read("a.md", b"# Hello")).text == "# Hello"


async def test_the_caps_and_a_crash_are_refusals(monkeypatch):
    assert await cause_of(isolated(bytearray, MAX_MEMORY_BYTES)) == "too_much_memory"
    assert await cause_of(isolated(os.abort)) == "too_much_memory"
    monkeypatch.setattr(isolation, "MAX_CPU_SECONDS", 0.05)
    assert await cause_of(isolated(sum, range(10**12))) == "too_slow"


async def test_cancelling_ends_the_process_and_holds_up_no_other_file():
    worker = await isolated(os.getpid)
    slow = asyncio.create_task(isolated(time.sleep, 600))
    await asyncio.sleep(0.05)
    assert await isolated(os.getpid) != worker
    slow.cancel()
    with pytest.raises(ProcessLookupError):  # noqa: PT012
        for _ in range(1000):
            await asyncio.sleep(0.01)
            os.kill(worker, 0)


async def test_a_million_paragraphs_are_refused_unparsed():
    file = docx_of_short_lines(MAX_ELEMENTS)
    assert await cause_of(isolation.read("a.docx", file)) == "too_many_elements"


@pytest.mark.slow
async def test_heavy_files_within_the_limits_are_read_whole():
    word = await isolation.read("a.docx", docx_of_short_lines(100_000))
    assert word.text.count("A short line.") == 100_000
    page = await isolation.read("a.html", b"<table>" + b"<tr><td>a<td>b<td>c" * 40_000)
    assert page.text.count("| a | b | c |") == 40_000
