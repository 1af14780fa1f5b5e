"""One SQLite file, shared safely between threads and processes."""

import json
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from urqe_gallery.arrays import Ids
from urqe_gallery.errors import DamagedLibraryError, GalleryError, InvalidInputError, StorageError
from urqe_gallery.files import partial_in
from urqe_gallery.paths import as_prefix

Connection = sqlite3.Connection

# Longer than any one transaction of ours, so that two writers take turns and neither fails.
BUSY_SECONDS = 60.0
# The first with RETURNING and DROP COLUMN.
_OLDEST_SQLITE = (3, 35)
# Emptying the write-ahead log holds up writers, so it waits only this long for readers.
_CHECKPOINT_MILLISECONDS = 100
# In kB. The window has a dozen connections, and the system's own cache serves their reads.
_READING_CACHE, _WRITING_CACHE = "PRAGMA cache_size = -384", "PRAGMA cache_size = -4000"

EACH = "(SELECT value FROM json_each(?))"
"""Stands after IN, with `listed(values)` as its parameter, for a list of any length."""

UNDER = "path > ? AND path < ?"
"""With the two parameters of `bounds(folder)`: the rows below that folder."""


def bounds(folder: Path | bytes) -> tuple[bytes, bytes]:
    prefix = as_prefix(folder)
    return prefix, prefix[:-1] + bytes([prefix[-1] + 1])


def listed(values: Iterable[int] | Iterable[str]) -> str:
    return json.dumps(list(values), default=int)


class Database:
    """A pool of connections. Every failure of SQLite leaves here as a `GalleryError`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: deque[Connection] = deque()
        self._closed = False

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Lend a connection that is in no transaction."""
        try:
            connection = self._take()
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.append(connection)
                if self._closed:
                    self.close()
        except OverflowError as error:
            raise InvalidInputError("That number is too large. Check it.") from error
        except sqlite3.Error as error:
            explained = self._explain(error)
            if explained is None:
                raise
            raise explained from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Lend a connection that sees one state of the file throughout."""
        with self.connect() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Run one transaction: on disk when the block ends, and absent if it raises."""
        with self.connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            connection.execute(_WRITING_CACHE)
            try:
                yield connection
                connection.commit()
            finally:
                connection.execute(_READING_CACHE)

    def rows(self, query: str, *parameters: object) -> list[Any]:
        with self.connect() as connection:
            return connection.execute(query, parameters).fetchall()

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *parameters)]

    def value(self, query: str, *parameters: object) -> Any:
        """The first value of the first row, or None."""
        return next(iter(self.column(query, *parameters)), None)

    def pictures(self, query: str, *parameters: object) -> Ids:
        """A query's `picture` column. One joined string is many times faster than a row each."""
        joined = self.value(f"SELECT group_concat(picture) FROM ({query})", *parameters)
        return np.fromstring(joined or "", np.int64, sep=",")

    def use_write_ahead_log(self) -> None:
        """Let readers and a writer work at once. The file remembers the choice."""
        with self.connect() as connection:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:
                # SQLite does not wait for this lock; whoever holds it is making the same switch.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise

    def empty_log(self) -> bool:
        """Drop the write-ahead log's copies of deleted rows. False if it is in use just now."""
        with self.connect() as connection:
            connection.execute(f"PRAGMA busy_timeout = {_CHECKPOINT_MILLISECONDS}")
            try:
                return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            finally:
                connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")

    def is_sound(self) -> bool:
        """Whether every table, index and reference is whole."""
        try:
            is_whole = self.column("PRAGMA integrity_check") == ["ok"]
            return is_whole and not self.rows("PRAGMA foreign_key_check")
        except DamagedLibraryError:
            return False

    def has_table(self, name: str) -> bool:
        return bool(self.value("SELECT 1 FROM sqlite_schema WHERE name = ?", name))

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _take(self) -> Connection:
        if self._closed:
            raise StorageError("This library has been closed. Open it again with Gallery.open.")
        try:
            return self._idle.pop()
        except IndexError:
            connection = sqlite3.connect(
                self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            # secure_delete, so that what the user forgets cannot be read back from free pages.
            # fullfsync, since on macOS a plain sync leaves the data in the drive's own cache.
            connection.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
                f"PRAGMA temp_store = MEMORY; PRAGMA fullfsync = ON; {_READING_CACHE}"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _explain(self, error: sqlite3.Error) -> GalleryError | None:
        """Put a failure into words; None for one that is our own mistake."""
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return DamagedLibraryError(
                f"{self.path} is damaged. Run `urqe-gallery check` to see how to mend it."
            )
        if code == sqlite3.SQLITE_BUSY:
            return StorageError(f"Another program is holding {self.path}. Close it and try again.")
        if code in (
            sqlite3.SQLITE_FULL,
            sqlite3.SQLITE_IOERR,
            sqlite3.SQLITE_CANTOPEN,
            sqlite3.SQLITE_READONLY,
            sqlite3.SQLITE_PERM,
        ):
            return StorageError(
                f"Could not use {self.path}: {error}. "
                "Check that its disk has room and is writable, then try again."
            )
        return None


def require_sqlite() -> None:
    """Refuse an SQLite that would fail halfway through."""
    remedy = "Use a Python with a newer one, such as python.org's. Nothing was changed."
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StorageError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and 3.35 is needed. {remedy}"
        )
    try:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript("CREATE VIRTUAL TABLE t USING fts5 (a); SELECT json('1')")
    except sqlite3.Error as error:
        raise StorageError(f"This Python's SQLite lacks FTS5 or JSON. {remedy}") from error


def require_locks(directory: Path) -> None:
    """SQLite takes a drive without locks for a busy one. A file of our own cannot be busy."""
    try:
        with (
            partial_database(directory) as probe,
            closing(sqlite3.connect(probe, timeout=0)) as connection,
        ):
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE; ROLLBACK;")
    except sqlite3.Error as error:
        if error.sqlite_errorname.endswith(("BUSY", "LOCK", "PERM")):
            raise StorageError(
                f"Files cannot be locked in {directory}, as on some network shares. "
                "Keep the library on a local disk; the pictures may stay on the share."
            ) from error


def with_journals(path: Path) -> list[Path]:
    """The files that together are the database at `path`."""
    return [path.with_name(path.name + suffix) for suffix in ("", "-wal", "-shm", "-journal")]


@contextmanager
def partial_database(folder: Path) -> Iterator[Path]:
    """A name for a database until it is complete. What is left under it is deleted."""
    partial = partial_in(folder)
    try:
        yield partial
    finally:
        for path in with_journals(partial):
            with suppress(OSError):
                path.unlink()


def is_in_use(path: Path) -> bool:
    """Whether any connection, of this process or another, has the database open."""
    if not path.exists():
        return False
    try:
        with closing(sqlite3.connect(path, timeout=0)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK;")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
