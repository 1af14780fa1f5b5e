"""What each past search's likes have in common, so that it applies to pictures in no record.

A search is summed up by the mean direction of its likes. Searches that agree merge into a concept,
whose linear discriminant against the library predicts any picture's membership. Nothing is
trained, so forgetting a search leaves no trace.
"""

from dataclasses import dataclass

import numpy as np

from urqe_gallery.arrays import Floats, Ids, Integers, Mask, best, grown, unit
from urqe_gallery.search.index.catalogue import Catalogue
from urqe_gallery.search.index.codes import Codes
from urqe_gallery.search.index.sizes import CODE_SIZE
from urqe_gallery.urqe.growing.lists import distinct
from urqe_gallery.urqe.growing.records import Records

MOST_CONCEPTS = 2
"""For one query: its own, and the look-alike that it must be told from."""

# Content explains a search whose likes' mean cosine is above this, plus so much ÷ √pairs.
_EXPLAINED, _BY_CHANCE = 0.04, 0.18
# Busy photos were liked for one of their things at the first cosine, and as wholes at the second.
_AS_WHOLES = 0.35, 0.5
_SEARCHES_COMPARED = 64
# Cosines, after whitening: of a search with the query, and of two searches' underlying means.
_RELATED, _AGREEING = 0.05, 0.7
_LEAST_SIGNAL = 0.01
# Membership counts from this share of the members' own, and no further than so much more.
_MEMBERSHIP = 0.3, 0.55
# The regression's share of a discriminant, its ridge, and how many pictures of each side it sees.
_SHARPENING, _RIDGE, _EXAMPLES = 0.6, 0.5, 48
_BATCH = 4_000


@dataclass(frozen=True)
class Nearby:
    """Some concepts: each one's discriminant, and the search that stands for it."""

    discriminants: Codes
    searches: list[int]
    ambiguity: float = 0.0

    def memberships(self, codes: Codes, rows: Ids | None = None) -> Floats:
        """Concepts × pictures."""
        least, most = _MEMBERSHIP
        return (self.discriminants.along(codes, rows) - least).clip(0, most)


NO_CONCEPTS = Nearby(Codes.of(np.zeros((0, CODE_SIZE), np.float32)), [])


class Concepts:
    """Call `follow` before use. `version` changes whenever `is_personal` may have."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self.version = object()
        self.is_personal: Mask = np.zeros(0, bool)
        """By slot: whether content fails to explain what was liked together."""
        self._likeness: Floats = np.zeros(0, np.float32)
        self._busyness = 0.0
        self._outdated: list[Integers] = [np.arange(len(records.keys))]
        self._followed: object = None
        self._answer: tuple[object, Nearby] = (None, NO_CONCEPTS)
        self._scales: Floats = np.zeros(0, np.float32)
        # By search.
        self._means = NO_CONCEPTS.discriminants
        self._lengths: Floats = np.zeros(0, np.float32)
        self._slots: Ids = np.zeros(0, np.int64)
        self._sizes: Floats = np.zeros(0, np.float32)
        """0 for a search that makes no concept."""

    def outdate(self, slots: Integers) -> None:
        self._outdated.append(slots)

    def follow(self, catalogue: Catalogue) -> None:
        """Sum up again the searches that have changed, or whose pictures' codes have."""
        records = self._records
        if catalogue.version is not self._followed:
            before = grown(self._scales, catalogue.size)[: catalogue.size]
            changed = 2 * np.flatnonzero(before != catalogue.scale)
            self._outdated.append(records.holders.gather(records.nodes(changed))[1])
            self._followed, self._scales = catalogue.version, catalogue.scale.copy()
            self._busyness = float(catalogue.things.busyness)
        if not self._outdated:
            return
        slots, self._outdated = np.unique(np.concatenate(self._outdated)), []
        slots = slots[records.keys[slots] % 2 == 0]
        self.is_personal = grown(self.is_personal, len(records.keys))[: len(records.keys)]
        self._likeness = grown(self._likeness, len(records.keys))
        count = int(records.keys[slots].max(initial=0)) // 2 + 1
        self._means = Codes(*(grown(each, count) for each in vars(self._means).values()))
        self._sizes, self._slots = grown(self._sizes, count), grown(self._slots, count)
        self._lengths = grown(self._lengths, count)
        for start in range(0, len(slots), _BATCH):
            self._sum_up(slots[start : start + _BATCH], catalogue)
        self.version = object()

    def ambiguity(self, slots: Integers) -> float:
        """From 0 to 1: how far these records may be about another thing in the same pictures."""
        likeness = self._likeness[slots[self._records.keys[slots] % 2 == 0]]
        doubts = np.interp(likeness, _AS_WHOLES, (1, 0))
        return self._busyness * float(doubts.mean()) if len(doubts) else 0.0

    def near(self, likes: Codes, catalogue: Catalogue) -> Nearby:
        """The concepts that these liked pictures resemble most. A dislike asks again."""
        question = (self.version, MOST_CONCEPTS, likes.values.tobytes())
        if self._answer[0] != question:
            self._answer = (question, self._near(likes, catalogue))
        return self._answer[1]

    def _near(self, likes: Codes, catalogue: Catalogue) -> Nearby:
        searches = np.flatnonzero(self._sizes)
        if not len(searches) or not MOST_CONCEPTS:
            return NO_CONCEPTS
        contrast = catalogue.projection.contrast
        query = unit(unit(likes.points).mean(axis=0) @ contrast)
        rough = Codes.of((contrast @ query)[None]).products(self._means, searches)[0]
        rough /= self._lengths[searches]
        searches = searches[best(rough, _SEARCHES_COMPARED)]
        means, sizes = self._means[searches].points @ contrast, self._sizes[searches]
        fits = unit(means) @ query
        # Each like's product with itself adds 1 ÷ size to the square of a mean.
        signal = (((means**2).sum(axis=1) * sizes - 1) / (sizes - 1)).clip(0) + _LEAST_SIGNAL
        discriminants = []
        chosen: list[int] = []
        while len(chosen) < MOST_CONCEPTS and fits.max() > _RELATED:
            first = int(fits.argmax())
            agrees = means @ means[first] > _AGREEING * np.sqrt(signal * signal[first])
            agrees[first] = True
            centre = (sizes * agrees) @ means / (sizes @ agrees)
            own = contrast @ centre / (centre @ centre)
            if not chosen:
                own = self._sharpened(own, searches[agrees], searches[~agrees], catalogue)
            discriminants.append(own)
            chosen.append(int(searches[first]))
            fits[agrees] = 0
        if not chosen:
            return NO_CONCEPTS
        ambiguity = self.ambiguity(self._slots[chosen[:1]])
        return Nearby(Codes.of(np.array(discriminants)), chosen, ambiguity)

    def _sharpened(self, rough: Floats, own: Ids, others: Ids, catalogue: Catalogue) -> Floats:
        """Mix in a ridge regression of a concept's pictures against the nearest of its rivals'."""
        codes, contrast = catalogue.codes, catalogue.projection.contrast
        members, rivals = (
            distinct(self._pictures(self._slots[searches], catalogue)[1]).astype(np.int64)
            for searches in (own, others)
        )
        rivals = np.setdiff1d(rivals, members, assume_unique=True)
        rivals = rivals[best(Codes.of(rough[None]).along(codes, rivals)[0], _EXAMPLES)]
        members = catalogue.sample(members, _EXAMPLES)
        points = (
            unit(codes[np.append(members, catalogue.sample(rivals, _EXAMPLES))].points) @ contrast
        )
        gram = points @ points.T + _RIDGE * np.eye(len(points), dtype=np.float32)
        weights = np.linalg.solve(gram, (np.arange(len(points)) < len(members)).astype(np.float32))
        return np.asarray((1 - _SHARPENING) * rough + _SHARPENING * (contrast @ (weights @ points)))

    def _pictures(self, slots: Integers, catalogue: Catalogue) -> tuple[Integers, Ids]:
        """Those members of these records that have a code, each with its record's slot."""
        owners, nodes = self._records.members.gather(slots)
        pictures, is_word = np.divmod(self._records.variables[nodes], 2)
        has_code = (is_word == 0) & (pictures < catalogue.size)
        has_code[has_code] = catalogue.scale[pictures[has_code]] > 0
        return owners[has_code], pictures[has_code]

    def _sum_up(self, slots: Integers, catalogue: Catalogue) -> None:
        from urqe_gallery.search.index.loops import sum_directions

        owners, pictures = self._pictures(slots, catalogue)
        rows = slots.searchsorted(owners)
        sums = sum_directions(catalogue.values, pictures, rows, len(slots))
        sizes = np.bincount(rows, minlength=len(slots)).astype(np.float32)
        pairs = (sizes * (sizes - 1) / 2).clip(1)
        likeness = ((sums**2).sum(axis=1) - sizes) / (2 * pairs)
        is_explained = likeness > _EXPLAINED + _BY_CHANCE / np.sqrt(pairs)
        self._likeness[slots] = likeness
        self.is_personal[slots] = ~is_explained & (sizes > 1)
        searches = self._records.keys[slots] // 2
        self._sizes[searches] = sizes * is_explained
        self._slots[searches] = slots
        means = Codes.of(sums / sizes.clip(1)[:, None])
        self._lengths[searches] = np.linalg.norm(means.points, axis=1)
        for name, column in vars(self._means).items():
            column[searches] = getattr(means, name)
