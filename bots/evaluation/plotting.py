"""The report's plot."""

from collections.abc import Sequence
from io import BytesIO

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from agent.document.text import length
from bots.evaluation.results import SIDES, Case
from bots.evaluation.tables import NAMES

COLOURS = {"copydesk": "#0072b2", "plain": "#d55e00"}
MARKERS = {"copydesk": "o", "plain": "x"}


def plot(cases: Sequence[Case]) -> bytes:
    """As SVG."""
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    lengths, rounds, costs = figure.subplots(1, 3)
    for side in SIDES:
        done = [(case.request, attempt) for case in cases if (attempt := case.finished(side))]
        sized = [(r.size, length(a.text)) for r, a in done if r.size]
        for axes, across, up in (
            (lengths, [asked for asked, _ in sized], [written for _, written in sized]),
            (costs, [a.output_tokens for _, a in done], [a.seconds for _, a in done]),
        ):
            axes.scatter(across, up, c=COLOURS[side], marker=MARKERS[side], label=NAMES[side])
    lengths.axline((0, 0), slope=1, color="grey", linewidth=0.8, label="As asked")
    lengths.set(title="Length", xlabel="Asked for", ylabel="Written", xlim=0, ylim=0)
    lengths.legend()
    costs.set(title="Cost", xlabel="Output tokens", ylabel="Seconds", xlim=0, ylim=0)
    _scores(rounds, cases)
    picture = BytesIO()
    figure.savefig(picture, format="svg")
    return picture.getvalue()


def _scores(axes: Axes, cases: Sequence[Case]) -> None:
    for case in cases:
        if attempt := case.finished("copydesk"):
            axes.plot(attempt.scores, color=COLOURS["copydesk"], marker="o", alpha=0.4)
    axes.set(title="Score by round", xlabel="Revisions", ylabel="Review score", ylim=(0, 10.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
