"""The library as searches need it in memory, kept level with what is on disk."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from PIL import Image

from urqe_gallery.arrays import Floats, Ids
from urqe_gallery.errors import DamagedModelError, StorageError
from urqe_gallery.library.albums import NamedSets
from urqe_gallery.library.cameras import Cameras
from urqe_gallery.library.lexicon import Lexicon
from urqe_gallery.library.pictures import Pictures
from urqe_gallery.library.records import Records
from urqe_gallery.library.rereading import RereadWords
from urqe_gallery.library.storage import snapshots
from urqe_gallery.library.storage.derived import Part
from urqe_gallery.library.storage.extractor import Extractor
from urqe_gallery.library.storage.store import Store
from urqe_gallery.library.tags import Tags
from urqe_gallery.processes import usable_cores
from urqe_gallery.search.index.catalogue import PROJECTION_SAMPLE, Catalogue
from urqe_gallery.search.index.coselection import CoSelection
from urqe_gallery.search.index.phrases import Phrases
from urqe_gallery.spelling import leaf_of, lower_case

# The projection is fitted again once the library has changed size by this share.
_DRIFT_WHILE_INDEXING = 1.0
_DRIFT_AT_REST = 0.1
# A snapshot is saved once catching up from the old one would take about as long as saving.
_UNSAVED_SHARE = 0.005
_UNSAVED_RECORDS = 5


class Index:
    """Use `catalogue` and `coselection` only inside `with index.current()`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.pictures = Pictures(store)
        self.places = self.pictures.places
        self.cameras = Cameras(store.database)
        self.lexicon = Lexicon(store.database, self.places, self.cameras)
        self.words = RereadWords(store.database, self.lexicon, self.places)
        self.tags = Tags(store.database)
        self.named_sets = NamedSets(store.database)
        self.records = Records(store.database)
        self.phrases = Phrases(store)
        self._extractors: dict[str, Extractor] = {}
        self._loading = threading.Lock()
        self._lock = threading.RLock()
        self._depth = 0
        self._derived = store.derived.identity
        self._catalogue: Catalogue | None = None
        self._coselection: CoSelection | None = None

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
    def coselection(self) -> CoSelection:
        if self._coselection is None:
            self._coselection = CoSelection(self.store)
            self._coselection.catch_up()
        self._coselection.follow(self.catalogue)
        return self._coselection

    def parts(self, signal: str, pictures: Ids) -> dict[int, list[Part]]:
        """What a signal has extracted, for those of the pictures that it has done."""
        keys = self.pictures.fingerprints(pictures.tolist())
        found = self.store.derived.parts(signal, keys)
        return {
            p: found[key] for p, key in zip(pictures.tolist(), keys, strict=True) if key in found
        }

    def embedding_of(self, text: str) -> Floats | None:
        """None unless the model is installed and the library has embeddings to compare it with."""
        has_embedding = self.catalogue.projection.has_embedding
        return self.phrases.embed(lower_case(leaf_of(text))) if has_embedding else None

    def vector_of(self, signal: str, image: Image.Image) -> Floats:
        """Run a one-vector signal in this process, on a picture from outside the library."""
        with self._loading:
            if signal not in self._extractors:
                try:
                    self._extractors[signal] = self.store.extractors[signal](usable_cores())
                except DamagedModelError:
                    self.store.distrust_model()
                    raise
        return np.asarray(self._extractors[signal].extract(image)[0].vector)

    def learned(self, phrase_key: str) -> None:
        """Take in a finished search now, rather than on the next click."""
        self.phrases.keep(phrase_key)
        with self._lock:
            self._catch_up()

    def follow_indexing(self) -> None:
        """Take in a batch on the indexer's thread, so that no click has to."""
        if self._catalogue is not None:
            self._refit(_DRIFT_WHILE_INDEXING)

    def tidy(self) -> None:
        """Do the work that can wait: fit the projection, and save what is in memory."""
        with self.current():
            is_small = np.count_nonzero(self.catalogue.is_shown) <= PROJECTION_SAMPLE
        self._refit(0.0 if is_small else _DRIFT_AT_REST)
        with self.current():
            self.coselection.catch_up()
        self._save()

    def warm_up(self) -> None:
        from urqe_gallery.search.index.compiling import compile_loops

        compile_loops()
        with self.current():
            self.coselection.catch_up()
            has_embedding = self.catalogue.projection.has_embedding
        if has_embedding:
            self.phrases.warm_up()

    def close(self) -> None:
        with self._lock, suppress(StorageError):
            if self._coselection is not None:
                # Or it would save searches that another process has since forgotten.
                self._coselection.catch_up()
            self._catch_up_with_derived()
            self._save()
        self._catalogue = self._coselection = None

    def forget(self) -> None:
        """Drop everything, here and on disk. It is derived again on first use."""
        with self._lock:
            self._catalogue = self._coselection = None
            self.phrases.forget()
            snapshots.clear(self.store)

    def _save(self) -> None:
        with self._lock:
            catalogue, network = self._catalogue, self._coselection
            if network and network.unsaved >= _UNSAVED_RECORDS:
                network.save()
            if catalogue and catalogue.unsaved > _UNSAVED_SHARE * catalogue.size:
                catalogue.save()

    def _catch_up(self) -> None:
        self._catch_up_with_derived()
        # The records first, so that they never name a picture that the catalogue lacks.
        for follower in (self._coselection, self._catalogue):
            if follower is not None:
                follower.catch_up()

    def _catch_up_with_derived(self) -> None:
        """Codes from before derived data was mended may stem from the damage."""
        derived = self.store.adopt_derived()
        if derived != self._derived:
            self._derived, self._catalogue = derived, None

    def _refit(self, allowed_drift: float) -> None:
        with self.current():
            if self.catalogue.drift() <= allowed_drift:
                return
        # Outside the lock: searches go on with the old projection meanwhile.
        fresh = Catalogue(self.store)
        fresh.catch_up()
        with self._lock:
            self._catalogue = fresh
