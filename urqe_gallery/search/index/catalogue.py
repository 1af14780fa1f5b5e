"""Every picture's code and filterable facts, in arrays indexed by picture id."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from urqe_gallery.library.fingerprint import tie_of
from urqe_gallery.library.pictures import Pictures
from urqe_gallery.library.storage import snapshots
from urqe_gallery.library.storage.store import Store
from urqe_gallery.models.siglip import MODEL_ID
from urqe_gallery.search.arrays import Floats, Ids, grown
from urqe_gallery.search.index.codes import CODE_SIZE, Codes
from urqe_gallery.search.index.projection import Space, Vectors
from urqe_gallery.signals.look import PALETTE_SIZE

# Enough pictures to settle a few hundred axes.
SPACE_SAMPLE = 10_000
# A library this small has its space fitted on the spot, in well under a second.
_FITTED_AT_ONCE = 1_000
# Empty rows in a snapshot, so that a few new pictures do not copy every array.
_SPARE_SHARE = 0.02
_CHUNK = 4_000
_FACTS = np.dtype(
    [
        ("is_shown", "?"),
        ("is_online", "?"),
        ("is_understood", "?"),
        ("rating", "i1"),
        ("aspect", "f4"),
        ("time", "f8"),
        ("tie", "i8"),
    ]
)


class Catalogue:
    """Follows the library by revision. `version` changes whenever any array does."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pictures = Pictures(store)
        self.revision = -1
        self.version = object()
        # Row 0 is no picture's. It stands for one from outside the library.
        self.size = 1
        self.unsaved = 0
        self.space = Space({})
        self._fitted_to = np.zeros(2, np.int64)
        self._arrays: dict[str, Any] = {
            **{name: np.zeros(1, _FACTS[name]) for name in _FACTS.names or ()},
            **{name: np.zeros(1, np.float32) for name in ("scale", "fade", "factor")},
            "values": np.zeros((1, CODE_SIZE), np.int8),
            "palette": np.zeros((1, PALETTE_SIZE), np.int8),
        }

    @classmethod
    def load(cls, store: Store) -> "Catalogue":
        catalogue = cls(store)
        if snapshot := snapshots.load(store, "pictures"):
            catalogue.revision, arrays = snapshot
            catalogue.size = int(arrays.pop("size"))
            catalogue._fitted_to = arrays.pop("fitted_to")
            catalogue._arrays = {name: arrays.pop(name) for name in catalogue._arrays}
            catalogue.space = Space(arrays)
        return catalogue

    def save(self) -> None:
        rows = self.size + int(self.size * _SPARE_SHARE)
        own = {name: column[:rows] for name, column in self._arrays.items()}
        own |= {"size": self.size, "fitted_to": self._fitted_to}
        self.unsaved = 0
        snapshots.save(self._store, "pictures", self.revision, {**own, **self.space.arrays})

    def __getitem__(self, name: str) -> Any:
        """A column: one of the facts, "palette", or the "factor" that restores a meaning."""
        return self._arrays[name][: self.size]

    @property
    def codes(self) -> Codes:
        return Codes(self["values"], self["scale"], self["fade"])

    def catch_up(self) -> None:
        """Take in the pictures that changed."""
        with self._store.database.read() as connection:
            (revision,) = connection.execute("SELECT revision FROM state").fetchone()
            changes = connection.execute(
                "SELECT id, fingerprint, path IS NOT NULL, online, model IS ?, rating,"
                " aspect, time FROM pictures WHERE revision > ?",
                (MODEL_ID, self.revision),
            )
            changed = []
            while rows := changes.fetchmany(_CHUNK):
                changed.append(self._take_facts(rows))
        if changed:
            pictures = np.concatenate(changed)
            is_cheap = self.size <= _FITTED_AT_ONCE and self.drift() > 0
            if is_cheap or not self.space.arrays:
                self._fit()
                pictures = np.arange(self.size)
            shown = pictures[self["is_shown"][pictures]]
            # In the order of content, so that equal libraries round alike to the last bit.
            self._encode(self.sample(shown, len(shown)))
            self.version = object()
        self.revision = revision

    def drift(self) -> float:
        """By what share the library has grown or shrunk since its space was fitted."""
        counts = np.array([len(pictures) for pictures in self._shown_and_understood()])
        return float((abs(counts - self._fitted_to) / np.maximum(self._fitted_to, 0.5)).max())

    def with_meaning(self) -> Ids:
        """The shown pictures whose codes hold a meaning."""
        return np.flatnonzero(self["is_shown"] & (self["factor"] > 0))

    def raw(self, kind: str, pictures: Ids) -> tuple[Ids, Floats]:
        """Those of the pictures that have a vector of this kind, and the vectors themselves."""
        fingerprints = self._pictures.fingerprints(pictures.tolist())
        found, vectors = self._store.derived.vectors(kind, fingerprints)
        return pictures[found], vectors

    def encode_outsider(self, vectors: Mapping[str, Floats]) -> Codes:
        if not self.space.arrays:
            return self.codes[:1]
        colour = vectors["colour"][None]
        meaning = vectors["meaning"][None] if "meaning" in vectors else colour[:0]
        return self.space.encode(Vectors(colour, meaning, np.array([len(meaning) > 0])))[0]

    def sample(self, pictures: Ids, count: int) -> Ids:
        """A fair sample that depends on content alone, so equal libraries draw equal samples."""
        ties = self["tie"][pictures]
        if len(pictures) > count:
            chosen = np.argpartition(ties, count)[:count]
            pictures, ties = pictures[chosen], ties[chosen]
        return pictures[np.argsort(ties)]

    def _shown_and_understood(self) -> tuple[Ids, Ids]:
        shown = np.flatnonzero(self["is_shown"])
        return shown, shown[self["is_understood"][shown]]

    def _take_facts(self, rows: Sequence[tuple[Any, ...]]) -> Ids:
        pictures = np.array([row[0] for row in rows])
        facts = np.array([(*row[2:], tie_of(row[1])) for row in rows], _FACTS)
        self.size = max(self.size, int(pictures.max()) + 1)
        for name in self._arrays:
            self._arrays[name] = grown(self._arrays[name], self.size)
        for name in _FACTS.names or ():
            self[name][pictures] = facts[name]
        self.unsaved += len(rows)
        return pictures

    def _vectors(self, pictures: Ids) -> tuple[Ids, Vectors]:
        pictures, colour = self.raw("colour", pictures)
        understood, meaning = self.raw("meaning", pictures[self["is_understood"][pictures]])
        return pictures, Vectors(colour, meaning, np.isin(pictures, understood))

    def _fit(self) -> None:
        groups = self._shown_and_understood()
        self._fitted_to = np.array([len(group) for group in groups])
        drawn = np.union1d(*(self.sample(group, SPACE_SAMPLE) for group in groups))
        pictures, sample = self._vectors(self.sample(drawn, len(drawn)))
        self.space = Space.fit(sample) if len(pictures) else Space({})

    def _encode(self, pictures: Ids) -> None:
        for start in range(0, len(pictures), _CHUNK):
            chunk, vectors = self._vectors(pictures[start : start + _CHUNK])
            if not len(chunk) or not self.space.arrays:
                continue
            codes, self["factor"][chunk] = self.space.encode(vectors)
            for name, column in vars(codes).items():
                self[name][chunk] = column
            chunk, palettes = self.raw("palette", chunk)
            self["palette"][chunk] = np.rint(palettes).reshape(-1, PALETTE_SIZE)
