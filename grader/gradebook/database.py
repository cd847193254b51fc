"""The SQLite file: private, durable, versioned, and safe for many threads and processes."""

from __future__ import annotations

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock

from grader.errors import DiskFullError, MachineError, UserError
from grader.gradebook.schema import MIGRATIONS, Step
from grader.text import Text, _

APPLICATION_ID = int.from_bytes(b"grad")
BUSY_SECONDS = 60
_KEPT_JOURNAL_BYTES = 16 * 2**20  # it grows to hold the largest upload
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
_UNAVAILABLE = (
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_READONLY,
)

Record = TypeVar("Record")


class _Connection(sqlite3.Connection):
    def __del__(self) -> None:
        self.close()  # its thread has ended


class Database:
    """Each thread gets a connection of its own. Queries return whole lists, so hold no lock."""

    def __init__(self, path: Path, migrations: Sequence[Step] = MIGRATIONS) -> None:
        self.path = path
        self._local = threading.local()
        self._connections: weakref.WeakSet[_Connection] = weakref.WeakSet()
        # SQLite's own wait polls with long sleeps, so this process's writers queue here.
        self._writer = threading.RLock()
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        try:
            if self._version(len(migrations)) < len(migrations):
                self._migrate(migrations)
        except sqlite3.DatabaseError as error:
            self.close()
            message = _("{file} cannot be opened as a gradebook: {reason}", file=path, reason=error)
            raise (self._trouble(error) or UserError(message)) from error

    @property
    def connection(self) -> sqlite3.Connection:
        connection: _Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = sqlite3.connect(
                self.path,
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                factory=_Connection,
            )
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute(f"PRAGMA journal_size_limit = {_KEPT_JOURNAL_BYTES}")
            self._local.connection = connection
            self._connections.add(connection)
        return connection

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        try:
            return self.connection.execute(sql, values)
        except sqlite3.OperationalError as error:
            if trouble := self._trouble(error):
                raise trouble from error
            raise

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self.execute(sql, *values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when the outermost one ends."""
        self.execute("")  # connects, or says why it cannot
        nested = self.connection.in_transaction
        with self._writer:
            self.execute("SAVEPOINT part" if nested else "BEGIN IMMEDIATE")
            try:
                yield
                self.execute("RELEASE part" if nested else "COMMIT")
            except BaseException:
                if self.connection.in_transaction:  # a full disk has rolled back already
                    self.execute("ROLLBACK TO part" if nested else "ROLLBACK")
                    if nested:
                        self.execute("RELEASE part")
                raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Several reads that see one moment."""
        self.execute("SAVEPOINT reading")
        try:
            yield
        finally:
            if self.connection.in_transaction:  # a full disk has rolled back already
                self.execute("RELEASE reading")

    def close(self) -> None:
        for connection in list(self._connections):
            connection.close()

    def _trouble(self, error: sqlite3.Error) -> MachineError | None:
        code = getattr(error, "sqlite_errorcode", 0)
        if code in _NO_ROOM:
            message = _(
                "The gradebook's disk is full, so this was not saved. All that was saved before "
                "is safe. Try again when there is room for {file}.",
                file=self.path.name,
            )
            return DiskFullError(message)
        if code & 0xFF in _UNAVAILABLE:  # the low byte is the kind of error
            message = _(
                "The gradebook cannot be used just now, so this was not saved: {reason}",
                reason=error,
            )
            return MachineError(message)
        return None

    def _version(self, newest: int) -> int:
        with self.snapshot():
            version: int = self.value("PRAGMA user_version")
            ours = self.value("PRAGMA application_id") == APPLICATION_ID
            empty = not self.value("SELECT count(*) FROM sqlite_master")
        if not ours and not empty:
            raise UserError(_("{file} is a database, but not a gradebook.", file=self.path))
        if version > newest:
            raise UserError(
                _(
                    "{file} has format {found}, and this `grade` reads up to {known}. Upgrade it.",
                    file=self.path,
                    found=version,
                    known=newest,
                )
            )
        return version

    def _migrate(self, migrations: Sequence[Step]) -> None:
        # SQLite does not wait for another process while it switches to WAL.
        with FileLock(self.path.with_name(f".{self.path.name}.lock")):
            steps = migrations[self._version(len(migrations)) :]
            self.rows("PRAGMA journal_mode = WAL")
            with self.transaction():
                for part in chain.from_iterable(steps):
                    if callable(part):
                        part(self.connection)
                    else:
                        self._run_script(part)
                self.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self.execute(f"PRAGMA user_version = {len(migrations)}")

    def _run_script(self, script: str) -> None:
        """`executescript` would first commit the transaction."""
        statement = ""
        for piece in script.split(";"):
            statement += f"{piece};"
            if sqlite3.complete_statement(statement):
                self.execute(statement)
                statement = ""
        self.execute(statement)


def now() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime) -> str:
    """The stored form of a time."""
    if moment.utcoffset() is None:
        raise ValueError("a time needs its time zone")
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def pack(record: object) -> bytes:
    return msgspec.json.encode(record, enc_hook=Text.in_every_language)


def unpack(stored: bytes, kind: type[Record]) -> Record:
    return msgspec.json.decode(
        stored, type=kind, dec_hook=lambda _kind, text: Text.translated(text)
    )
