"""Thumbnails and vectors: everything that can be made again from the files.

Rows are keyed by fingerprint, so none can land on another picture.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.errors import DamagedLibraryError
from urqe_gallery.library.storage.database import EACH, Database, listed, with_journals
from urqe_gallery.models.siglip import MODEL_ID
from urqe_gallery.paths import make_private
from urqe_gallery.signals.colour import COLOUR_VERSION

DERIVED_NAME = "derived.db"
_RECIPE = f"1/{COLOUR_VERSION}"
_MAKERS = {
    "colour": COLOUR_VERSION,
    "palette": COLOUR_VERSION,
    "meaning": MODEL_ID,
    "text": MODEL_ID,
}
"""The kinds of vector, and what makes each. A "text" vector is keyed by its phrase."""

TABLES = ("thumbnails", *_MAKERS)
_DEFINITIONS = [
    "state (identity TEXT, recipe TEXT)",
    "thumbnails (key TEXT PRIMARY KEY, width, height, warning, jpeg BLOB)",
    *(f"{kind} (key TEXT PRIMARY KEY, maker TEXT, vector BLOB)" for kind in _MAKERS),
]

Thumbnail = tuple[str, int, int, str | None, bytes]
"""Fingerprint, the picture's full width and height, the decoder's warning, and the JPEG."""


def pack(vector: NDArray[np.floating]) -> bytes:
    return vector.astype("<f2").tobytes()


class Derived:
    def __init__(self, directory: Path) -> None:
        self.database = Database(directory / DERIVED_NAME)
        try:
            self.identity = self._prepare()
        except DamagedLibraryError:
            self.reset()

    def reset(self) -> None:
        """Start again with nothing."""
        self.database.close()
        for path in with_journals(self.database.path):
            path.unlink(missing_ok=True)
        self.database = Database(self.database.path)
        self.identity = self._prepare()

    def thumbnail(self, fingerprint: str) -> bytes | None:
        jpeg: bytes | None = self.database.value(
            "SELECT jpeg FROM thumbnails WHERE key = ?", fingerprint
        )
        return jpeg

    def vectors(
        self, kind: str, keys: Sequence[str]
    ) -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
        """Which of `keys` have a current vector, and those vectors in order."""
        query = f"SELECT key, vector FROM {kind} WHERE key IN {EACH} AND maker = ?"
        stored = dict(self.database.rows(query, listed(keys), _MAKERS[kind]))
        found = np.array([key in stored for key in keys], dtype=bool)
        packed = np.frombuffer(b"".join(stored[key] for key in keys if key in stored), "<f2")
        return found, packed.astype(np.float32).reshape(found.sum(), -1 if stored else 0)

    def has(self, kind: str, keys: Iterable[str]) -> set[str]:
        """Those of `keys` that have a current vector."""
        query = f"SELECT key FROM {kind} WHERE key IN {EACH} AND maker = ?"
        return set(self.database.column(query, listed(keys), _MAKERS[kind]))

    def save(
        self, vectors: Mapping[str, Mapping[str, bytes]], thumbnails: Iterable[Thumbnail] = ()
    ) -> None:
        """Store packed vectors, given by key and then kind, with their thumbnails."""
        with self.database.write() as connection:
            connection.executemany("REPLACE INTO thumbnails VALUES (?, ?, ?, ?, ?)", thumbnails)
            for kind, maker in _MAKERS.items():
                rows = [(key, maker, own[kind]) for key, own in vectors.items() if kind in own]
                connection.executemany(f"REPLACE INTO {kind} VALUES (?, ?, ?)", rows)

    def copy_meaning(self, source: str, target: str) -> None:
        """Give `target` the semantic vectors of `source`, which has the same pixels."""
        with self.database.write() as connection:
            copy = "REPLACE INTO meaning SELECT ?, maker, vector FROM meaning WHERE key = ?"
            connection.execute(copy, (target, source))

    def delete(self, keys: Iterable[str]) -> None:
        doomed = listed(keys)
        with self.database.write() as connection:
            for table in TABLES:
                connection.execute(f"DELETE FROM {table} WHERE key IN {EACH}", (doomed,))

    def keep_texts(self, keys: Iterable[str]) -> None:
        """Delete the vectors of all other phrases and keywords."""
        with self.database.write() as connection:
            connection.execute(f"DELETE FROM text WHERE key NOT IN {EACH}", (listed(keys),))

    def _prepare(self) -> str:
        if not self.database.value("SELECT count(*) FROM sqlite_schema"):
            with self.database.connect() as connection:
                # Large pages waste least room around thumbnails and vectors.
                connection.execute("PRAGMA page_size = 16384")
            with self.database.write() as connection:
                for table in _DEFINITIONS:
                    connection.execute(f"CREATE TABLE IF NOT EXISTS {table}")
                connection.execute(
                    "INSERT OR IGNORE INTO state (rowid, identity, recipe)"
                    " VALUES (1, hex(randomblob(16)), ?)",
                    (_RECIPE,),
                )
        if not all(map(self.database.has_table, ("state", *TABLES))):
            raise DamagedLibraryError("The thumbnails and vectors lack a table.")
        make_private(self.database.path)
        self.database.use_write_ahead_log()
        identity: str | None = self.database.value(
            "SELECT identity FROM state WHERE recipe = ?", _RECIPE
        )
        if identity is None:
            raise DamagedLibraryError("The thumbnails and vectors follow another recipe.")
        return identity
