"""`copydesk backup`."""

from pathlib import Path

import typer

from bots.app import open_storage
from bots.settings import Settings


async def back_up(settings: Settings, destination: Path) -> None:
    async with open_storage(settings, read_only=True) as storage:
        await storage.back_up(destination)
    if settings.database_url:
        typer.echo(f"Backed up to {destination}. pg_restore puts it into an empty database.")
        return
    typer.echo(
        f"Backed up to {destination}. To restore it, stop Copydesk and put a copy of that folder"
        f" in the place of {settings.copydesk_data_dir}."
    )
