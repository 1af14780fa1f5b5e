"""Deciding which picture a file is, and what a picture's files say of it together."""

import io
import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from time import localtime

from PIL import Image

from urqe_gallery.errors import InvalidInputError
from urqe_gallery.library.file_keywords import add_file_keywords
from urqe_gallery.library.indexing.likeness import is_retouched
from urqe_gallery.library.indexing.messages import Problem, ReadFile, Reading
from urqe_gallery.library.storage.database import EACH, Connection, listed
from urqe_gallery.library.storage.derived import Derived
from urqe_gallery.library.storage.store import REVISION, Store
from urqe_gallery.media.formats import RAW_SUFFIXES
from urqe_gallery.paths import as_prefix, printable
from urqe_gallery.spelling import LEVEL, TOKENS_VERSION, keyword_name, tidy, tokens

_EPOCH = datetime(1970, 1, 1)
# Some systems know no time zone for a time before 1970, or after this one.
_LATEST_ZONE_RULE = 2**31 - 1
# The length of an ISO time without its fraction, which a RAW and its JPEG may not both carry.
_TO_THE_SECOND = 19


class Identifier:
    """Enters the files of one scan into the library."""

    def __init__(self, derived: Derived) -> None:
        self._derived = derived
        self._met: set[str] = set()
        self.added: set[int] = set()
        self.superseded: set[str] = set()
        """Fingerprints that some file has stopped having."""

    def must_wait(self, connection: Connection, file: ReadFile, answer: Reading | Problem) -> bool:
        """Whether new content is at a known path, so that it matters where the old has gone."""
        query = (
            "SELECT 1 FROM files WHERE path = ? AND picture"
            " AND NOT EXISTS (SELECT 1 FROM fingerprints WHERE fingerprint = ?)"
        )
        return isinstance(answer, Reading) and bool(
            connection.execute(query, (file.path, answer.fingerprint)).fetchone()
        )

    def enter(
        self, connection: Connection, file: ReadFile, answer: Reading | Problem
    ) -> int | None:
        """Store what a worker read, and return the picture that the file now is."""
        if isinstance(answer, Problem):
            # The row keeps its picture, in case the file is only half written.
            connection.execute(
                "INSERT INTO files (path, state, stamp, problem) VALUES (?1, 'present', ?2, ?3)"
                " ON CONFLICT DO UPDATE SET (state, stamp, problem, size) = ('present', ?2, ?3, 0)",
                (file.path, file.stamp, tidy(answer.reason)),
            )
            return None
        metadata = answer.metadata
        picture = self._identify(connection, file.path, answer)
        self._met.add(answer.fingerprint)
        problem = tidy(answer.warning or metadata.warning or "") or None
        connection.execute(
            "REPLACE INTO files VALUES (?, 'present', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(file.path, file.stamp, problem, picture, answer.fingerprint),
                *(answer.size, answer.modified, answer.width, answer.height),
                *(metadata.taken, tidy(metadata.camera), metadata.rating, tidy(metadata.caption)),
            ),
        )
        if metadata.keywords:
            add_file_keywords(connection, picture, _names(metadata.keywords))
        return picture

    def _identify(self, connection: Connection, path: bytes, file: Reading) -> int:
        fingerprint = file.fingerprint
        former = connection.execute(
            "SELECT picture, fingerprint, taken, camera FROM files WHERE path = ? AND picture",
            (path,),
        ).fetchone()
        if former and former[1] != fingerprint:
            self.superseded.add(former[1])
        known = connection.execute(
            "SELECT picture, time FROM fingerprints JOIN pictures ON id = picture"
            " WHERE fingerprints.fingerprint = ?",
            (fingerprint,),
        ).fetchone()
        if known:
            picture: int = known[0]
            # Until its first file arrives, an imported picture has no time.
            if not known[1]:
                self.added.add(picture)
            return picture
        # If the former content has turned up under a new name, it moved, and this is another.
        if former and former[1] not in self._met and self._is_same(former[1:], file):
            picture = former[0]
            self._carry_over(former[1], fingerprint)
        elif twin := self._twin(connection, path, file):
            picture = twin
        else:
            insert = "INSERT INTO pictures (fingerprint) VALUES (?) RETURNING id"
            (picture,) = connection.execute(insert, (fingerprint,)).fetchone()
            self.added.add(picture)
        connection.execute("INSERT INTO fingerprints VALUES (?, ?)", (fingerprint, picture))
        return picture

    def _twin(self, connection: Connection, path: bytes, file: Reading) -> int | None:
        """The picture of the other half of a RAW + JPEG pair."""
        stem = path.rpartition(b".")[0]
        namesakes = connection.execute(
            "SELECT path, picture, fingerprint, taken, camera FROM files"
            " WHERE path > ? AND path < ? AND picture AND state = 'present'",
            (stem + b".", stem + b"/"),
        )
        for other, picture, *facts in namesakes.fetchall():
            is_pair = other.rpartition(b".")[0] == stem and _is_raw(other) != _is_raw(path)
            if is_pair and self._is_same(facts, file, _TO_THE_SECOND):
                return int(picture)
        return None

    def _is_same(self, other: Iterable[str], file: Reading, digits: int | None = None) -> bool:
        fingerprint, taken, camera = other
        metadata = file.metadata
        if taken and metadata.taken:
            same_moment = taken[:digits] == metadata.taken[:digits]
            if same_moment and camera == tidy(metadata.camera):
                return True
        first, second = map(self._derived.thumbnail, (fingerprint, file.fingerprint))
        if first is None or second is None:
            return False
        return first == second or is_retouched(
            Image.open(io.BytesIO(first)), Image.open(io.BytesIO(second))
        )

    def _carry_over(self, old: str, new: str) -> None:
        if self._derived.thumbnail(old) == self._derived.thumbnail(new):
            self._derived.copy_parts(old, new)


def summarise(connection: Connection, pictures: Iterable[int]) -> None:
    """Derive these pictures' paths, dates and searchable text from their files."""
    chosen = (listed(set(pictures)),)
    # A deleted file is forgotten once the same content is somewhere else: it moved.
    connection.execute(
        f"DELETE FROM files WHERE picture IN {EACH} AND state = 'deleted'"
        " AND EXISTS (SELECT 1 FROM files AS other WHERE other.picture = files.picture"
        "   AND other.fingerprint = files.fingerprint AND other.state = 'present')",
        chosen,
    )
    connection.execute(f"DELETE FROM picture_text WHERE rowid IN {EACH}", chosen)
    connection.execute(
        f"UPDATE pictures SET path = NULL, online = 0, revision = {REVISION} WHERE id IN {EACH}",
        chosen,
    )
    roots = [as_prefix(path) for (path,) in connection.execute("SELECT path FROM folders")]
    rows = connection.execute(
        "SELECT picture, path, state = 'present', fingerprint, modified, taken,"
        " 1.0 * width / height, rating, caption FROM files"
        f" WHERE picture IN {EACH} AND state != 'deleted' ORDER BY picture",
        chosen,
    ).fetchall()
    for picture, group in groupby(rows, itemgetter(0)):
        # Shown: a file that is here, developed rather than RAW, and the latest edit of those.
        files = sorted(group, key=lambda row: (not row[2], _is_raw(row[1]), -row[4], row[1]))
        latest = [row for row in files if row[2:4] == files[0][2:4]]
        _, path, online, fingerprint, modified, taken, aspect, *_ = min(latest, key=itemgetter(4))
        rating = next(filter(None, (row[7] for row in files)), 0)
        time = _wall_clock(taken, modified)
        connection.execute(
            "UPDATE pictures SET fingerprint = ?1,"
            " path = ?2, online = ?3, time = ?4, rating = ?5, aspect = ?6 WHERE id = ?7",
            (fingerprint, path, online, time or 1.0, rating, aspect, picture),
        )
        text = " ".join(f"{_own_name(row[1], roots)} {row[8]}" for row in files)
        index = "INSERT INTO picture_text (rowid, tokens) VALUES (?, ?)"
        connection.execute(index, (picture, " ".join(tokens(text))))


def renew_tokens(store: Store) -> None:
    """Make the text indexes again if another version of `tokens` filled them."""
    if store.database.value("SELECT tokens FROM state") != TOKENS_VERSION:
        with store.write() as connection:
            connection.execute("UPDATE state SET tokens = ?", (TOKENS_VERSION,))
            summarise(
                connection, [each for (each,) in connection.execute("SELECT id FROM pictures")]
            )
            words = connection.execute("SELECT id, name FROM words").fetchall()
            renew = "UPDATE word_text SET tokens = ? WHERE rowid = ?"
            connection.executemany(renew, [(" ".join(tokens(name)), id_) for id_, name in words])


def drop_unused(store: Store, fingerprints: Iterable[str]) -> None:
    """Delete the thumbnails and vectors of those fingerprints that no file has."""
    unused = set(fingerprints)
    if not unused:
        return
    # Under the library's lock, so that no scan enters such a file meanwhile.
    with store.database.write() as connection:
        rows = connection.execute(
            "SELECT files.fingerprint FROM fingerprints JOIN files USING (picture)"
            f" WHERE fingerprints.fingerprint IN {EACH}",
            (listed(unused),),
        )
        store.derived.delete(unused - {fingerprint for (fingerprint,) in rows})


def _wall_clock(taken: str | None, modified: float) -> float:
    """Seconds since 1970 by the local clock, which is the only one a camera knows."""
    if taken:
        return (datetime.fromisoformat(taken) - _EPOCH).total_seconds()
    return modified + localtime(min(max(modified, 0), _LATEST_ZONE_RULE)).tm_gmtoff


def _own_name(path: bytes, roots: list[bytes]) -> str:
    """A path from its library folder's name on, without the extension."""
    root = min((each for each in roots if path.startswith(each)), key=len, default=b"")
    return printable(os.fsdecode(path[len(os.path.dirname(root[:-1])) :].rpartition(b".")[0]))


def _is_raw(path: bytes) -> bool:
    return os.fsdecode(os.path.splitext(path)[1]).lower() in RAW_SUFFIXES


def _names(keywords: Iterable[Iterable[str]]) -> Iterable[str]:
    for levels in keywords:
        with suppress(InvalidInputError):
            yield keyword_name(LEVEL.join(levels))
