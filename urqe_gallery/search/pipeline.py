"""Answering a search as it stands, and redoing only what its last change touched."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

import numpy as np
from threadpoolctl import ThreadpoolController

from urqe_gallery import limits
from urqe_gallery.library.storage.database import EACH, listed
from urqe_gallery.models import siglip
from urqe_gallery.query import Query
from urqe_gallery.search import examples
from urqe_gallery.search.arrays import Floats
from urqe_gallery.search.index.codes import Codes
from urqe_gallery.search.index.index import Memory
from urqe_gallery.search.ranking import diversify, explain
from urqe_gallery.search.ranking.marks import Mark
from urqe_gallery.search.ranking.prior import Prior
from urqe_gallery.search.ranking.ranker import Ranker, Ranking
from urqe_gallery.search.results import Match, Page, Reason, Suggestion
from urqe_gallery.search.suggest.live_keywords import live_keywords
from urqe_gallery.search.wishes import Wishes
from urqe_gallery.spelling import leaf_of, text_key
from urqe_gallery.urqe import serendipity

# Rediscovery and questions choose among so many of the best.
_REDISCOVERED = 500
_QUESTIONED = 200
# When stacks leave a page short, the ranking is taken so many times deeper.
_DEEPER = 4

# A long search would otherwise spend a millisecond of each click making the same tuples again.
_mark_of = lru_cache(limits.MARKS_IN_SEARCH)(Mark)


@cache
def _blas() -> ThreadpoolController:
    """A click's matrices are small. BLAS threads would only spin on the scan's cores."""
    return ThreadpoolController().select(user_api="blas")


class Answers:
    """Call `follow` before each question."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._wishes = Wishes()
        self._query = Query()
        self._ranker: Ranker | None = None
        self._made_from: object = None
        self._uses_model = False
        self._vectors: dict[bytes, dict[str, Floats]] = {}

    def follow(self, wishes: Wishes, query: Query) -> None:
        """Take the search's present state, and run the semantic model on what is new in it.

        That is slow, so it is done here and not under the lock that all searches share.
        """
        is_new = wishes != self._wishes
        self._wishes, self._query = wishes, query
        if not (wishes.texts or wishes.excluded or query.examples):
            self._vectors = {}
            return
        encoders = self._memory.encoders
        with self._memory.current():
            uses_model = self._memory.catalogue.space.has_meaning and siglip.is_installed()
        if uses_model != self._uses_model:
            self._uses_model, self._ranker, self._vectors = uses_model, None, {}
        # A ranker of these very wishes has had their vectors.
        if uses_model and (is_new or self._ranker is None):
            for text in (*wishes.texts, *wishes.excluded):
                encoders.text(text_key(leaf_of(text)))
        known = self._vectors
        self._vectors = {
            png: known.get(png) or encoders.picture(examples.from_bytes(png), uses_model)
            for png in {example.png for example in query.examples.values()}
        }

    def page(self, count: int, variety: float, stacks: bool, rediscover: bool) -> Page:
        with self._ranked() as ranker:
            count = min(count, ranker.total)
            depth = max(2 * count if stacks else count, _REDISCOVERED)
            while True:
                ranking = ranker.ranking(depth)
                if rediscover:
                    ranking = self._least_known(ranking)
                shown, twins = self._stacked(ranking, count) if stacks else (ranking, {})
                if len(shown) >= count or len(ranking) < depth:
                    break
                depth *= _DEEPER
            if variety and (self._wishes.is_wish or ranker.evidence.marks) and not rediscover:
                shown = diversify.varied(ranker, shown, variety, count)
            shown = shown[:count]
            hidden = {each: twins[each] for each in shown.pictures.tolist() if each in twins}
            stacked = {each: tuple(self._matches(ranker, own, {})) for each, own in hidden.items()}
            matches = self._matches(ranker, shown, stacked)
            likely = sum(match.is_likely for match in matches)
            has_cutoff = bool(self._wishes.is_wish or ranker.targets.any()) and not rediscover
            return Page(matches, likely if has_cutoff else None, ranker.total)

    def keywords(self, count: int) -> list[Suggestion]:
        with self._ranked() as ranker:
            return live_keywords(self._memory, ranker, self._wishes, count)

    def questions(self, count: int) -> list[Match]:
        with self._ranked() as ranker:
            ranking = ranker.ranking(_QUESTIONED)[:_QUESTIONED]
            return self._matches(ranker, diversify.most_telling(ranker, ranking, count), {})

    def reasons(self, picture: int) -> list[Reason]:
        with self._ranked() as ranker:
            return explain.reasons(self._memory, ranker, picture)

    @contextmanager
    def _ranked(self) -> Iterator[Ranker]:
        memory, wishes, query = self._memory, self._wishes, self._query
        with memory.current(), _blas().limit(limits=1):
            # Browsing must not wait for the network to load.
            has_evidence = wishes.is_wish or query.marks or query.examples
            needs_network = bool(has_evidence or wishes.excluded or wishes.filters.untagged)
            sources = (wishes, memory.catalogue.version, needs_network and memory.network.version)
            # Put back only on success, since an interrupt would leave it half updated.
            ranker, self._ranker = self._ranker, None
            if ranker is None or sources != self._made_from:
                ranker = Ranker(memory, Prior(memory, wishes))
                self._made_from = sources
            ranker.set_marks(self._marks(), self._codes_of_png)
            yield ranker
            self._ranker = ranker

    def _marks(self) -> dict[Mark, float]:
        """The marks that count. A picture that has left the library has no code to weigh."""
        inside, outside = self._query.marks, self._query.examples
        values = dict(zip(map(_mark_of, inside), inside.values(), strict=True))
        pictures = np.fromiter(inside, np.int64, len(inside))
        for gone in pictures[~self._memory.catalogue["is_shown"][pictures]].tolist():
            del values[Mark(gone)]
        for path, example in outside.items():
            values[Mark(None, outside=path, png=example.png)] = example.value
        return values

    def _codes_of_png(self, png: bytes) -> Codes:
        return self._memory.catalogue.encode_outsider(self._vectors[png])

    def _stacked(self, ranking: Ranking, count: int) -> tuple[Ranking, dict[int, Ranking]]:
        """The first of each set of near twins, and the rest of the set by that picture."""
        leaders = diversify.stack_leaders(self._memory.catalogue, ranking.pictures, count)
        is_leader = leaders == np.arange(len(leaders))
        followers: defaultdict[int, list[int]] = defaultdict(list)
        for row in np.flatnonzero(~is_leader).tolist():
            followers[int(ranking.pictures[leaders[row]])].append(row)
        twins = {leader: ranking[np.array(rows)] for leader, rows in followers.items()}
        return ranking[np.flatnonzero(is_leader)], twins

    def _least_known(self, ranking: Ranking) -> Ranking:
        """Weigh each chance by that of the picture being unfamiliar (thesis 5.2.3)."""
        top = ranking[:_REDISCOVERED]
        query = (
            "SELECT id, views + (SELECT count(*) FROM marks WHERE picture = id)"
            f" FROM pictures WHERE id IN {EACH}"
        )
        met = dict(self._memory.store.database.rows(query, listed(top.pictures.tolist())))
        times = np.array([met[picture] for picture in top.pictures.tolist()], float)
        worth = serendipity(top.chances, times / (times + 1))
        order = np.argsort(-worth, kind="stable")
        return ranking[np.concatenate([order, np.arange(len(top), len(ranking))])]

    def _matches(
        self, ranker: Ranker, ranking: Ranking, stacks: dict[int, tuple[Match, ...]]
    ) -> list[Match]:
        pictures = ranking.pictures.tolist()
        paths = self._memory.pictures.paths(pictures)
        scores = ranking.chances.tolist()
        online = ranker.catalogue["is_online"][ranking.pictures].tolist()
        return [
            Match(paths[picture], score, is_online, stacks.get(picture, ()))
            for picture, score, is_online in zip(pictures, scores, online, strict=True)
            if picture in paths
        ]
