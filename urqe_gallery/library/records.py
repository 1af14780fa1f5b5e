"""Finished searches and tagged pictures, read as the engine's records.

Picture p is variable 2p, and keyword or phrase w is variable 2w + 1. Search s is the record with
key 2s, and picture p with its keywords is record 2p + 1.
"""

from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeVar

import numpy as np

from urqe_gallery.arrays import Floats, Ids
from urqe_gallery.library.storage.database import EACH, Connection, Database, listed
from urqe_gallery.query import LIKED

Id = TypeVar("Id", int, Ids)

# So many of a search's likes are taken as confirmed, before any is disputed.
_DOUBT = 2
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


class Judged(NamedTuple):
    """`trust` says for each liked picture, up to 1, how well its like has stood up since."""

    liked: Ids
    trust: Floats
    disliked: Ids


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

    def changed(self, after: int) -> tuple[int, dict[int, list[int]], dict[int, list[int]]]:
        """The revision now, and the members and disliked pictures of the records changed since."""
        with self._database.read() as connection:
            (revision,) = connection.execute("SELECT revision FROM state").fetchone()
            records = read_records(connection, after)
        liked, disliked = {}, {}
        for key, values in records.items():
            members = [variable for variable, value in values.items() if value >= LIKED]
            liked[key] = [*members, key - 1] if key % 2 and members else members
            disliked[key] = [v for v, value in values.items() if value < LIKED and v % 2 == 0]
        return revision, liked, disliked

    def judged_with(self, groups: list[list[int]]) -> Judged:
        """What was liked and disliked in records with a word of every group."""
        parameters = [listed(words) for words in groups]

        def in_all(query: str) -> str:
            return " INTERSECT ".join([f"{query} word IN {EACH}"] * len(groups))

        marks = self._database.rows(
            f"SELECT search, picture, value >= {LIKED} FROM searches JOIN marks ON id = search"
            " WHERE finished AND id IN"
            f" ({in_all('SELECT search FROM search_words WHERE wanted AND')})"
            " ORDER BY finished DESC, id DESC",
            *parameters,
        )
        tagged, refused = (
            self._database.pictures(in_all(f"SELECT picture FROM {table} WHERE"), *parameters)
            for table in ("tags", "refusals")
        )
        trust = _trusted(marks) | dict.fromkeys(refused.tolist(), 0.0)
        trust |= dict.fromkeys(tagged.tolist(), 1.0)
        pictures, values = np.fromiter(trust, np.int64), np.fromiter(trust.values(), float)
        return Judged(pictures[values > 0], values[values > 0], pictures[values == 0])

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


def _trusted(marks: list[tuple[int, int, int]]) -> dict[int, float]:
    """From each (search, picture, is liked), newest first: 0 for a dislike, or the trust in a like.

    The majority decides, and the latest mark breaks a tie. A search loses trust as later ones
    dislike what it liked, so correcting part of a wrong lesson corrects the rest.
    """
    balance: dict[int, float] = {}
    trust: dict[int, float] = defaultdict(float)
    for _, group in groupby(marks, itemgetter(0)):
        own = list(group)
        later = [balance[picture] > 0 for _, picture, liked in own if liked and picture in balance]
        share = ((sum(later) + _DOUBT) / (len(later) + _DOUBT)) ** 2
        for _, picture, liked in own:
            balance[picture] = balance.get(picture, liked - 0.5) + 2 * liked - 1
            trust[picture] = max(trust[picture], share * liked)
    return {picture: trust[picture] * (votes > 0) for picture, votes in balance.items()}
