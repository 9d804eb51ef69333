"""Change the ledger from outside."""

import sqlite3
from contextlib import closing
from pathlib import Path

FILE = Path("data/qkikuchi/jobs.sqlite")


def execute(script):
    FILE.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(FILE)) as database:
        database.executescript(script)
