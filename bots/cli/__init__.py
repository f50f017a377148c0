"""The `copydesk` command. Each subcommand imports what it needs, so that `--help` is quick."""

import gc
import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bots.cli.starting import launch, login_name, settings_or_exit

app = typer.Typer(
    help="A Slack and Discord bot that writes articles with your team.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # importing rich would take most of the time of `--help`
)


class Service(StrEnum):
    SLACK = "slack"
    DISCORD = "discord"
    WORDPRESS = "wordpress"
    GHOST = "ghost"
    GITHUB = "github"


class EvalPart(StrEnum):
    ARTICLES = "articles"
    ROUTING = "routing"
    REQUESTS = "requests"
    RETRIEVAL = "retrieval"
    FAULTS = "faults"


class EvalSide(StrEnum):
    COPYDESK = "copydesk"
    PLAIN = "plain"
    JUDGE = "judge"


class EvalOrder(StrEnum):
    COPYDESK_FIRST = "copydesk-first"
    PLAIN_FIRST = "plain-first"


@app.command()
def run(
    worker_only: Annotated[
        bool, typer.Option("--worker-only", help="Take turns, and leave listening to other copies.")
    ] = False,
) -> None:
    """Serve every platform whose tokens are set."""
    from bots.cli.serving import serve

    launch(serve(settings_or_exit(), listening=not worker_only))


@app.command()
def chat(
    thread: Annotated[str | None, typer.Option(help="The same name resumes a thread.")] = None,
    user: Annotated[str | None, typer.Option(help="Whose name and memory to use.")] = None,
) -> None:
    """Write an article with the bot, in the terminal."""
    from bots.cli.chatting import chat_in_terminal

    launch(chat_in_terminal(settings_or_exit(), thread, user or login_name()))


@app.command()
def write(
    request: Annotated[str, typer.Argument(help="What to write, in your own words.")],
    source: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="A file to write from. May be repeated."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", dir_okay=False, help="A .md, .html, .docx or .pdf file."),
    ] = None,
) -> None:
    """Write an article with no approvals. It goes to stdout, and progress to stderr."""
    from bots.cli.writing import write_article

    launch(write_article(settings_or_exit(), request, source or [], output, login_name()))


@app.command()
def setup(platform: Service) -> None:
    """Print the steps to set up a chat platform, or a site to publish to."""
    if platform is Service.SLACK:
        from bots.slack import setup as slack

        # The steps go to stderr, so that stdout can be piped into a file or the clipboard.
        typer.echo(json.dumps(slack.manifest(), indent=2))
        typer.echo(f"\n{slack.instructions()}", err=True)
    elif platform is Service.DISCORD:
        from bots.discord import setup as discord

        token = settings_or_exit().discord_token
        typer.echo(discord.instructions(token.get_secret_value() if token else None))
    else:
        from bots.publishing.setup import STEPS

        typer.echo(STEPS[platform])


@app.command()
def doctor() -> None:
    """Check the model, platforms, sites and data. Each failure comes with its fix."""
    from bots.cli.doctor import examine

    launch(examine(settings_or_exit()))


@app.command()
def trace(
    thread: Annotated[str | None, typer.Argument(help="Without one, threads are listed.")] = None,
) -> None:
    """List a thread's steps, with times, tokens and scores."""
    from bots.cli.tracing import print_trace

    launch(print_trace(settings_or_exit(), thread))


@app.command()
def backup(path: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Take a consistent copy of the data. The bot may be running."""
    from bots.cli.backup import back_up

    launch(back_up(settings_or_exit(), path))


@app.command()
def copy_to_postgres() -> None:
    """Copy the data folder into Postgres. The database at COPYDESK_DATABASE_URL must be empty."""
    from bots.cli.copying import copy_data

    launch(copy_data(settings_or_exit()))


@app.command()
def graph() -> None:
    """Print the flow as a Mermaid diagram."""
    from agent.diagram import diagram

    typer.echo(diagram())


@app.command(name="eval")
def evaluate(
    requests: Annotated[
        Path | None,
        typer.Argument(exists=True, dir_okay=False, help='Lines of {"prompt": …}.'),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", file_okay=False, help="The same folder resumes a run.")
    ] = Path("copydesk-eval"),
    part: Annotated[
        list[EvalPart] | None, typer.Option(help="Measure only this. May be repeated.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first N requests.")] = None,
    at_once: Annotated[int, typer.Option(min=1, help="Requests to work on side by side.")] = 1,
    side: Annotated[
        list[EvalSide] | None, typer.Option(help="Do only this work on articles. May be repeated.")
    ] = None,
    order: Annotated[EvalOrder | None, typer.Option(help="Judge in this order only.")] = None,
    report_only: Annotated[
        bool, typer.Option("--report-only", help="Rebuild the report, with no model.")
    ] = False,
) -> None:
    """Measure quality, and write a report. The rival is one plain prompt to the same model."""
    from bots.cli import evaluating

    if report_only:
        evaluating.report(output)
        return
    usual = [one for one in EvalPart if one != EvalPart.FAULTS]
    parts = part or ([EvalPart.ARTICLES] if side else usual)
    work = evaluating.evaluate(
        settings_or_exit(),
        requests,
        output,
        parts,
        limit,
        sides=side or (),
        first=("copydesk" if order is EvalOrder.COPYDESK_FIRST else "plain") if order else None,
        at_once=at_once,
    )
    launch(work)


def main() -> None:
    gc.disable()  # until `launch`: imports make many objects and no garbage
    app()
