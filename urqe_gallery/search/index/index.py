"""The library as searches need it in memory, kept level with what is on disk."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from urqe_gallery.errors import StorageError
from urqe_gallery.library.pictures import Pictures
from urqe_gallery.library.storage import snapshots
from urqe_gallery.library.storage.store import Store
from urqe_gallery.search.arrays import Ids, parse_ids
from urqe_gallery.search.index.catalogue import SPACE_SAMPLE, Catalogue
from urqe_gallery.search.index.coselection import Network
from urqe_gallery.search.index.phrases import Encoders
from urqe_gallery.urqe import Model

# The space is fitted again once the library has changed size by this share.
_DRIFT_WHILE_INDEXING = 1.0
_DRIFT_AT_REST = 0.1
# A snapshot is saved once catching up from the old one would take about as long as saving.
_UNSAVED_SHARE = 0.005
_UNSAVED_RECORDS = 5
# Rows of weights refreshed at a time: about as long as a click may be kept waiting.
_SETTLE_STEP = 300
# Closing refreshes at most so many, and leaves the rest to the next start.
_SETTLED_AT_CLOSE = 50_000


class Memory:
    """Use `catalogue` and `network` only inside `with memory.current()`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.pictures = Pictures(store)
        self.encoders = Encoders(store)
        self._lock = threading.RLock()
        self._depth = 0
        self._catalogue: Catalogue | None = None
        self._network: Network | None = None

    @contextmanager
    def current(self) -> Iterator[None]:
        """Catch up with the library, and hold still until the block ends."""
        with self._lock:
            if not self._depth:
                self._catch_up()
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1

    @property
    def catalogue(self) -> Catalogue:
        if self._catalogue is None:
            self._catalogue = Catalogue.load(self.store)
            self._catalogue.catch_up()
        return self._catalogue

    @property
    def network(self) -> Network:
        if self._network is None:
            self._network = Network(self.store)
            self._network.catch_up()
        return self._network

    def select(self, query: str, *parameters: object) -> Ids:
        """The pictures in a query's `picture` column, among those the catalogue knows."""
        joined = f"SELECT group_concat(picture) FROM ({query})"
        pictures = parse_ids(self.store.database.value(joined, *parameters))
        return pictures[pictures < self.catalogue.size]

    def learned(self, phrase_key: str) -> None:
        """Take in a finished search now, rather than on the next click."""
        self.encoders.keep(phrase_key)
        with self._lock:
            self._catch_up()

    def follow_indexing(self) -> None:
        """Take in a batch on the indexer's thread, so that no click has to."""
        if self._catalogue is not None:
            self._refit(_DRIFT_WHILE_INDEXING)

    def rest(self) -> None:
        """Do the work that can wait: fit the space, settle the weights, and save both."""
        with self.current():
            is_small = np.count_nonzero(self.catalogue["is_shown"]) <= SPACE_SAMPLE
        self._refit(0.0 if is_small else _DRIFT_AT_REST)
        self.settle()
        self._save()

    def settle(self) -> None:
        """Bring all weights up to date, in steps between which searches may run."""
        while not self._settle_some():
            pass

    def warm_up(self) -> None:
        from urqe_gallery.search.index import loops

        loops.warm_up()
        sample = Model.empty()
        sample.set_records({0: [0, 1]})
        sample.spread(0)
        with self.current():
            self.network.catch_up()
            has_meaning = self.catalogue.space.has_meaning
        if has_meaning:
            self.encoders.warm_up()

    def close(self) -> None:
        with self._lock, suppress(StorageError):
            if self._network is not None:
                # Or it would save searches that another process has since forgotten.
                self._network.catch_up()
                self._network.settle(_SETTLED_AT_CLOSE)
            self._save()
        self._catalogue = self._network = None

    def forget(self) -> None:
        """Drop everything, here and on disk. It is derived again on first use."""
        with self._lock:
            self._catalogue = self._network = None
            self.encoders.forget()
            snapshots.clear(self.store)

    def _save(self) -> None:
        with self._lock:
            catalogue, network = self._catalogue, self._network
            if network and network.unsaved >= _UNSAVED_RECORDS:
                network.save()
            if catalogue and catalogue.unsaved > _UNSAVED_SHARE * catalogue.size:
                catalogue.save()

    def _catch_up(self) -> None:
        # The network first, so that it never names a picture that the catalogue lacks.
        for follower in (self._network, self._catalogue):
            if follower is not None:
                follower.catch_up()

    def _refit(self, allowed_drift: float) -> None:
        with self.current():
            if self.catalogue.drift() <= allowed_drift:
                return
        # Outside the lock: searches go on with the old space meanwhile.
        fresh = Catalogue(self.store)
        fresh.catch_up()
        with self._lock:
            self._catalogue = fresh

    def _settle_some(self) -> bool:
        with self.current():
            self.network.settle(_SETTLE_STEP)
            return self.network.model.is_settled
