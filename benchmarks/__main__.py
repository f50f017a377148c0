"""Run the benchmark, and print its tables as Markdown. The exit status is 1 after a miss."""

import argparse
import asyncio
import os
import subprocess
import sys
from pathlib import Path

from benchmarks import parts
from benchmarks.cost import cost
from benchmarks.embedded import embedded

TIMED = {"speed": parts.speed, "length": parts.length, "crowd": parts.crowd}
PARTS = [*TIMED, "sources"]
TIMED["embedded"] = embedded  # only when asked for, since it downloads a model
TIMED["cost"] = cost
VERDICTS = {True: "met", False: "**missed**", None: ""}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--part", action="append", choices=sorted({*PARTS, *TIMED}), help="may be repeated"
    )
    parser.add_argument("--articles", type=int, default=parts.CROWD, help="at once, for crowd")
    parser.add_argument("--baseline", type=Path, help="for cost: a checkout with its own .venv")
    options = parser.parse_args()
    chosen = options.part or [*PARTS, *(["cost"] if options.baseline else [])]
    if "cost" in chosen and not options.baseline:
        parser.error("the part cost needs --baseline")
    arguments = {"cost": [options.baseline], "crowd": [options.articles]}
    rows, loads = [], []
    for name in filter(TIMED.__contains__, chosen):
        print(f"Running {name}…", file=sys.stderr)
        before = os.getloadavg()[0]
        rows += asyncio.run(TIMED[name](*arguments.get(name, ())))
        loads.append(f"{name} {before:.1f} and {os.getloadavg()[0]:.1f}")
    if rows:
        print("| Measure | Result | Target | |\n|---|---|---|---|")
        for row in rows:
            print(f"| {row.measure} | {row.result} | {row.target} | {VERDICTS[row.is_met]} |")
        print(
            f"\nOn {os.cpu_count()} cores. Load before and after: {'; '.join(loads)}.\n", flush=True
        )
    is_missed = any(row.is_met is False for row in rows)
    if "sources" in chosen:
        # In a new process, since it also times the first use, imports included.
        is_missed |= bool(subprocess.call([sys.executable, "-m", "benchmarks.sources"]))
    sys.exit(int(is_missed))


if __name__ == "__main__":
    main()
