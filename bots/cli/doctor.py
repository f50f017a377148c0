"""`copydesk doctor`."""

import shutil
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace

import typer

from agent.llm.types import ModelError
from bots.app import chat_platforms, open_models, open_storage
from bots.cli.model_trial import try_model
from bots.cli.starting import NO_PLATFORM, warn_if_embedded
from bots.logs import silence_logs
from bots.platform import Finding
from bots.publishing.configured import channels_note, destinations
from bots.settings import Settings
from memory.folder import make_writable
from memory.storage import NoData, StorageError

LEAST_FREE_MEGABYTES = 100


async def examine(settings: Settings) -> None:
    """Print each finding as it is made. The exit status is 1 if any is a problem."""
    silence_logs()
    warn_if_embedded(settings)
    is_healthy = True
    async for finding in _findings(settings):
        if finding.problem:
            is_healthy = False
            typer.echo(f"{typer.style('FAIL', fg='red')}  {finding.subject}: {finding.problem}")
        else:
            typer.echo(f"{typer.style('ok', fg='green')}    {finding.subject}")
        for note in finding.notes:
            typer.echo(f"        {note}")
    if not (settings.slack_bot_token or settings.discord_token):
        typer.echo(f"No chat platform is set up, so only the terminal will work. {NO_PLATFORM}")
    if not is_healthy:
        raise typer.Exit(1)


async def _findings(settings: Settings) -> AsyncIterator[Finding]:
    if settings.database_url:
        yield Finding("Data in Postgres", await _storage_problem(settings))
    else:
        yield Finding(f"Data in {settings.copydesk_data_dir}", await _folder_problem(settings))
    for platform in chat_platforms(settings):
        for finding in await platform.check():
            yield finding
    for destination in destinations(settings).values():
        note = channels_note(settings, destination.name)
        for finding in await destination.check():
            yield replace(finding, notes=(*finding.notes, note))
    try:
        async with open_models(settings) as models:
            name = settings.copydesk_model or "(embedded)"
            yield (writer := await try_model(models, f"Model {name}", fast=False))
            if fast_name := settings.copydesk_fast_model:
                yield await try_model(models, f"Fast model {fast_name}", fast=True)
            elif not (writer.problem or settings.is_embedded):  # its reasoning effort differs
                yield await try_model(models, f"Routing with {name}", fast=True)
    except ModelError as error:  # the embedded model did not load, and says how to fix that
        yield Finding("Embedded model", error.detail)


async def _storage_problem(settings: Settings) -> str:
    try:
        with suppress(NoData):
            async with open_storage(settings, read_only=True) as storage:
                await storage.verify()
    except StorageError as error:
        return str(error)
    return ""


async def _folder_problem(settings: Settings) -> str:
    try:
        make_writable(settings.copydesk_data_dir)
    except StorageError as error:
        return str(error)
    if problem := await _storage_problem(settings):
        return problem
    free = shutil.disk_usage(settings.copydesk_data_dir).free // 1_000_000
    if free < LEAST_FREE_MEGABYTES:
        return f"Only {free} MB are free. Make room, or set COPYDESK_RETENTION_DAYS."
    return ""
