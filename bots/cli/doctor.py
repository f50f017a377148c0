"""`copydesk doctor`."""

import shutil
from collections.abc import AsyncIterator
from contextlib import suppress

import typer
from pydantic import BaseModel

from agent.llm.client import Models
from agent.llm.types import Cause, ModelError, Prompt
from bots.app import chat_platforms, open_models, open_storage
from bots.cli.starting import NO_PLATFORM, warn_if_embedded
from bots.logs import silence_logs
from bots.platform import Finding
from bots.settings import Settings
from memory.folder import make_writable
from memory.storage import NoData, StorageError

LEAST_FREE_MEGABYTES = 100

# {model} is the setting that names the model in question.
FIXES: dict[Cause, str] = {
    "bad_key": "Check OPENAI_API_KEY, and that it belongs to the server at OPENAI_BASE_URL.",
    "no_such_model": "Check {model} and OPENAI_BASE_URL.",
    "quota": "Add credit to the account.",
    "rate_limit": "Wait, or lower COPYDESK_MODEL_CONCURRENCY.",
    "server_down": "Check OPENAI_BASE_URL, and that the server is running.",
    "silence": "For a slow server, raise COPYDESK_SILENCE_SECONDS.",
    "too_long": "Give the model a larger context on its server.",
    "refusal": "Check the server's content filter.",
    "bad_request": "Check that {model} names a chat model.",
    "bad_reply": "Set {model} to a model that can reply in JSON.",
}


class Headline(BaseModel):
    is_about_cats: bool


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
    try:
        async with open_models(settings) as models:
            name = settings.copydesk_model or "(embedded)"
            yield Finding(f"Model {name}", await _model_problem(models, fast=False))
            if fast_name := settings.copydesk_fast_model:
                yield Finding(f"Fast model {fast_name}", await _model_problem(models, fast=True))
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


async def _model_problem(models: Models, *, fast: bool) -> str:
    prompt = Prompt(
        step="doctor",
        system="You sort headlines by subject.",
        user='Is "Ten Ways to Brush a Cat" about cats?',
        temperature=0,
        max_tokens=200,
        fast=fast,
    )
    try:
        await models.fill(prompt, Headline)
    except ModelError as error:
        fix = FIXES[error.cause].format(model="COPYDESK_FAST_MODEL" if fast else "COPYDESK_MODEL")
        return f"A structured call failed ({error.detail}). {fix}"
    return ""
