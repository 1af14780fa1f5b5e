"""What was chosen together: the library's searches and tags as the engine's records.

Picture p is variable 2p, and keyword or phrase w is variable 2w + 1.
"""

import hashlib
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from urqe_gallery.library.fingerprint import tie_of
from urqe_gallery.library.history import LIKED
from urqe_gallery.library.storage import snapshots
from urqe_gallery.library.storage.database import EACH, Connection, listed
from urqe_gallery.library.storage.store import Store
from urqe_gallery.search.arrays import Floats, Ids
from urqe_gallery.urqe import Model

Id = TypeVar("Id", int, Ids)

CONFIDENCE = 3.0
"""The engine's r: a pair chosen together once predicts a quarter."""

# Rows of weights that one round of a push may read: a fraction of a millisecond.
_PUSH_BUDGET = 800

_MEMBERS = f"""
    SELECT 2 * search, 2 * picture FROM marks JOIN searches ON id = search
    WHERE search IN (SELECT value FROM json_each(?1)) AND finished AND value >= {LIKED}
    UNION ALL
    SELECT 2 * search, 2 * word + 1 FROM search_words JOIN searches ON id = search
    WHERE search IN (SELECT value FROM json_each(?1)) AND finished AND wanted
    UNION ALL
    SELECT 2 * picture + 1, 2 * word + 1 FROM tags
    WHERE picture IN (SELECT value FROM json_each(?2))
"""


@dataclass(frozen=True)
class Links:
    """The pictures and words that one variable reaches, and how strongly."""

    pictures: Ids
    to_pictures: Floats
    words: Ids
    to_words: Floats
    own: float


NO_LINKS = Links(np.zeros(0, np.int64), np.zeros(0), np.zeros(0, np.int64), np.zeros(0), 0.0)


def picture_variable(picture: Id) -> Id:
    return 2 * picture


def word_variable(word: Id) -> Id:
    return 2 * word + 1


class Network:
    """Follows the library by revision. `version` changes whenever the weights do."""

    def __init__(self, store: Store) -> None:
        self._store = store
        snapshot = snapshots.load(store, "network")
        self.revision = snapshot[0] if snapshot else -1
        self.model = Model.from_arrays(snapshot[1]) if snapshot else Model.empty(CONFIDENCE)
        self.version = object()
        self.unsaved = 0

    def save(self) -> None:
        self.unsaved = 0
        snapshots.save(self._store, "network", self.revision, self.model.to_arrays())

    def catch_up(self) -> None:
        with self._store.database.read() as connection:
            (revision,) = connection.execute("SELECT revision FROM state").fetchone()
            changed = "SELECT key FROM records WHERE revision > ?"
            keys = [key for (key,) in connection.execute(changed, (self.revision,))]
            records = _read_records(connection, keys) if keys else {}
            ties = _read_ties(connection, records) if keys else {}
        if records:
            # After a bulk edit, a waiting click goes first; the weights follow at the next rest.
            self.model.set_records(records, ties, hurry=self.revision >= 0)
            self.version = object()
            self.unsaved += len(records)
        self.revision = revision

    def settle(self, limit: int | None = None) -> None:
        if not self.model.is_settled:
            self.model.settle(limit)
            self.version = object()
            self.unsaved += 1

    def counts(self, variables: Ids) -> Floats:
        known = self.model.counts
        result = np.zeros(len(variables))
        is_known = variables < len(known)
        result[is_known] = known[variables[is_known]]
        return result

    def links(self, variable: int) -> Links:
        """One thresholded push, scaled so that it can serve as a column of a kernel."""
        known = self.model.counts
        count = float(known[variable]) if variable < len(known) else 0.0
        if not count:
            return NO_LINKS
        reached, values = self.model.spread(variable, budget=_PUSH_BUDGET)
        strengths = values * (count + CONFIDENCE) / np.sqrt((known[reached] + 1.0) * (count + 1))
        is_word = reached % 2 == 1
        ids = reached.astype(np.int64) // 2
        own = count / (count + 1)
        return Links(ids[~is_word], strengths[~is_word], ids[is_word], strengths[is_word], own)

    def shared_searches(self, first: int, second: int) -> list[int]:
        """The past searches that hold both variables."""
        keys = np.intersect1d(self.model.records_of(first), self.model.records_of(second))
        return [int(key) // 2 for key in keys if key % 2 == 0]


def _read_records(connection: Connection, keys: list[int]) -> dict[int, list[int]]:
    searches = listed(key // 2 for key in keys if key % 2 == 0)
    pictures = listed(key // 2 for key in keys if key % 2 == 1)
    records: dict[int, list[int]] = {key: [] for key in keys}
    for key, variable in connection.execute(_MEMBERS, (searches, pictures)):
        records[key].append(variable)
    for key, members in records.items():
        if key % 2 == 1 and members:
            members.append(picture_variable(key // 2))
    return records


def _read_ties(connection: Connection, records: dict[int, list[int]]) -> dict[int, int]:
    variables = set().union(*records.values())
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
