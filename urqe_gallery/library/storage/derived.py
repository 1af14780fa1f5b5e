"""Thumbnails, and the parts that each signal has extracted: all that the files can give again.

Rows are keyed by fingerprint, so none can land on another picture. Each signal has a table of its
own, whose rows carry the version that made them. A row without parts still says "done".
"""

import shutil
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from urqe_gallery.arrays import Floats, Mask
from urqe_gallery.errors import DamagedDerivedError, DamagedLibraryError, GalleryError, StorageError
from urqe_gallery.library.storage.database import EACH, Connection, Database, listed
from urqe_gallery.library.storage.salvage import is_whole, salvage
from urqe_gallery.library.storage.schema import upgrade_derived
from urqe_gallery.models.siglip import MODEL_ID
from urqe_gallery.paths import make_private
from urqe_gallery.query import Box

T = TypeVar("T")

DERIVED_NAME = "derived.db"
PHRASE = "phrase"
"""Stored like a signal: the embeddings of phrases and keywords, keyed by their text."""

# Begins vectors that are stored deflated. As float16 it is not a number.
_DEFLATED = b"\xff\xffz\x01"
# Inflating takes time, so it must leave at most this share. Colour does; an embedding does not.
_WORTH_DEFLATING = 0.93
# A file that cannot shrink by itself is rewritten once this share of it is unused.
_WORTH_REWRITING = 0.02
_MOST_READERS, _ROWS_A_READER = 4, 400

Thumbnail = tuple[str, int, int, str | None, bytes]
"""Fingerprint, the picture's full width and height, the decoder's warning, and the JPEG."""

Packed = tuple[bytes, bytes | None]
"""Parts as stored: their vectors in float16 and, unless it is a lone vector, the rest as JSON."""


class Part(NamedTuple):
    """Something known of a box in a picture, or of all of it.

    Of one signal's parts, all have vectors of one length or none has any.
    """

    vector: Floats | None = None
    text: str = ""
    box: Box | None = None
    code: bytes = b""
    """In place of a vector, for a signal that packs its own. `Derived.packed` gives it back."""


def pack(parts: Sequence[Part]) -> Packed:
    vectors = np.array([part.vector for part in parts if part.vector is not None], "<f2")
    labels = [(part.text, part.box and [float(side) for side in part.box]) for part in parts]
    content = vectors.tobytes() + b"".join(part.code for part in parts)
    return content, None if labels == [("", None)] else msgspec.json.encode(labels)


def _deflated(content: bytes) -> bytes:
    smaller = _DEFLATED + zlib.compress(content, wbits=-zlib.MAX_WBITS)
    is_worth_it = len(smaller) < _WORTH_DEFLATING * len(content)
    return smaller if is_worth_it or content.startswith(_DEFLATED) else content


def _inflated(stored: bytes) -> bytes:
    if not stored.startswith(_DEFLATED):
        return stored
    return zlib.decompress(stored[len(_DEFLATED) :], wbits=-zlib.MAX_WBITS)


def _stored(packed: Packed) -> tuple[bytes, bytes | None, int]:
    content, labels = _deflated(packed[0]), packed[1]
    return content, labels, zlib.crc32(labels or b"", zlib.crc32(content))


class _File(Database):
    """Damage here is never the library's, and the file may be replaced or deleted while in use."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._inodes: dict[Connection, int] = {}

    def damaged(self) -> DamagedDerivedError:
        return DamagedDerivedError(f"{self.path} is damaged. `urqe-gallery check` mends it.")

    def scattered_rows(self, query: str, version: str, keys: list[str]) -> list[Any]:
        """Rows from all over the file. A drive serves several threads' reads at once."""
        readers = min(_MOST_READERS, len(keys) // _ROWS_A_READER)
        if readers < 2:
            return self.rows(query, version, listed(keys))
        shares = (listed(keys[first::readers]) for first in range(readers))
        with ThreadPoolExecutor(readers) as pool:
            return list(chain.from_iterable(pool.map(partial(self.rows, query, version), shares)))

    def _take(self) -> Connection:
        while True:
            connection, inode = super()._take(), 0
            with suppress(OSError):
                inode = self.path.stat().st_ino
            if self._inodes.setdefault(connection, inode) == inode:
                return connection
            del self._inodes[connection]
            connection.close()

    def _explain(self, error: sqlite3.Error) -> GalleryError | None:
        explained = super()._explain(error)
        # Such as a table that is missing, or text that is not UTF-8.
        is_odd = explained is None and isinstance(error, sqlite3.OperationalError)
        return self.damaged() if is_odd or isinstance(explained, DamagedLibraryError) else explained


class Derived:
    """`versions` gives each signal's current version. Rows of any other count as missing.

    Once it is open, a call that meets damage mends the file, which then has a new identity.
    """

    def __init__(self, directory: Path, versions: Mapping[str, str]) -> None:
        self.database = _File(directory / DERIVED_NAME)
        self.versions = {**versions, PHRASE: MODEL_ID}
        self._is_open = False
        self._mending = threading.Lock()
        self._mends = 0

    def open(self) -> None:
        """Create or upgrade the file. A worker, which only reads, does without."""
        self._is_open = True
        self._surely(lambda: self._prepare(self.database))

    @property
    def identity(self) -> str:
        return str(self.rows("SELECT max(identity) FROM state")[0][0])

    def mend_if_damaged(self) -> bool:
        """Read the whole file, and say whether it had to be mended."""

        def verify() -> None:
            if not self.database.is_sound():
                raise self.database.damaged()
            with self.database.read() as connection:
                for table, content in self._contents().items():
                    rows = connection.execute(f"SELECT {content}, checksum FROM {table}")
                    if not all(is_whole(*row) for row in rows):
                        raise self.database.damaged()

        before = self._mends
        self._surely(verify)
        return self._mends != before

    def thumbnail(self, fingerprint: str) -> bytes | None:
        query = "SELECT jpeg, NULL, checksum FROM thumbnails WHERE key = ?"
        rows = self._verified(lambda: self.database.rows(query, fingerprint))
        return rows[0][0] if rows else None

    def has_thumbnails(self, keys: Iterable[str] | None = None) -> set[str]:
        query = "SELECT key FROM thumbnails"
        some = () if keys is None else (listed(keys),)
        return {key for (key,) in self.rows(query + f" WHERE key IN {EACH}" * len(some), *some)}

    def vectors(self, signal: str, keys: Sequence[str]) -> tuple[Mask, Floats]:
        """For a signal of one vector a picture: which of `keys` have it, and those in order."""
        stored = {key: packed for key, (packed, _) in self.packed(signal, keys).items()}
        found = np.array([key in stored for key in keys], dtype=bool)
        packed = np.frombuffer(b"".join(stored[key] for key in keys if key in stored), "<f2")
        return found, packed.astype(np.float32).reshape(found.sum(), -1 if stored else 0)

    def parts(self, signal: str, keys: Iterable[str]) -> dict[str, list[Part]]:
        found = {}
        for key, (packed, text) in self.packed(signal, keys).items():
            labels = msgspec.json.decode(text or '[["", null]]', type=list[tuple[str, Box | None]])
            vectors = np.frombuffer(packed, "<f2").astype(np.float32)
            rows = np.split(vectors, len(labels)) if packed else [None] * len(labels)
            found[key] = [Part(row, *label) for row, label in zip(rows, labels, strict=True)]
        return found

    def packed(self, signal: str, keys: Iterable[str]) -> dict[str, Packed]:
        query = (
            f"SELECT key, vectors, labels, checksum FROM parts_{signal}"
            f" WHERE version = ? AND key IN {EACH}"
        )
        rows = self._verified(
            partial(self.database.scattered_rows, query, self.versions[signal], list(keys))
        )
        return {key: (_inflated(vectors), labels) for key, vectors, labels, _ in rows}

    def has(self, signal: str, keys: Iterable[str] | None = None) -> set[str]:
        """The keys, or those of `keys`, for which the signal is done."""
        query = f"SELECT key FROM parts_{signal} WHERE version = ?"
        some = () if keys is None else (listed(keys),)
        rows = self.rows(query + f" AND key IN {EACH}" * len(some), self.versions[signal], *some)
        return {key for (key,) in rows}

    def unverified(self, signal: str) -> list[str]:
        """The keys whose parts are from release 1.0, which did not verify its model."""
        query = f"SELECT key FROM parts_{signal} WHERE checksum IS NULL"
        return [key for (key,) in self.rows(query)]

    def save(
        self, parts: Mapping[str, Mapping[str, Packed]], thumbnails: Iterable[Thumbnail] = ()
    ) -> None:
        """Store parts, given by key and then by signal, with their thumbnails."""
        work: dict[str, Sequence[Sequence[object]]] = {
            f"REPLACE INTO parts_{name} VALUES (?, ?, ?, ?, ?)": [
                (key, version, *_stored(own[name])) for key, own in parts.items() if name in own
            ]
            for name, version in self.versions.items()
        }
        rows = [(*each, zlib.crc32(each[-1])) for each in thumbnails]
        self._write(work | {"REPLACE INTO thumbnails VALUES (?, ?, ?, ?, ?, ?)": rows})

    def copy_parts(self, source: str, target: str) -> None:
        """Give `target` what it lacks of the parts of `source`, which has the same pixels."""
        copy = (
            "INSERT OR IGNORE INTO parts_{0}"
            " SELECT ?, version, vectors, labels, checksum FROM parts_{0} WHERE key = ?"
        )
        self._write({copy.format(name): [(target, source)] for name in self.versions})

    def delete(self, keys: Iterable[str]) -> None:
        """Delete all that is stored of these pictures, also by signals no longer in use."""
        doomed = [(listed(keys),)]
        tables = self.rows("SELECT name FROM sqlite_schema WHERE name GLOB 'parts_*'")
        delete = f"DELETE FROM {{}} WHERE key IN {EACH}"
        self._write({delete.format(*table): doomed for table in [("thumbnails",), *tables]})

    def shrink(self) -> bool:
        """Give unused room back to the disk. False if that could not be done just now.

        A file from release 1.0 must be rewritten for it, once. Others do it as rows are deleted.
        """
        free, pages, size = (
            self.rows(f"PRAGMA {each}")[0][0]
            for each in ("freelist_count", "page_count", "page_size")
        )
        if free <= _WORTH_REWRITING * pages:
            return True
        # SQLite writes what is kept to a temporary file, and from there to the write-ahead log.
        if shutil.disk_usage(self.database.path.parent).free < 2 * (pages - free) * size:
            return False
        try:
            with closing(_File(self.database.path)) as file, file.connect() as connection:
                connection.executescript(
                    "PRAGMA temp_store = FILE; PRAGMA auto_vacuum = FULL; VACUUM;"
                )
        except (StorageError, DamagedDerivedError):
            return False
        return True

    def delete_phrases(self, keys: Iterable[str]) -> None:
        if stored := self.has(PHRASE, keys):
            self._write({f"DELETE FROM parts_phrase WHERE key IN {EACH}": [(listed(stored),)]})

    def clear(self, *tables: str) -> None:
        self._write({f"DELETE FROM {table}": [()] for table in tables})

    def keep_phrases(self, keys: Iterable[str]) -> None:
        """Delete the embeddings of all other phrases and keywords."""
        self._write({f"DELETE FROM parts_phrase WHERE key NOT IN {EACH}": [(listed(keys),)]})

    def rows(self, query: str, *parameters: object) -> list[Any]:
        return self._surely(lambda: self.database.rows(query, *parameters))

    def _verified(self, select: Callable[[], list[Any]]) -> list[Any]:
        """Rows that end in some content, its labels and their checksum."""

        def read() -> list[Any]:
            rows = select()
            if not all(is_whole(*row[-3:]) for row in rows):
                raise self.database.damaged()
            return rows

        return self._surely(read)

    def _write(self, work: Mapping[str, Sequence[Sequence[object]]]) -> None:
        """One transaction, that runs each statement on its rows of parameters."""

        def write() -> None:
            with self.database.write() as connection:
                for statement, rows in work.items():
                    connection.executemany(statement, rows)

        self._surely(write)

    def _surely(self, use: Callable[[], T]) -> T:
        mends = self._mends
        try:
            return use()
        except (DamagedDerivedError, DamagedLibraryError, UnicodeDecodeError) as error:
            if not self._is_open:
                raise self.database.damaged() from error
        with self._mending:
            if mends == self._mends:  # Or another thread has seen to it.
                salvage(self.database.path, self._prepare)
                self._mends += 1
        return use()

    def _contents(self) -> dict[str, str]:
        """Each table, and the columns that its checksum covers."""
        return {"thumbnails": "jpeg, NULL"} | {
            f"parts_{e}": "vectors, labels" for e in self.versions
        }

    def _prepare(self, database: Database) -> None:
        upgrade_derived(database, self.versions)
        query = "SELECT 1 FROM pragma_table_info(?) WHERE name = 'checksum'"
        if lacking := [table for table in self._contents() if not database.rows(query, table)]:
            with database.write() as connection:
                for table in lacking:
                    if not connection.execute(query, (table,)).fetchall():
                        connection.execute(f"ALTER TABLE {table} ADD checksum INTEGER")
        make_private(database.path)
        database.use_write_ahead_log()
