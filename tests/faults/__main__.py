"""python -m tests.faults --seeds 1 2 3 4 --kills 50"""

import argparse
import asyncio
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from tests.faults.harness import run
from tests.faults.processes import Bot, ForkedBot
from tests.servers.postgres import Postgres


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--kills", type=int, default=10, help="for each seed")
    parser.add_argument("--processes", type=int, default=1, help="several share a new Postgres")
    parser.add_argument("--env", nargs="*", default=[], metavar="NAME=VALUE", help="for the bots")
    parser.add_argument("--no-fork", action="store_true", help="import anew at each restart")
    options = parser.parse_args()
    with Postgres() if options.processes > 1 else nullcontext() as postgres:
        return run_seeds(options, postgres)


def run_seeds(options, postgres):
    env = dict(pair.split("=", 1) for pair in options.env)
    setup = {
        "processes": options.processes,
        "env": env,
        "bot": Bot if options.no_fork else ForkedBot,
    }

    totals, repaid, problems = Counter(), [], 0
    for seed in options.seeds:
        if postgres:
            env["COPYDESK_DATABASE_URL"] = postgres.new_database()
        folder = Path(tempfile.mkdtemp(prefix=f"copydesk-faults-{seed}-"))
        report = asyncio.run(run(seed, options.kills, folder, **setup))
        totals += report.counts
        repaid += report.repaid_after
        problems += len(report.problems)
        print(f"seed {seed}: {len(report.problems)} problems", *report.problems, sep="\n")
        if report.problems:
            print(f"The logs and the data are in {folder}")
        else:
            shutil.rmtree(folder)
        sys.stdout.flush()
    for name, count in sorted(totals.items()):
        print(f"{count:6} {name}")
    print(f"{len(repaid):6} sections paid for again, killed within {max(repaid, default=0):.2f} s")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
