"""Looking pictures up, by path or by id."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from urqe_gallery.errors import NotFoundError
from urqe_gallery.library.storage.database import EACH, listed
from urqe_gallery.library.storage.store import Store
from urqe_gallery.paths import AnyPath, absolute, as_list, printable, resolved, to_path


@dataclass(frozen=True)
class Details:
    """What is known of a picture. `other_paths` are its copies and its RAW or JPEG twin."""

    path: Path
    other_paths: list[Path]
    online: bool
    width: int
    height: int
    size: int
    taken: datetime | None
    camera: str
    rating: int
    caption: str


class Pictures:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.database

    def find(self, path: AnyPath) -> int | None:
        """The picture at a path, however the path is spelled."""
        query = "SELECT picture FROM files WHERE path = ? AND state != 'deleted'"
        for spelling in _spellings(path):
            if picture := self._database.value(query, os.fsencode(spelling)):
                return int(picture)
        return None

    def require(self, paths: AnyPath | Iterable[AnyPath]) -> list[int]:
        """The distinct pictures at these paths, or a refusal that names the first unknown one."""
        found: dict[int, None] = {}
        for path in as_list(paths):
            picture = self.find(path)
            if picture is None:
                raise NotFoundError(
                    f"{printable(path)} is not in the library. "
                    "Check the path, or index its folder first."
                )
            found[picture] = None
        return list(found)

    def with_fingerprint(self, fingerprint: str) -> int | None:
        picture: int | None = self._database.value(
            "SELECT picture FROM fingerprints JOIN pictures ON id = picture"
            " WHERE fingerprints.fingerprint = ? AND path IS NOT NULL",
            fingerprint,
        )
        return picture

    def paths(self, pictures: Iterable[int]) -> dict[int, Path]:
        """Where each picture is; hidden ones are left out."""
        query = f"SELECT id, path FROM pictures WHERE id IN {EACH} AND path IS NOT NULL"
        rows = self._database.rows(query, listed(pictures))
        return {picture: to_path(path) for picture, path in rows}

    def fingerprints(self, pictures: Sequence[int]) -> list[str]:
        """Each picture's current fingerprint; empty for one that has been forgotten."""
        query = f"SELECT id, fingerprint FROM pictures WHERE id IN {EACH}"
        known = dict(self._database.rows(query, listed(pictures)))
        return [known.get(picture, "") for picture in pictures]

    def details(self, path: AnyPath) -> Details:
        (picture,) = self.require(path)
        shown, *others = self._database.rows(
            "SELECT files.path, online, width, height, size, taken, camera,"
            " pictures.rating, caption FROM files JOIN pictures ON id = picture"
            " WHERE picture = ? AND state != 'deleted' ORDER BY files.path != pictures.path",
            picture,
        )
        stored, online, width, height, size, taken, camera, rating, _ = shown
        return Details(
            path=to_path(stored),
            other_paths=[to_path(other[0]) for other in others],
            online=bool(online),
            width=width,
            height=height,
            size=size,
            taken=datetime.fromisoformat(taken) if taken else None,
            camera=camera,
            rating=rating,
            caption=next(filter(None, (row[-1] for row in (shown, *others))), ""),
        )

    def note_viewed(self, path: AnyPath) -> None:
        (picture,) = self.require(path)
        with self._store.write() as connection:
            connection.execute("UPDATE pictures SET views = views + 1 WHERE id = ?", (picture,))


def _spellings(path: AnyPath) -> Iterable[AnyPath]:
    """The cheap and usual spelling first."""
    if "\0" in os.fspath(path):
        return
    yield path
    yield absolute(path)
    yield resolved(absolute(path).parent) / absolute(path).name
    yield resolved(path)
    yield unicodedata.normalize("NFC", str(absolute(path)))
    yield unicodedata.normalize("NFD", str(absolute(path)))
