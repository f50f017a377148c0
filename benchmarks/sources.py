"""Time how long a file takes to be ready to use: read, split and indexed.

Run `python -m benchmarks --part sources`. It exits with 1 if a target is missed.
"""

import random
import statistics
import string
import sys
import time
from collections.abc import Callable
from io import BytesIO
from itertools import accumulate

import docx
from fpdf import FPDF

from agent.sources.ranking import Index, split_passages
from agent.sources.reading import read_file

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
    document, file = docx.Document(), BytesIO()
    for paragraph in paragraphs(pages):
        document.add_paragraph(paragraph)
    document.save(file)
    return file.getvalue()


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
    "report.html": html,
    "report.csv": table,
    "report.md": markdown,
    "chinese.txt": chinese,
}


def seconds_to_ready(name: str, data: bytes) -> float:
    start = time.perf_counter()
    passages = split_passages(read_file(name, data).text)
    found = Index.of(passages).search(passages[-1], 1)
    seconds = time.perf_counter() - start
    if not found:
        sys.exit(f"{name}: its last passage was not found")
    return seconds


def main() -> None:
    cold = seconds_to_ready("report.pdf", pdf(PAGES))
    print(f"{PAGES}-page PDF, first use, imports included: {cold:.2f} s\n")
    print(f"| File | {PAGES // 10} pages | {PAGES} pages | Ratio |\n|---|---|---|---|")
    ratios = []
    for name, make in FILES.items():
        small, large = (
            statistics.median(seconds_to_ready(name, data) for _ in range(RUNS))
            for data in (make(PAGES // 10), make(PAGES))
        )
        ratios.append(large / small)
        print(f"| {name} | {small:.3f} s | {large:.3f} s | {ratios[-1]:.1f} |")
    sys.exit(int(cold > TARGET_SECONDS or max(ratios) > TARGET_RATIO))


if __name__ == "__main__":
    main()
