"""The data folder: its files, its lock, and copying it while it is in use."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from filelock import FileLock, Timeout

from memory.storage import StorageError

# Three files, because in one the Store's transactions fail with "database is locked".
INBOX, CHECKPOINTS, STORE = FILES = ("inbox.db", "checkpoints.db", "store.db")

BUSY_SECONDS = 30  # that the bot waits for a lock; a backup gives up well before it would
_BACKUP_BUSY_SECONDS = 10


def make_writable(folder: Path) -> None:
    """Create the folder, for its owner's eyes only, and try writing in it."""
    with _explaining_failure_to_write(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Keep other processes from working in this folder: they would take turns twice."""
    make_writable(folder)
    lock = FileLock(folder / "copydesk.lock", blocking=False)
    with _explaining_failure_to_write(folder):
        try:
            lock.acquire()
        except Timeout:
            raise StorageError(
                f"Another Copydesk is using {folder}. Stop it, or set another COPYDESK_DATA_DIR."
            ) from None
    try:
        yield
    finally:
        lock.release()


def has_data(folder: Path) -> bool:
    """Refuses a part of the files, which would answer replies twice or lose their articles."""
    present = [path for name in FILES if (path := folder / name).exists()]
    if not any(path.stat().st_size for path in present):
        return False
    if missing := [name for name in FILES if folder / name not in present]:
        raise StorageError(
            f"The data in {folder} lacks {' and '.join(missing)}. Restore all of a backup's files."
        )
    return True


def back_up(folder: Path, destination: Path) -> None:
    with filling(destination) as scratch, _snapshots(folder) as snapshots:
        for name, snapshot in snapshots.items():
            with closing(sqlite3.connect(scratch / name)) as copy:
                snapshot.backup(copy)


@contextmanager
def filling(destination: Path) -> Iterator[Path]:
    """Where to write a backup. No file appears in the new or empty folder before all are whole."""
    try:
        if destination.exists() and (destination.is_file() or any(destination.iterdir())):
            raise StorageError(f"{destination} is in use. Name a new or empty folder.")
        destination.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(dir=destination) as scratch:
            yield Path(scratch)
            for file in list(Path(scratch).iterdir()):
                file.chmod(0o600)
                file.rename(destination / file.name)
    except (OSError, sqlite3.Error) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise StorageError(f"Cannot back up to {destination} ({reason}).") from error


@contextmanager
def _snapshots(folder: Path) -> Iterator[dict[str, sqlite3.Connection]]:
    """A view of each file at the same instant: what a crash would leave, and start-up mends.

    No order of copying would do. An older inbox repeats a reply that the checkpoint has had, and a
    newer one drops a reply that it has not.
    """

    def connect(name: str, stack: ExitStack) -> sqlite3.Connection:
        connection = sqlite3.connect(folder / name, _BACKUP_BUSY_SECONDS, isolation_level=None)
        return stack.enter_context(closing(connection))

    with ExitStack() as reading:
        snapshots = {name: connect(name, reading) for name in FILES}
        with ExitStack() as holding_still:
            # With these two held, the Store's view fixes the instant. The Store itself must not be
            # held: its transactions read before they write, and so fail rather than wait.
            for name in (INBOX, CHECKPOINTS):
                connect(name, holding_still).execute("BEGIN IMMEDIATE")
            for snapshot in snapshots.values():
                snapshot.execute("BEGIN")
                snapshot.execute("SELECT COUNT(*) FROM sqlite_master").fetchall()
        yield snapshots


@contextmanager
def _explaining_failure_to_write(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Cannot write to {folder} ({error.strerror}). Check COPYDESK_DATA_DIR."
        ) from error
