"""What was chosen together: the engine's model of the library's records."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from urqe_gallery.arrays import Floats, Ids
from urqe_gallery.library.records import Records
from urqe_gallery.library.storage import snapshots
from urqe_gallery.library.storage.store import Store
from urqe_gallery.urqe import Model

CONFIDENCE = 3.0
"""The engine's r: a pair chosen together once predicts a quarter."""

# Rows of weights that one round of a push may read: a fraction of a millisecond.
_PUSH_BUDGET = 800


@dataclass(frozen=True)
class Links:
    """The pictures and words that one variable reaches, in ascending order, and how strongly.

    `own` is its link to itself.
    """

    pictures: Ids
    to_pictures: Floats
    words: Ids
    to_words: Floats
    own: float


NO_LINKS = Links(np.zeros(0, np.int64), np.zeros(0), np.zeros(0, np.int64), np.zeros(0), 0.0)


def summed(parts: Sequence[Links]) -> Links:
    parts = [each for each in parts if each is not NO_LINKS]
    if len(parts) < 2:
        return parts[0] if parts else NO_LINKS
    pictures = _totals([(each.pictures, each.to_pictures) for each in parts])
    words = _totals([(each.words, each.to_words) for each in parts])
    return Links(*pictures, *words, sum(each.own for each in parts))


def _totals(parts: list[tuple[Ids, Floats]]) -> tuple[Ids, Floats]:
    ids, positions = np.unique(np.concatenate([ids for ids, _ in parts]), return_inverse=True)
    return ids, np.bincount(positions, np.concatenate([each for _, each in parts])).astype(float)


class CoSelection:
    """Follows the library by revision. `version` changes whenever the weights do."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._records = Records(store.database)
        saved = snapshots.load(store, "network", lambda at, arrays: (at, Model.from_arrays(arrays)))
        self.revision, self.model = saved or (-1, Model.empty(CONFIDENCE))
        self.version = object()
        self.unsaved = 0

    def save(self) -> None:
        self.unsaved = 0
        snapshots.save(self._store, "network", self.revision, self.model.to_arrays())

    def catch_up(self) -> None:
        revision, records, ties = self._records.changed(self.revision)
        if records:
            # After a bulk edit, a waiting click goes first; `Index.tidy` does the rest.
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
