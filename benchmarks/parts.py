"""The parts of the benchmark. Each gives rows for the table."""

import asyncio
from contextlib import AsyncExitStack
from statistics import quantiles
from typing import NamedTuple

from benchmarks import scenarios
from benchmarks.bot import CONTEXT_TOKENS, running_bot
from benchmarks.classic import classic_pipeline, one_prompt
from benchmarks.workload import PARAGRAPH, WORDS

CROWD = 500
SETTLING_SECONDS = 10  # a bot loads its model client just after it has connected
MEGABYTE = 1_000_000
LONG_WORDS, LONG_SECTIONS = 20_000, 40


class Row(NamedTuple):
    measure: str
    result: str
    target: str = ""
    is_met: bool | None = None


def _share(measure, ours, theirs, most, unit="s"):
    shown = "{:,.1f}" if unit == "s" else "{:,}"
    result = f"{ours / theirs:.2f} ({shown.format(ours)} / {shown.format(theirs)} {unit})"
    return Row(measure, result, f"at most {most:.2f}", ours / theirs <= most)


def _cost(name, span):
    tokens = f"{span.input_tokens:,} tokens in, {span.output_tokens:,} out"
    return Row(name, f"{span.seconds:.1f} s, {tokens}")


async def speed():
    """These runs mostly wait on the model, so they go side by side once every bot has started."""

    async def whole_life(bot):
        return await scenarios.reviewed_draft(bot), await scenarios.changed_and_signed_off(bot)

    async with AsyncExitStack() as stack:
        bots = [
            await stack.enter_async_context(running_bot(COPYDESK_DRAFTING=drafting))
            for drafting in ("ordered", "parallel", "ordered", "ordered", "ordered")
        ]
        await asyncio.sleep(SETTLING_SECONDS)
        bots[4].model.script.fix_tokens = PARAGRAPH
        (
            classic,
            plain,
            (ordered, change),
            parallel,
            (approval, unused),
            wasted,
            by_paragraph,
        ) = await asyncio.gather(
            classic_pipeline(),
            one_prompt(),
            whole_life(bots[0]),
            scenarios.reviewed_draft(bots[1]),
            scenarios.after_reading(bots[2]),
            scenarios.after_a_late_change(bots[3]),
            scenarios.reviewed_draft(bots[4]),
        )
    base, disk = classic.whole, bots[0].disk_bytes / MEGABYTE
    both = {"in order": ordered, "parallel": parallel}
    return [
        _cost("One plain prompt, unreviewed", plain),
        _cost("Classic pipeline (the baseline)", base),
        *(_cost(f"Copydesk, {name}", span) for name, span in both.items()),
        _share("Request to reviewed draft, in order", ordered.seconds, base.seconds, 0.5),
        _share("Request to reviewed draft, parallel", parallel.seconds, base.seconds, 0.35),
        Row(
            "The same in order, if each fix rewrote a whole paragraph",
            f"{by_paragraph.seconds / base.seconds:.2f} ({by_paragraph.seconds:.1f} s)",
        ),
        _share("Approval to reviewed draft", approval.seconds, classic.after_outline.seconds, 0.25),
        *(
            _share(f"Output tokens, {name}", span.output_tokens, base.output_tokens, 0.65, "tokens")
            for name, span in both.items()
        ),
        Row(
            "Drafted ahead in vain: plan approved / changed late", f"{unused:,} / {wasted:,} tokens"
        ),
        _share(
            "A paragraph's change, to its diff", change.seconds, classic.one_rewrite.seconds, 0.25
        ),
        *(
            _share(f"Wall time over critical path, {name}", span.seconds, span.critical_path, 1.1)
            for name, span in both.items()
        ),
        Row("Disk, an article with five versions", f"{disk:.2f} MB", "under 1 MB", disk < 1),
    ]


async def length():
    async with running_bot() as one, running_bot(LONG_WORDS, LONG_SECTIONS) as other:
        short, long = await asyncio.gather(
            scenarios.reviewed_draft(one), scenarios.reviewed_draft(other, LONG_WORDS)
        )
    name, times = f"{LONG_WORDS:,} words against {WORDS:,}", LONG_WORDS / WORDS
    largest = max(call.input_tokens + call.body["max_tokens"] for call in long.calls)
    return [
        _share(f"{name}, time", long.seconds, short.seconds, times),
        _share(f"{name}, output", long.output_tokens, short.output_tokens, times, "tokens"),
        Row(f"{name}, input", f"{long.input_tokens:,} / {short.input_tokens:,} tokens"),
        _share(
            "Largest prompt and reply cap, over the context", largest, CONTEXT_TOKENS, 1, "tokens"
        ),
    ]


async def crowd(size):
    run, name = await scenarios.crowd(size), f"{size} articles at once"
    p99, peak = quantiles(run.acknowledgements, n=100)[-1], run.peak_bytes / MEGABYTE
    finished = f"{run.finished} in {run.seconds:.0f} s, with {run.cpu_seconds:.0f} s of CPU"
    return [
        Row(f"{name}, finished", finished, "all", run.finished == size),
        Row(f"{name}, acknowledgement p99", f"{p99:.2f} s", "under 1 s", p99 < 1),
        Row(f"{name}, peak memory", f"{peak:.0f} MB", "under 600 MB", peak < 600),
    ]
