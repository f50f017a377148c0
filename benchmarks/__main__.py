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
from benchmarks.past import past

# The parts that give rows of the main table. `sources` prints tables of its own.
MEASURES = {
    "speed": lambda options: parts.speed(),
    "length": lambda options: parts.length(),
    "crowd": lambda options: parts.crowd(options.articles),
    "past": lambda options: past(),
    "cost": lambda options: cost(options.baseline),
    "embedded": lambda options: embedded(),
}
USUAL = ["speed", "length", "crowd", "sources"]  # `embedded` downloads a model
VERDICTS = {True: "met", False: "**missed**", None: ""}


def read_options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--part", action="append", choices=[*MEASURES, "sources"], help="may be repeated"
    )
    parser.add_argument("--articles", type=int, default=parts.CROWD, help="at once, for crowd")
    parser.add_argument("--baseline", type=Path, help="for cost: a checkout with its own .venv")
    options = parser.parse_args()
    options.part = options.part or ([*USUAL, "cost"] if options.baseline else USUAL)
    if "cost" in options.part and not options.baseline:
        parser.error("the part cost needs --baseline")
    return options


def measure(names, options):
    """Print the main table, and say whether its targets are met."""
    rows, loads = [], []
    for name in names:
        print(f"Running {name}…", file=sys.stderr)
        before = os.getloadavg()[0]
        rows += asyncio.run(MEASURES[name](options))
        loads.append(f"{name} {before:.1f} and {os.getloadavg()[0]:.1f}")
    print("| Measure | Result | Target | |\n|---|---|---|---|")
    for row in rows:
        print(f"| {row.measure} | {row.result} | {row.target} | {VERDICTS[row.is_met]} |")
    print(f"\nOn {os.cpu_count()} cores. Load before and after: {'; '.join(loads)}.\n", flush=True)
    return all(row.is_met is not False for row in rows)


def main():
    options = read_options()
    names = [name for name in options.part if name in MEASURES]
    is_met = measure(names, options) if names else True
    if "sources" in options.part:
        # In a new process, since it also times the first use, imports included.
        is_met &= subprocess.call([sys.executable, "-m", "benchmarks.sources"]) == 0
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
