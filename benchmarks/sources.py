"""Measure what it costs to make a file ready to use: read, split and indexed.

Run `python -m benchmarks --part sources`. It exits with 1 if a target is missed.
"""

import asyncio
import json
import random
import resource
import statistics
import string
import sys
import time
from collections.abc import Callable
from itertools import accumulate

import docx
import openpyxl
import pptx
from fpdf import FPDF

from agent.sources import isolation
from agent.sources.documents import Unreadable
from agent.sources.ranking import Index, Indexer, split_passages
from agent.sources.reading import read_file
from tests.agent.sources.files import docx_of_short_lines, opendocument_of, saved

PAGES = 200
RUNS = 5
TARGET_SECONDS = 15
TARGET_RATIO = 13  # "about ten times", with room for noise

rng = random.Random(0)
WORDS = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(20_000)]
HANZI = [chr(0x4E00 + offset) for offset in range(3_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def english_page() -> list[str]:
    """Five paragraphs of 100 words."""
    sentences = [" ".join(rng.choices(WORDS, cum_weights=ZIPF, k=20)) + "." for _ in range(25)]
    return [" ".join(sentences[start : start + 5]) for start in range(0, 25, 5)]


def paragraphs(pages: int) -> list[str]:
    return [paragraph for _ in range(pages) for paragraph in english_page()]


def pdf(pages: int) -> bytes:
    document = FPDF()
    document.set_font("Helvetica", size=10)
    for _ in range(pages):
        document.add_page()
        document.multi_cell(0, 5, "\n\n".join(english_page()))
    return bytes(document.output())


def word(pages: int) -> bytes:
    document = docx.Document()
    for paragraph in paragraphs(pages):
        document.add_paragraph(paragraph)
    return saved(document)


def slides(pages: int) -> bytes:
    """A slide a page, with most of the words in its notes."""
    deck = pptx.Presentation()
    for _ in range(pages):
        slide, (body, *notes) = deck.slides.add_slide(deck.slide_layouts[1]), english_page()
        slide.placeholders[1].text = body
        slide.notes_slide.notes_text_frame.text = "\n".join(notes)
    return saved(deck)


def workbook(pages: int) -> bytes:
    """50 rows of ten cells a page."""
    book = openpyxl.Workbook()
    for _ in range(pages * 50):
        book.active.append([*rng.choices(WORDS, k=5), *rng.choices(range(9999), k=5)])
    return saved(book)


def open_text(pages: int) -> bytes:
    return opendocument_of("text", "".join(f"<text:p>{one}</text:p>" for one in paragraphs(pages)))


def open_slides(pages: int) -> bytes:
    boxes = ("".join(f"<text:p>{one}</text:p>" for one in english_page()) for _ in range(pages))
    frames = (f"<draw:frame><draw:text-box>{box}</draw:text-box></draw:frame>" for box in boxes)
    return opendocument_of("presentation", "".join(f"<draw:page>{f}</draw:page>" for f in frames))


def open_sheet(pages: int) -> bytes:
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    rows = ("".join(map(cell.format, rng.choices(WORDS, k=10))) for _ in range(pages * 50))
    sheet = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    return opendocument_of("spreadsheet", f"<table:table>{sheet}</table:table>")


def records(pages: int) -> bytes:
    return json.dumps([{"id": n, "note": one} for n, one in enumerate(paragraphs(pages))]).encode()


def transcript(pages: int) -> bytes:
    """A cue a sentence."""
    said = ((n % 3, line) for n, one in enumerate(paragraphs(pages)) for line in one.split(". "))
    cues = (f"00:01.000 --> 00:02.000\n<v Speaker {who}>{line}" for who, line in said)
    return "\n\n".join(["WEBVTT", *cues]).encode()


def html(pages: int) -> bytes:
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs(pages)).encode()


def table(pages: int) -> bytes:
    rows = (f"{number},{text}" for number, text in enumerate(paragraphs(pages)))
    return "\n".join(["id,note", *rows]).encode()


def markdown(pages: int) -> bytes:
    return "\n\n".join(paragraphs(pages)).encode()


def chinese(pages: int) -> bytes:
    """1,000 characters a page, in GBK, with no line breaks."""
    return "。".join("".join(rng.choices(HANZI, k=24)) for _ in range(pages * 40)).encode("gbk")


FILES: dict[str, Callable[[int], bytes]] = {
    "report.pdf": pdf,
    "report.docx": word,
    "report.pptx": slides,
    "report.xlsx": workbook,
    "report.odt": open_text,
    "report.odp": open_slides,
    "report.ods": open_sheet,
    "report.html": html,
    "report.rst": markdown,
    "report.csv": table,
    "report.json": records,
    "report.vtt": transcript,
    "report.md": markdown,
    "chinese.txt": chinese,
}
TABLE_ROW = b"<tr><td>North</td><td>Q1 2026</td><td>425</td></tr>"
HEAVY: dict[str, tuple[str, Callable[[], bytes]]] = {
    "DOCX, 10,000 paragraphs": ("a.docx", lambda: docx_of_short_lines(10_000)),
    "DOCX, 100,000 paragraphs": ("a.docx", lambda: docx_of_short_lines(100_000)),
    "DOCX, 1,000,000 paragraphs": ("a.docx", lambda: docx_of_short_lines(1_000_000)),
    "HTML table, 4,000 rows": ("a.html", lambda: b"<table>" + TABLE_ROW * 4_000),
    "HTML table, 40,000 rows": ("a.html", lambda: b"<table>" + TABLE_ROW * 40_000),
}


def seconds_to_ready(name: str, data: bytes) -> float:
    """CPU seconds, which other work on the machine changes least."""
    start = time.process_time()
    passages = split_passages(read_file(name, data).text)
    found = Index.of(passages).search(passages[-1], 1)
    seconds = time.process_time() - start
    if not found:
        sys.exit(f"{name}: its last passage was not found")
    return seconds


def workers_seconds() -> float:
    isolation.end_idle_worker()  # a process is counted once it has ended
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


async def read_apart(name: str, data: bytes) -> str:
    """Read a file as the bot does, in a new process, and watch how late the bot's timers run."""
    own, workers, latest = time.process_time(), workers_seconds(), 0.0
    reading = asyncio.create_task(isolation.read(name, data))
    while not reading.done():
        due = time.monotonic() + 0.05
        await asyncio.sleep(0.05)
        latest = max(latest, time.monotonic() - due)
    error = reading.exception()
    outcome = error.cause if isinstance(error, Unreadable) else reading.result() and "read"
    costs = f"{workers_seconds() - workers:.2f} s | {time.process_time() - own:.2f} s"
    return f"{outcome} | {costs} | {1000 * latest:.0f} ms"


def library_seconds() -> tuple[float, float]:
    """To index 200 documents of ten pages, and then one more edition of one of them."""
    documents = [paragraphs(10) for _ in range(201)]
    indexer, seconds = Indexer(), []
    for some in (documents[:-1], documents[1:]):
        start = time.process_time()
        indexer.index([passage for document in some for passage in document])
        seconds.append(time.process_time() - start)
    return seconds[0], seconds[1]


def main() -> None:
    cold = seconds_to_ready("report.pdf", pdf(PAGES))
    print(f"CPU time. {PAGES}-page PDF, first use, imports included: {cold:.2f} s\n")
    print(f"| File | {PAGES // 10} pages | {PAGES} pages | Ratio |\n|---|---|---|---|")
    ratios = []
    for name, make in FILES.items():
        small, large = (
            statistics.median(seconds_to_ready(name, data) for _ in range(RUNS))
            for data in (make(PAGES // 10), make(PAGES))
        )
        ratios.append(large / small)
        print(f"| {name} | {small:.3f} s | {large:.3f} s | {ratios[-1]:.1f} |")
    print("\n| File | Outcome | Worker | Bot | Longest delay |\n|---|---|---|---|---|")
    for label, (name, heavy) in HEAVY.items():
        print(f"| {label} | {asyncio.run(read_apart(name, heavy()))} |")
    print(
        "\nA library of 200 documents: {:.2f} s; one changed: {:.2f} s".format(*library_seconds())
    )
    sys.exit(int(cold > TARGET_SECONDS or max(ratios) > TARGET_RATIO))


if __name__ == "__main__":
    main()
