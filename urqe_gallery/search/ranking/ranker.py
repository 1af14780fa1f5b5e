"""One ranking, kept up as marks come and go: `score = m + K[:,E] · (K[E,E] + noise)⁻¹ · (x − m)`.

A scan of the whole library chooses candidates, and the exact model orders them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from urqe_gallery.search.arrays import Floats, Ids, best
from urqe_gallery.search.index.codes import CODE_SIZE, Codes
from urqe_gallery.search.index.index import Memory
from urqe_gallery.search.ranking import calibration
from urqe_gallery.search.ranking.candidates import Pool
from urqe_gallery.search.ranking.marks import HINT_NOISE, Evidence, Mark
from urqe_gallery.search.ranking.prior import BASE_CHANCE, Prior

SHORTLIST = 1_000
"""Candidates taken from each scan. Raised to the library's size, it gives the exact model."""

# Candidates taken around each new like, where the kernel is steeper than the scan can see.
_NEIGHBOURS = 300
_LIKES_PER_NEIGHBOURHOOD = 2
# Each neighbourhood adds to the scan's time. Once there is a pool, it holds most of them already.
_FIRST_NEIGHBOURHOODS = 8
_LATER_NEIGHBOURHOODS = 2
# The library is not scanned again while the marks point within this cosine of the last scan, every
# new like came from the pool, and marks have not used it up: what a scan would find is there.
_ON_COURSE = 0.9
# The pool is halved when it holds this many shortlists.
_POOL_SHORTLISTS = 5
# The solve is cubic, so of a very long search only the latest marks are weighed.
_MOST_WEIGHED = 1_000
_DROPPED_AT_ONCE = 250
# The share of its prior that a like is taken to have fulfilled. Counted in full, liking a picture
# that matches the words would be no surprise, and would move nothing.
_LIKE_FORESEEN = 0.25
# More than any score, so that carrying one more of the wanted keywords always comes first.
_TIER_STEP = 16.0
# What a second of a picture's age is worth: enough to break a tie, and no more.
_SECOND = 1e-16


@dataclass(frozen=True)
class Ranking:
    """Pictures, best first. `keys` is what they are ordered by: the score, raised by tier."""

    pictures: Ids
    scores: Floats
    keys: Floats
    chances: Floats
    columns: Ids

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, rows: Ids | slice) -> "Ranking":
        return Ranking(*(column[rows] for column in vars(self).values()))


class Ranker:
    def __init__(self, memory: Memory, prior: Prior) -> None:
        self.prior = prior
        self.evidence = Evidence(memory)
        self.targets: Floats = np.zeros(0)
        self.weights: Floats = np.zeros(0)
        self.catalogue = memory.catalogue
        self.pool = Pool(self.catalogue.codes)
        self._base = prior.chance + prior.bonus + np.float32(_TIER_STEP) * prior.tier
        self._base[~prior.allowed] = -np.inf
        self._allowed_count = self.total = int(np.count_nonzero(prior.allowed))
        self._top_tier = int(prior.tier.max(initial=0, where=prior.allowed))
        self._values: dict[Mark, float] = {}
        self._unexplored: list[Mark] = []
        self._ranking: Ranking | None = None
        self._depth = 0
        self._last_aim: Floats = np.zeros(CODE_SIZE, np.float32)
        self._scanned = 0

    def set_marks(self, values: dict[Mark, float], codes_of_png: Callable[[bytes], Codes]) -> None:
        """Say what is marked now. Only the difference from last time is computed."""
        if values == self._values and self._ranking is not None:
            return
        self._values = values
        self._ranking = None
        marked = {mark.picture or 0 for mark in values}
        self.total = self._allowed_count - int(self.prior.allowed[list(marked)].sum())
        hints = self.prior.hints_beside(has_likes=any(values.values())).items()
        wanted = {Mark(hint, HINT_NOISE): value for hint, value in hints if hint not in marked}
        dropped = -((_MOST_WEIGHED - len(values)) // _DROPPED_AT_ONCE) * _DROPPED_AT_ONCE
        wanted.update(list(values.items())[max(dropped, 0) :])
        evidence = self.evidence
        kept = np.flatnonzero([mark in wanted for mark in evidence.marks])
        if len(kept) < len(evidence.marks):
            evidence.keep(kept)
            self.pool.keep_marks(kept)
        present = set(evidence.marks)
        if added := [mark for mark in wanted if mark not in present]:
            self.pool.add_marks(evidence.add(added, codes_of_png))
            self._unexplored += [mark for mark in added if wanted[mark] > 0]
        # That a hint carries the word is no surprise, but what it looks like is news all the same.
        is_hint = evidence.is_hint
        pictures = evidence.pictures
        prior = self.prior
        expected = prior.chance[pictures]
        expected += np.where(is_hint, -prior.named[pictures], prior.bonus[pictures].clip(0))
        self.targets = np.array([wanted[mark] for mark in evidence.marks])
        expected[(self.targets > 0) & ~is_hint] *= _LIKE_FORESEEN
        self.weights = evidence.solver.solve(self.targets - expected)

    def ranking(self, depth: int) -> Ranking:
        """At least the best `depth` pictures, if there are so many."""
        if self._ranking is None or depth > self._depth:
            self._depth = max(depth, SHORTLIST // 2)
            self._ranking = self._rank(2 * self._depth)
        return self._ranking

    def _rank(self, count: int) -> Ranking:
        catalogue, evidence, pool = self.catalogue, self.evidence, self.pool
        known = self._base.copy()
        if evidence.marks:
            evidence.add_history(self.weights, known)
        known[[mark.picture for mark in self._values if mark.picture]] = -np.inf
        pool.admit(self._candidates(known, count), evidence.codes)
        keys = known[pool.pictures] + self.weights.astype(np.float32) @ pool.kernel
        # Without marks the keys tie, and halving would lose the newest pictures.
        if evidence.marks and len(keys) > _POOL_SHORTLISTS * count:
            kept = np.sort(best(keys, len(keys) // 2))
            pool.keep(kept)
            keys = keys[kept]
        columns = best(keys, count) if evidence.marks else np.flatnonzero(keys > -np.inf)
        pictures = pool.pictures[columns]
        newest = np.zeros(len(pictures)) if evidence.marks else -catalogue["time"][pictures]
        order = np.lexsort((catalogue["tie"][pictures], newest, -keys[columns]))[: self._depth]
        pictures, columns = pictures[order], columns[order]
        scores = keys[columns] - np.float32(_TIER_STEP) * self.prior.tier[pictures]
        return Ranking(pictures, scores, keys[columns], self._chances(pictures, scores), columns)

    def _chances(self, pictures: Ids, scores: Floats) -> Floats:
        prior = self.prior
        if any(self._values.values()):
            chances = calibration.from_likes(scores, self.catalogue.space.has_meaning)
        else:
            chances = calibration.shifted(prior.belief[pictures], scores - prior.chance[pictures])
        return calibration.in_order(chances, prior.tier[pictures].astype(float), self._top_tier)

    def _candidates(self, known: Floats, count: int) -> Ids:
        """`known` is the exact score without its content term."""
        evidence = self.evidence
        if not evidence.marks:
            # Among equals the newest come first, so let age break the ties.
            return best(known + _SECOND * self.catalogue["time"], count)
        # Whatever the network and the words favour is a candidate, however unlike it looks.
        favoured = np.flatnonzero(known > 2 * BASE_CHANCE)
        linked = favoured[best(known[favoured], _NEIGHBOURS)]
        aim = evidence.codes.aim(self.weights)
        is_on_course = count <= self._scanned and aim @ self._last_aim > _ON_COURSE
        unmarked = int(np.count_nonzero(known[self.pool.pictures] > -np.inf))
        is_stocked = unmarked >= min(self._depth, self.total)
        new_likes = [mark.picture or 0 for mark in self._unexplored]
        if is_on_course and is_stocked and self.pool.holds(new_likes):
            return linked
        new = set(self._unexplored)
        likes = np.flatnonzero([mark in new for mark in evidence.marks])
        most = _LATER_NEIGHBOURHOODS if self._scanned else _FIRST_NEIGHBOURHOODS
        self._unexplored, self._last_aim, self._scanned = [], aim, count
        groups = min(-(-len(likes) // _LIKES_PER_NEIGHBOURHOOD), most)
        mixtures = np.zeros((1 + groups, len(evidence.marks)))
        mixtures[0] = self.weights
        mixtures[1 + np.arange(len(likes)) % max(groups, 1), likes] = 1
        scores = self.catalogue.codes.scan(evidence.codes, mixtures, known)
        around_likes = [best(row, _NEIGHBOURS) for row in scores[1:]]
        return np.concatenate([best(scores[0], count), linked, *around_likes])
