"""The report: one page that needs no other file, and its tables in the terminal."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from rich import box
from rich.console import Console
from rich.table import Table

from agent.document.markdown import chat_parser
from bots.evaluation.measures import MEASURES
from bots.evaluation.plotting import plot
from bots.evaluation.results import Results
from bots.evaluation.tables import NAMES, OUTCOMES, tables

# A model's HTML stays text, and its images are not fetched.
_markdown = chat_parser().disable("image")
_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
_templates.filters["markdown"] = lambda text: Markup(_markdown.render(text))


def write_report(results: Results, folder: Path) -> None:
    cases, figures = list(results.cases.values()), list(tables(results))
    page = _templates.get_template("report.html").render(
        results=results,
        tables=figures,
        plot=b64encode(plot(cases)).decode() if cases else "",
        cases=cases,
        misrouted=[reply for reply in results.routed.values() if reply.taken_for != reply.label],
        measures=MEASURES,
        names=NAMES,
        outcomes=OUTCOMES,
    )
    path = folder / "report.html"
    path.write_text(page, encoding="utf-8")

    console = Console(markup=False, highlight=False, width=100)
    for table in figures:
        shown = Table(*table.head, title=table.title, caption=table.note, box=box.MARKDOWN)
        for row in table.rows:
            shown.add_row(*row)
        console.print(shown)
    console.print(f"\nThe report is in {path}", soft_wrap=True)
