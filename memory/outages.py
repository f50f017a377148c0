"""Telling a failure of the storage, which passes, from a fault in what was to be stored."""

import sqlite3

_PASSING = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
}


class Outage(Exception):
    """The database server cannot be used for now. The text says why, and holds no data."""


def storage_outage(error: BaseException | None) -> str:
    """A line for the log if the storage is at fault, and else nothing."""
    while error:
        if isinstance(error, Outage):
            return str(error)
        # The low byte is the primary result code.
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _PASSING:
            return f"the data folder cannot be written ({error}). Check its disk for free space."
        error = error.__cause__ or error.__context__  # a failed clean-up hides the first failure
    return ""
