"""The job ledger: one SQLite file in the user's data directory, which several processes may share."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import UUID, uuid5

from filelock import FileLock
from platformdirs import user_data_path

from qkikuchi.errors import InputError
from qkikuchi.execution.providers import Counts, JobState, Status
from qkikuchi.execution.redaction import reason

FORMAT = 1

_SCHEMA = (
    """CREATE TABLE jobs (id TEXT PRIMARY KEY, created TEXT NOT NULL, fingerprint TEXT NOT NULL,
        target TEXT NOT NULL, account TEXT NOT NULL, shots INTEGER NOT NULL, details TEXT NOT NULL)""",
    """CREATE TABLE parts (job TEXT NOT NULL REFERENCES jobs, number INTEGER NOT NULL, id TEXT PRIMARY KEY,
        state TEXT NOT NULL, message TEXT NOT NULL DEFAULT '', counts TEXT)""",
    "CREATE INDEX parts_by_job ON parts (job)",
    f"PRAGMA user_version = {FORMAT}",
)
_BUSY_SECONDS = 60
# A job is in the first of these states that one of its parts is in.
_PRECEDENCE = ("failed", "cancelling", "cancelled", "recorded", "running", "queued", "succeeded")


@dataclass(frozen=True)
class Part:
    """One circuit, which is one job to the provider."""

    id: str
    state: JobState = JobState.RECORDED
    message: str = ""
    counts: Counts | None = None


@dataclass(frozen=True)
class Entry:
    id: str
    created: str
    fingerprint: str  # of the request, so that the same command finds its job again
    target: str
    account: str  # where the provider keeps it; empty if it keeps nothing
    shots: int  # for each part
    details: dict[str, Any] = field(repr=False)  # all that is needed to analyse the counts
    parts: tuple[Part, ...]

    @property
    def state(self) -> JobState:
        return min((part.state for part in self.parts), key=_PRECEDENCE.index)

    @property
    def stopped(self) -> bool:
        """Whether it will never have a result."""
        return self.state in (JobState.FAILED, JobState.CANCELLED)


def new_parts(job_id: str, count: int) -> tuple[Part, ...]:
    """The first goes to the provider under the job's own id."""
    return tuple(Part(str(uuid5(UUID(job_id), str(number))) if number else job_id) for number in range(count))


class Ledger:
    def __init__(self) -> None:
        chosen = os.environ.get("XDG_DATA_HOME")  # which platformdirs ignores on Windows
        folder = Path(chosen, "qkikuchi") if chosen else user_data_path("qkikuchi", appauthor=False)
        self.path = folder / "jobs.sqlite"

    def record(self, entry: Entry) -> None:
        """Write a new entry, or new details for one that exists. It is on disk when this returns."""
        *columns, details, parts = vars(entry).values()
        with self._transaction() as database:
            database.execute(
                "INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET details = excluded.details",
                (*columns, json.dumps(details)),
            )
            database.executemany(
                "INSERT OR IGNORE INTO parts (job, number, id, state) VALUES (?, ?, ?, ?)",
                [(entry.id, number, part.id, part.state) for number, part in enumerate(parts)],
            )

    def update(self, part: Part, status: Status) -> None:
        """A final state stays, even if a slower process reports an older one."""
        with self._transaction() as database:
            (state,) = database.execute("SELECT state FROM parts WHERE id = ?", (part.id,)).fetchone()
            if not JobState(state).final:
                values = (status.state, reason(status.message), part.id)
                database.execute("UPDATE parts SET state = ?, message = ? WHERE id = ?", values)

    def store(self, part: Part, counts: Counts) -> None:
        with self._transaction() as database:
            values = (JobState.SUCCEEDED, json.dumps(counts, sort_keys=True), part.id)
            database.execute("UPDATE parts SET state = ?, message = '', counts = ? WHERE id = ?", values)

    def entries(self) -> list[Entry]:
        """Oldest first."""
        return self._select("1")

    def latest(self, fingerprint: str) -> Entry | None:
        return next(reversed(self._select("fingerprint = ?", fingerprint)), None)

    def get(self, job_id: str) -> Entry:
        """By its id, or any start of it that no other job shares."""
        found = self._select("instr(id, ?) = 1", job_id.strip().lower()) if job_id.strip() else []
        if len(found) != 1:
            problem = "Several jobs start with" if found else "The ledger has no job"
            raise InputError(f"{problem} {job_id!r}. Try an id from: qkikuchi jobs list")
        return found[0]

    @contextmanager
    def claim(self, fingerprint: str) -> Iterator[None]:
        """Wait for any other process that is sending this request. A killed process lets go."""
        lock = FileLock(self.path.parent / "locks" / fingerprint)
        with self._file_errors():
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _select(self, condition: str, *values: str) -> list[Entry]:
        with self._transaction() as database:
            rows = database.execute(f"SELECT * FROM jobs WHERE {condition} ORDER BY rowid", values).fetchall()
            return [_entry(database, row) for row in rows]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._file_errors():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, _BUSY_SECONDS)) as database, database:
                database.row_factory = sqlite3.Row
                database.execute("BEGIN IMMEDIATE")
                (found,) = database.execute("PRAGMA user_version").fetchone()
                if found not in (0, FORMAT):
                    raise InputError(
                        f"The ledger {self.path} has format {found}, and this release reads format {FORMAT}. "
                        "Upgrade qkikuchi."
                    )
                for statement in () if found else _SCHEMA:
                    database.execute(statement)
                yield database

    @contextmanager
    def _file_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"Cannot use the ledger {self.path} ({error}). Repair it, or point XDG_DATA_HOME elsewhere."
            ) from None


@contextmanager
def reading(job_id: str) -> Iterator[None]:
    """Around whatever interprets an entry's fields, which SQLite does not check."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise InputError(
            f"The entry for job {job_id} in {Ledger().path} is damaged ({reason(repr(error))}). Repair it, "
            "or point XDG_DATA_HOME elsewhere."
        ) from None


def _entry(database: sqlite3.Connection, row: sqlite3.Row) -> Entry:
    query = "SELECT id, state, message, counts FROM parts WHERE job = ? ORDER BY number"
    with reading(row["id"]):
        parts = tuple(
            Part(part_id, JobState(state), message, counts and json.loads(counts))
            for part_id, state, message, counts in database.execute(query, (row["id"],))
        )
        if not parts:
            raise LookupError("no circuits")
        return Entry(**dict(row) | {"details": json.loads(row["details"])}, parts=parts)
