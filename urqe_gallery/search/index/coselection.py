"""What was chosen together: the library's records, and the RLN's links through them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Literal

import numpy as np

from urqe_gallery.arrays import Floats, Ids, Integers, Mask
from urqe_gallery.library.history import History
from urqe_gallery.library.records import Records, picture_variable
from urqe_gallery.library.storage import snapshots
from urqe_gallery.library.storage.store import Store
from urqe_gallery.search.index.concepts import Concepts
from urqe_gallery.urqe import Network
from urqe_gallery.urqe.growing.snapshot import flatten, restore

Through = Literal["all", "subjects", "personal"]
"""Which records a push uses. Content explains those about subjects, and not the personal ones."""

DAMPING: dict[Through, float] = {"all": 0.6, "subjects": 0.6, "personal": 0.9}
"""The share that each hop passes on. Where content cannot help, chains are all there is."""

# A link is at half strength within a group of this size, and so is a record beside small ones.
_HALF_SIZE = 200
_FAINTEST = 0.005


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


@dataclass
class _Marks:
    """Each record's members, and its dislikes. Both have the same slots."""

    liked: Network = field(default_factory=Network)
    disliked: Network = field(default_factory=Network)


class CoSelection:
    """Follows the library by revision. `version` changes whenever the records do."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._records = Records(store.database)
        saved = snapshots.load(store, "network", lambda at, own: (at, restore(_Marks(), own, "")))
        self.revision, marks = saved or (-1, _Marks())
        self._marks: _Marks = marks
        self.concepts = Concepts(self._marks.liked.records)
        self._weights: dict[Through, tuple[object, Floats]] = {}
        self.version = object()
        self._tagged: tuple[object, Integers] = (None, np.zeros(1, np.int8))
        self.unsaved = 0

    def save(self) -> None:
        self.unsaved = 0
        snapshots.save(self._store, "network", self.revision, flatten(self._marks, ""))

    def catch_up(self) -> None:
        revision, liked, disliked = self._records.changed(self.revision)
        if liked:
            self.concepts.outdate(self._marks.liked.records.change(liked, {})[2])
            self._marks.disliked.records.change(disliked, {})
            self.version = object()
            self.unsaved += len(liked)
        self.revision = revision

    def counts(self, variables: Ids) -> Floats:
        known = self._marks.liked.records.counts
        result = np.zeros(len(variables))
        is_known = variables < len(known)
        result[is_known] = known[variables[is_known]]
        return result

    def links(self, variable: int, through: Through = "all") -> Links:
        """One push, as a column of a kernel: about 1 within a small group, and less in a large."""
        damping = DAMPING[through]
        reached, values = self._marks.liked.spread(variable, damping, self._weighed(through))
        if not len(reached):
            return NO_LINKS
        own = values[reached == variable][0]
        is_kept = (values > _FAINTEST * own) & (reached != variable)
        if through == "personal":
            values = np.sqrt(values * own)  # Or the far end of a set would lose to any look-alike.
        scale = 1 / (own + 1 / _HALF_SIZE / (1 - damping))
        strengths = values * scale * self._undisputed(variable, reached)
        own *= scale
        if through != "personal":
            # As with the thesis's confidence r, what was chosen once counts for less.
            counts = self.counts(reached)
            trust = np.sqrt(counts / (counts + 1))
            strengths *= trust * trust[reached == variable]
            own *= trust[reached == variable][0] ** 2
        words, pictures = is_kept & (reached % 2 == 1), is_kept & (reached % 2 == 0)
        ids = reached.astype(np.int64) // 2
        return Links(ids[pictures], strengths[pictures], ids[words], strengths[words], own)

    def ambiguity(self, variable: int) -> float:
        return self.concepts.ambiguity(self._marks.liked.records.slots_of(variable))

    def cite(self, *variables: int) -> str:
        """In words, the latest of the past searches that hold all of these; or nothing."""
        keys = reduce(np.intersect1d, map(self._marks.liked.records.keys_of, variables))
        if not (searches := (keys[keys % 2 == 0] // 2).tolist()):
            return ""
        others = f", and {len(searches) - 1} more" if len(searches) > 1 else ""
        return History(self._store).cite(searches[-1]) + others

    def were_liked(self, pictures: Ids) -> Mask:
        """In any past search."""
        records = self._marks.liked.records
        if self._tagged[0] is not self.version:
            is_in_use = np.diff(records.members.spans[: len(records.keys)]).ravel() > 0
            keys = records.keys[is_in_use & (records.keys % 2 == 1)]
            self._tagged = (self.version, np.bincount(keys // 2, minlength=1).astype(np.int8))
        tagged = self._tagged[1]
        is_tagged = tagged.take(pictures, mode="clip") * (pictures < len(tagged))
        return np.asarray(self.counts(picture_variable(pictures)) > is_tagged)

    def _weighed(self, through: Through) -> Floats:
        """By slot. In a record of very many pictures, being together says little."""
        records, is_personal = self._marks.liked.records, self.concepts.is_personal
        made_from = (self.version, self.concepts.version)
        if through not in self._weights or self._weights[through][0] != made_from:
            weights = 1 / (1 + (np.diff(records.members.spans).ravel() / _HALF_SIZE) ** 2)
            if through != "all":
                weights[: len(is_personal)] *= is_personal == (through == "personal")
            self._weights[through] = (made_from, weights)
        return self._weights[through][1]

    def _undisputed(self, variable: int, reached: Ids) -> Floats | float:
        """A link weakens as its picture is disliked in records that hold `variable`."""
        liked, disliked = self._marks.liked.records, self._marks.disliked.records
        slots = liked.slots_of(variable)
        against = np.sort(disliked.variables[disliked.members.gather(slots)[1]])
        if not len(against):
            return 1.0
        together = np.sort(liked.variables[liked.members.gather(slots)[1]])
        pros, cons = (
            each.searchsorted(reached, "right") - each.searchsorted(reached)
            for each in (together, against)
        )
        shares: Floats = ((pros + 1) / (pros + 1 + cons)) ** 2
        return shares
