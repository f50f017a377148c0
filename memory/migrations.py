"""The stored format's history. Append a migration to change it; never edit an old one.

Each runs on SQLite and on Postgres, so it keeps to the SQL that they share.
"""

MIGRATIONS = [
    """
    CREATE TABLE events (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT NOT NULL UNIQUE,
        thread TEXT NOT NULL,
        sender TEXT NOT NULL,
        body TEXT NOT NULL,
        digest TEXT NOT NULL,
        sent_at DOUBLE PRECISION NOT NULL,
        edited_at DOUBLE PRECISION NOT NULL DEFAULT 0,
        status TEXT NOT NULL DEFAULT 'waiting',
        interrupt TEXT NOT NULL DEFAULT '',
        answer TEXT NOT NULL DEFAULT 'null',
        failures INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX events_unhandled ON events (thread, seq) WHERE status IN ('waiting', 'taken');
    CREATE TABLE threads (
        id TEXT PRIMARY KEY,
        place TEXT NOT NULL,
        is_ours INTEGER NOT NULL,
        read_until DOUBLE PRECISION NOT NULL,
        active_at DOUBLE PRECISION NOT NULL,
        summary TEXT NOT NULL DEFAULT '{}',
        reminder TEXT NOT NULL DEFAULT ''
    );
    CREATE INDEX threads_by_activity ON threads (active_at);
    CREATE TABLE channels (
        id TEXT PRIMARY KEY,
        place TEXT NOT NULL,
        read_until DOUBLE PRECISION NOT NULL,
        active_at DOUBLE PRECISION NOT NULL
    );
    """,
]

FORMAT = len(MIGRATIONS)
