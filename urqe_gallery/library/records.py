"""Finished searches and tagged pictures, read as the engine's records.

Picture p is variable 2p, and keyword or phrase w is variable 2w + 1. Search s is the record with
key 2s, and picture p with its keywords is record 2p + 1.
"""

import hashlib
from typing import TypeVar

import numpy as np

from urqe_gallery.arrays import Ids
from urqe_gallery.library.fingerprint import tie_of
from urqe_gallery.library.storage.database import EACH, Connection, Database, listed
from urqe_gallery.query import LIKED

Id = TypeVar("Id", int, Ids)

# The parameters list searches and pictures. A search's pictures come in the order of marking.
_VALUES = """
    SELECT * FROM (SELECT 2 * search, 2 * picture, value FROM marks JOIN searches ON id = search
        WHERE search IN (SELECT value FROM json_each(?1)) AND finished ORDER BY search, position)
    UNION ALL SELECT 2 * search, 2 * word + 1, wanted FROM search_words JOIN searches ON id = search
        WHERE search IN (SELECT value FROM json_each(?1)) AND finished
    UNION ALL SELECT 2 * picture + 1, 2 * word + 1, 1 FROM tags
        WHERE picture IN (SELECT value FROM json_each(?2))
    UNION ALL SELECT 2 * picture + 1, 2 * word + 1, 0 FROM refusals
        WHERE picture IN (SELECT value FROM json_each(?2))
"""


def picture_variable(picture: Id) -> Id:
    return 2 * picture


def word_variable(word: Id) -> Id:
    return 2 * word + 1


def read_records(connection: Connection, after: int = -1) -> dict[int, dict[int, float]]:
    """The value of each variable in each record that has changed since a revision.

    A record of keywords lacks its own picture. One that no longer exists is empty.
    """
    changed = connection.execute("SELECT key FROM records WHERE revision > ?", (after,))
    records: dict[int, dict[int, float]] = {key: {} for (key,) in sorted(changed)}
    if records:
        ids = [listed(key // 2 for key in records if key % 2 == kind) for kind in (0, 1)]
        for key, variable, value in connection.execute(_VALUES, ids):
            records[key][variable] = value
    return records


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def changed(self, after: int) -> tuple[int, dict[int, list[int]], dict[int, int]]:
        """The revision now, the members of the records changed since, and their tie-break keys."""
        with self._database.read() as connection:
            (revision,) = connection.execute("SELECT revision FROM state").fetchone()
            records = {}
            for key, values in read_records(connection, after).items():
                members = [variable for variable, value in values.items() if value >= LIKED]
                records[key] = [*members, key - 1] if key % 2 and members else members
            return revision, records, _ties(connection, set().union(*records.values()))

    def judged_with(self, groups: list[list[int]]) -> tuple[Ids, Ids]:
        """The pictures mostly liked, and mostly disliked, in records with a word of every group."""
        parameters = [listed(words) for words in groups] * 2

        def in_all(query: str) -> str:
            return " INTERSECT ".join([f"{query} word IN {EACH}"] * len(groups))

        marks = (
            "SELECT picture FROM marks JOIN searches ON id = search WHERE finished AND search IN"
            f" ({in_all('SELECT search FROM search_words WHERE wanted AND')})"
            " GROUP BY picture HAVING avg(value)"
        )
        tagged = in_all("SELECT picture FROM tags WHERE")
        refused = in_all("SELECT picture FROM refusals WHERE")
        liked = self._database.pictures(f"{tagged} UNION {marks} >= {LIKED}", *parameters)
        disliked = self._database.pictures(f"{refused} UNION {marks} < {LIKED}", *parameters)
        return liked, np.setdiff1d(disliked, liked)

    def sentences(self, limit: int) -> list[str]:
        """The texts of past searches, and then captions."""
        return self._database.column(
            "SELECT text FROM searches WHERE finished AND text != '' UNION ALL"
            " SELECT DISTINCT caption FROM files WHERE caption != '' AND state != 'deleted'"
            " LIMIT ?",
            limit,
        )

    def revision(self) -> int | None:
        """When any record last changed."""
        revision: int | None = self._database.value("SELECT max(revision) FROM records")
        return revision


def _ties(connection: Connection, variables: set[int]) -> dict[int, int]:
    if not variables:
        return {}
    pictures = connection.execute(
        f"SELECT id, fingerprint FROM pictures WHERE id IN {EACH}",
        (listed(each // 2 for each in variables if each % 2 == 0),),
    )
    ties = {picture_variable(picture): tie_of(fingerprint) for picture, fingerprint in pictures}
    words = connection.execute(
        f"SELECT id, is_phrase || key FROM words WHERE id IN {EACH}",
        (listed(each // 2 for each in variables if each % 2 == 1),),
    )
    for word, key in words:
        ties[word_variable(word)] = tie_of(hashlib.sha256(key.encode()).hexdigest())
    return ties
