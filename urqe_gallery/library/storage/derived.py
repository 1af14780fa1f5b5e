"""Thumbnails, and the parts that each signal has extracted: all that the files can give again.

Rows are keyed by fingerprint, so none can land on another picture. Each signal has a table of its
own, whose rows carry the version that made them. A row without parts still says "done".
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from urqe_gallery.arrays import Floats, Mask
from urqe_gallery.errors import DamagedLibraryError
from urqe_gallery.library.storage.database import EACH, Database, listed, with_journals
from urqe_gallery.library.storage.schema import upgrade_derived
from urqe_gallery.log import log
from urqe_gallery.models.siglip import MODEL_ID
from urqe_gallery.paths import make_private
from urqe_gallery.query import Box

DERIVED_NAME = "derived.db"
PHRASE = "phrase"
"""Stored like a signal: the embeddings of phrases and keywords, keyed by their text."""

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


def pack(parts: Sequence[Part]) -> Packed:
    vectors = np.array([part.vector for part in parts if part.vector is not None], "<f2")
    labels = [(part.text, part.box and [float(side) for side in part.box]) for part in parts]
    return vectors.tobytes(), None if labels == [("", None)] else msgspec.json.encode(labels)


class Derived:
    """`versions` gives each signal's current version. Rows of any other count as missing."""

    def __init__(self, directory: Path, versions: Mapping[str, str]) -> None:
        self.database = Database(directory / DERIVED_NAME)
        self.versions = {**versions, PHRASE: MODEL_ID}
        self.identity = ""

    def open(self) -> None:
        """Create or upgrade the file. A worker, which only reads, does without."""
        try:
            self._prepare()
        except DamagedLibraryError:
            self.reset()

    def reset(self) -> None:
        """Start again with nothing."""
        log.warning("%s is damaged, and is made again", DERIVED_NAME)
        self.database.close()
        for path in with_journals(self.database.path):
            path.unlink(missing_ok=True)
        self.database = Database(self.database.path)
        self._prepare()

    def thumbnail(self, fingerprint: str) -> bytes | None:
        query = "SELECT jpeg FROM thumbnails WHERE key = ?"
        jpeg: bytes | None = self.database.value(query, fingerprint)
        return jpeg

    def has_thumbnails(self, keys: Iterable[str]) -> set[str]:
        return set(
            self.database.column(f"SELECT key FROM thumbnails WHERE key IN {EACH}", listed(keys))
        )

    def vectors(self, signal: str, keys: Sequence[str]) -> tuple[Mask, Floats]:
        """For a signal of one vector a picture: which of `keys` have it, and those in order."""
        stored = dict(self._select("key, vectors", signal, keys))
        found = np.array([key in stored for key in keys], dtype=bool)
        packed = np.frombuffer(b"".join(stored[key] for key in keys if key in stored), "<f2")
        return found, packed.astype(np.float32).reshape(found.sum(), -1 if stored else 0)

    def parts(self, signal: str, keys: Iterable[str]) -> dict[str, list[Part]]:
        found = {}
        for key, packed, text in self._select("key, vectors, labels", signal, keys):
            labels = msgspec.json.decode(text or '[["", null]]', type=list[tuple[str, Box | None]])
            vectors = np.frombuffer(packed, "<f2").astype(np.float32)
            rows = np.split(vectors, len(labels)) if packed else [None] * len(labels)
            found[key] = [Part(row, *label) for row, label in zip(rows, labels, strict=True)]
        return found

    def has(self, signal: str, keys: Iterable[str] | None = None) -> set[str]:
        """The keys, or those of `keys`, for which the signal is done."""
        return {key for (key,) in self._select("key", signal, keys)}

    def save(
        self, parts: Mapping[str, Mapping[str, Packed]], thumbnails: Iterable[Thumbnail] = ()
    ) -> None:
        """Store parts, given by key and then by signal, with their thumbnails."""
        with self.database.write() as connection:
            connection.executemany("REPLACE INTO thumbnails VALUES (?, ?, ?, ?, ?)", thumbnails)
            for name, version in self.versions.items():
                rows = [(key, version, *own[name]) for key, own in parts.items() if name in own]
                connection.executemany(f"REPLACE INTO parts_{name} VALUES (?, ?, ?, ?)", rows)

    def copy_parts(self, source: str, target: str) -> None:
        """Give `target` what it lacks of the parts of `source`, which has the same pixels."""
        with self.database.write() as connection:
            for name in self.versions:
                connection.execute(
                    f"INSERT OR IGNORE INTO parts_{name}"
                    f" SELECT ?, version, vectors, labels FROM parts_{name} WHERE key = ?",
                    (target, source),
                )

    def delete(self, keys: Iterable[str]) -> None:
        """Delete all that is stored of these pictures, also by signals no longer in use."""
        doomed = listed(keys)
        tables = self.database.column("SELECT name FROM sqlite_schema WHERE name GLOB 'parts_*'")
        with self.database.write() as connection:
            for table in ("thumbnails", *tables):
                connection.execute(f"DELETE FROM {table} WHERE key IN {EACH}", (doomed,))

    def keep_phrases(self, keys: Iterable[str]) -> None:
        """Delete the embeddings of all other phrases and keywords."""
        with self.database.write() as connection:
            connection.execute(f"DELETE FROM parts_phrase WHERE key NOT IN {EACH}", (listed(keys),))

    def _select(self, columns: str, signal: str, keys: Iterable[str] | None) -> list[Any]:
        query = f"SELECT {columns} FROM parts_{signal} WHERE version = ?"
        if keys is None:
            return self.database.rows(query, self.versions[signal])
        return self.database.rows(f"{query} AND key IN {EACH}", self.versions[signal], listed(keys))

    def _prepare(self) -> None:
        upgrade_derived(self.database, self.versions)
        make_private(self.database.path)
        self.database.use_write_ahead_log()
        self.identity = self.database.value("SELECT identity FROM state")
