"""What was taught, as named groups of past searches with their pictures."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np

from urqe_gallery.arrays import Ids
from urqe_gallery.errors import NotFoundError
from urqe_gallery.library.storage.undo import Change
from urqe_gallery.library.teaching import Heading, Teaching
from urqe_gallery.paths import AnyPath
from urqe_gallery.search.index.index import Index
from urqe_gallery.search.results import Match, checked_count
from urqe_gallery.search.suggest.grouping import group_searches
from urqe_gallery.search.suggest.starter_words import starter_words
from urqe_gallery.spelling import leaf_of, text_key, tokens
from urqe_gallery.wording import counted

_COVERS = 16
# A keyword or a starter word names a topic if it suits this share of its pictures.
_NAMING_SHARE = 0.7
# The pictures that a starter word is tried on, and how high among each one's words it must be.
_TRIED = 10
_TOP_WORDS = 3


@dataclass(frozen=True)
class Topic:
    """Past searches that taught one thing. `searches` are their ids, newest first.

    `words` are the user's own for it, the most used first. `covers` are the most liked of its
    `liked` pictures; `absent` more were liked, but are not in this library.
    """

    title: str
    words: list[str]
    searches: list[int]
    imported: int
    finished: datetime
    liked: int
    disliked: int
    absent: int
    covers: list[Path]

    @property
    def id(self) -> int:
        """That of its first search."""
        return self.searches[-1]


class Topics:
    """Reached as `Gallery.topics`. They are worked out from the searches, and never stored."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._teaching = Teaching(index.store)
        self._grouped: tuple[int, list[list[int]]] = (-1, [])

    def all(self, limit: int | None = None, start: int = 0, text: str = "") -> list[Topic]:
        """The latest taught first. With `text`, only those with it in the user's own words."""
        groups = self._groups()
        if key := text_key(text):
            headings = self._teaching.headings()
            found = {e.id for e in headings if key in text_key(" ".join([e.name, *e.words]))}
            groups = [group for group in groups if not found.isdisjoint(group)]
        wanted = groups[checked_count(start) :][: None if limit is None else checked_count(limit)]
        return list(filter(None, map(self._describe, wanted)))

    def get(self, search: int) -> Topic:
        """The topic that a past search belongs to."""
        group = next((each for each in self._groups() if search in each), [])
        if topic := self._describe(group):
            return topic
        raise NotFoundError(f"There is no topic {search}. See `urqe-gallery topics`.")

    def reread(self, topic: Topic) -> Topic | None:
        """What the same searches teach now, without grouping them anew. None if all are gone."""
        return self._describe(topic.searches)

    def pictures(self, topic: Topic) -> list[Match]:
        """The liked, with a score of 1, and then the disliked. A picture's latest mark counts."""
        liked, disliked, _ = self._teaching.verdicts(topic.searches)
        return [
            Match(path, score, online)
            for pictures, score in ((liked, 1.0), (disliked, 0.0))
            for path, online in self._teaching.places(pictures)
        ]

    def rename(self, topic: Topic, name: str) -> Change:
        """Name all of its searches. Topics of one name become one."""
        return self._teaching.rename(topic.searches, name)

    def remove(self, topic: Topic, paths: AnyPath | Iterable[AnyPath]) -> Change:
        """Take pictures out exactly, as if none of its searches had marked them."""
        return self._teaching.unmark(topic.searches, self._index.pictures.require(paths))

    def forget(self, topic: Topic) -> Change:
        """Forget all of its searches exactly, as if they had never been made."""
        return self._teaching.forget(topic.searches)

    def _groups(self) -> list[list[int]]:
        revision, (known, groups) = self._index.store.revision, self._grouped
        if revision != known:
            groups = self._regroup()
            self._grouped = revision, groups
        return groups

    def _regroup(self) -> list[list[int]]:
        headings, (likers, liked) = self._teaching.headings(), self._teaching.likes()
        ids = [each.id for each in headings]
        places = np.full(max(*ids, likers.max(initial=0), 0) + 1, -1)
        places[ids] = range(len(ids))
        is_finished = places[likers] >= 0
        key = cache(_key)
        numbers = group_searches(
            [key(each.name) for each in headings],
            [key(" ".join(each.words)) for each in headings],
            places[likers[is_finished]],
            liked[is_finished],
            self._teaching.picture_count(),
        )
        groups: dict[int, list[int]] = {}
        for search, number in zip(reversed(ids), numbers[::-1].tolist(), strict=True):
            groups.setdefault(number, []).append(search)
        return list(groups.values())

    def _describe(self, searches: list[int]) -> Topic | None:
        headings = self._teaching.headings(searches)[::-1]
        if not headings:
            return None
        liked, disliked, absent = self._teaching.verdicts(searches)
        words, finished = _own_words(headings), datetime.fromtimestamp(headings[0].finished)
        plain = f"{counted(len(liked) + absent)}, {finished.day} {finished:%b %Y}"
        return Topic(
            title=words[0] if words else self._shared_word(liked) or plain,
            words=words,
            searches=[each.id for each in headings],
            imported=sum(each.imported for each in headings),
            finished=finished,
            liked=len(liked),
            disliked=len(disliked),
            absent=absent,
            covers=[path for path, _ in self._teaching.places(liked[:_COVERS])],
        )

    def _shared_word(self, liked: Ids) -> str:
        """A keyword that most of the pictures carry, or else a starter word that most fit."""
        index = self._index
        if not len(liked):
            return ""
        for keyword in index.tags.shared_by(liked.tolist(), _NAMING_SHARE * len(liked)):
            return leaf_of(keyword)
        tried = liked[:: -(-len(liked) // _TRIED)]
        with index.current():
            votes = Counter(
                word.name
                for picture in tried
                for word in starter_words(index, picture[None])[:_TOP_WORDS]
            )
            together = [word.name for word in starter_words(index, tried)]
        return next((word for word in together if votes[word] >= _NAMING_SHARE * len(tried)), "")


def _key(text: str) -> str:
    """Blind to case, plurals and the order of words."""
    return " ".join(sorted(tokens(text))) or text_key(text)


def _own_words(headings: list[Heading]) -> list[str]:
    """Names before phrases and keywords. Of several spellings, the most used stands."""
    names = Counter(each.name for each in headings)
    texts = Counter(", ".join(each.words) for each in headings)
    spelled: dict[str, str] = {}
    for text, _ in (*names.most_common(), *texts.most_common()):
        spelled.setdefault(_key(text), text)
    return list(filter(None, spelled.values()))
