"""Work that a bot does once, or for a power cut's sake, and that hundreds of tests would repeat."""

import os
import sqlite3
from contextlib import suppress
from functools import cache

import httpcore2


def skip_fsync():
    """A killed process loses nothing by this. Only a machine that goes down would."""
    connect = sqlite3.connect

    def unsynced(*arguments, **options):
        connection = connect(*arguments, **options)
        with suppress(sqlite3.DatabaseError):  # a damaged file is for the product to find
            connection.execute("PRAGMA synchronous = OFF")
        return connection

    sqlite3.connect = unsynced


def load_certificates_once():
    """Each HTTP client would read all the system's certificates again."""
    load = httpcore2.default_ssl_context

    @cache
    def loaded(_file, _folder, **options):
        return load(**options)

    def context(**options):
        return loaded(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"), **options)

    httpcore2.default_ssl_context = context


@cache
def compile_graph_once():
    from agent.graph import build_graph
    from bots import app

    compiled = build_graph()
    app.build_graph = lambda checkpoints: compiled.copy({"checkpointer": checkpoints})
