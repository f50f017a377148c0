"""`copydesk copy-to-postgres`."""

import typer

from bots.settings import Settings, SettingsError


async def copy_data(settings: Settings) -> None:
    if not settings.database_url:
        raise SettingsError("Set COPYDESK_DATABASE_URL to the database to copy into.")
    from memory.postgres.copying import copy_to_postgres  # an optional extra

    folder = settings.copydesk_data_dir
    threads = await copy_to_postgres(folder, settings.database_url)
    typer.echo(f"Copied {folder} into Postgres (threads: {threads:,}). Its data is unchanged.")
