"""What Copydesk costs to run, against a checkout of the first release."""

import asyncio
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.parts import Row

ROOT = Path(__file__).parents[1]
SHARES = {
    "article": ("CPU per article in a running bot", 0.4),
    "write": ("CPU of one `copydesk write`", 0.6),
    "help": ("CPU of `copydesk --help`", 0.3),
    "start": ("`copydesk run` until connected", 0.6),
    "start_cpu": ("`copydesk run` until connected, CPU", 0.6),
}
STALLS = {"stall": "Longest stall, 20,000 words", "stall_cpu": "Longest stall, its CPU alone"}
LONGEST_STALL = 0.25


async def cost(baseline):
    """The sides run at the same time, so that both meet the same load."""
    ours, theirs = await asyncio.gather(_measured(ROOT), _measured(baseline.resolve()))
    rows = []
    for name, (measure, most) in SHARES.items():
        share = ours[name] / theirs[name]
        result = f"{share:.2f} ({ours[name]:.2f} / {theirs[name]:.2f} s)"
        rows.append(Row(measure, result, f"at most {most:.2f}", share <= most))
    for name, measure in STALLS.items():
        result = f"{ours[name]:.2f} s (baseline {theirs[name]:.2f} s)"
        rows.append(Row(measure, result, f"under {LONGEST_STALL} s", ours[name] < LONGEST_STALL))
    return rows


async def _measured(checkout):
    with TemporaryDirectory() as bytecode:
        probe = await asyncio.create_subprocess_exec(
            *(checkout / ".venv/bin/python", "-P", ROOT / "benchmarks/cost_probe.py"),
            cwd=checkout,
            env={"PYTHONPATH": str(checkout), "PYTHONPYCACHEPREFIX": bytecode},
            stdout=asyncio.subprocess.PIPE,
        )
        output, _ = await probe.communicate()
    assert probe.returncode == 0, f"{checkout} could not be measured"
    return json.loads(output)
