"""One search, from its first word or click until it is finished."""

import hashlib
import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from PIL import Image

from urqe_gallery import limits
from urqe_gallery.errors import InvalidInputError, LimitError, NotFoundError
from urqe_gallery.library.drafts import Draft
from urqe_gallery.library.fingerprint import fingerprint_of
from urqe_gallery.library.storage.undo import Change
from urqe_gallery.media.formats import THUMBNAIL_EDGE
from urqe_gallery.paths import AnyPath, absolute, as_list, printable
from urqe_gallery.query import LIKE, Box, Colour, Example, Filters, Marked, Order, Query
from urqe_gallery.reading.reader import Part, Reading
from urqe_gallery.search import examples
from urqe_gallery.search.browsing import PictureSet
from urqe_gallery.search.index.sets import members_of
from urqe_gallery.search.narrowing import Narrowing, Rounds
from urqe_gallery.search.pipeline import Pipeline
from urqe_gallery.search.ranking.diversify import DEFAULT_VARIETY
from urqe_gallery.search.results import Match, Page, Reason, Suggestion, checked_count
from urqe_gallery.spelling import key_of, keyword_name, text_key, tidy

T = TypeVar("T")

# Reduced only so far that a small part of the picture still has detail.
_PART_SOURCE_EDGE = 2048


class _Setting(Generic[T]):
    """A field of the query that shapes the results, and is neither stored nor learned."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, search: "Search", owner: type) -> T:
        return cast(T, getattr(search._draft.query, self._name))

    def __set__(self, search: "Search", value: T) -> None:
        search._draft.query = replace(search._draft.query, **{self._name: cast(Any, value)})


class Search:
    """Made by `Gallery.search`. Use one search from one thread at a time."""

    filters = _Setting[Filters]()
    colour = _Setting[Colour | None]()
    rediscover = _Setting[bool]()

    def __init__(self, pipeline: Pipeline, draft: Draft) -> None:
        self._pipeline = pipeline
        self._index = pipeline.index
        self._draft = draft
        self._has_ended = False
        self._read_at: object = None
        self._read_again()
        self._marked_at: dict[Path, int] = {}
        self._pictures_seen: int | None = None
        self._rounds = Rounds()

    # Saying what is wanted

    def describe(self, text: str) -> None:
        """Replace the text: a description, with any dates, places, cameras, stars and "no"."""
        if len(text) > limits.PHRASE_CHARACTERS:
            raise LimitError(
                f"A phrase may have at most {limits.PHRASE_CHARACTERS:,} characters. Shorten it."
            )
        self._open_draft().set_text(tidy(text))

    def like(self, path: AnyPath, grade: float = 1.0) -> None:
        """Like a picture, in the library or not. A `grade` below 1 is a weaker like."""
        self.mark([path], grade)

    def dislike(self, path: AnyPath) -> None:
        self.mark([path], 0.0)

    def unmark(self, path: AnyPath) -> None:
        self.mark([path], None)

    def mark(self, paths: Iterable[AnyPath], value: float | None) -> None:
        """Give pictures a value from 0, a dislike, to 1, a like; None takes their marks away."""
        if value is not None and not 0 <= value <= 1:
            raise InvalidInputError("A grade must lie between 0 and 1.")
        self._open_draft()
        self._adopt_examples()
        pictures: dict[Marked, None] = {}
        for path in map(absolute, as_list(paths)):
            found = self._index.pictures.find(path) or self._find_outside(path)
            pictures[found] = None
            if isinstance(found, int):
                self._marked_at[path] = found
        self._set_marks(pictures, value)

    def like_image(self, image: Image.Image, name: str = "Pasted picture") -> Path:
        """Like a picture that has no file. Returns the made-up path that stands for it."""
        png = examples.to_png(image)
        path = self._index.store.directory / hashlib.sha256(png).hexdigest()[:16] / name
        self._set_marks([Example(path, png)], LIKE)
        return path

    def like_part(self, path: AnyPath, box: Box) -> Path:
        """Like a rectangle of a picture, given as shares of its sides: left, top, right, bottom."""
        whole = examples.read(absolute(path), _PART_SOURCE_EDGE, self._index.pictures.turn(path))
        return self.like_image(examples.cropped(whole, box), f"Part of {absolute(path).name}")

    def like_keyword(self, keyword: str) -> None:
        self._set_keyword(keyword, True)

    def dislike_keyword(self, keyword: str) -> None:
        self._set_keyword(keyword, False)

    def unmark_keyword(self, keyword: str) -> None:
        self._set_keyword(keyword, None)

    # What has been said

    @property
    def text(self) -> str:
        return self._draft.query.text

    @property
    def reading(self) -> Reading:
        return self._read_again()

    @property
    def understood(self) -> list[Part]:
        """How the text is read, part by part."""
        return list(self.reading.parts)

    @property
    def marked_keywords(self) -> dict[str, bool]:
        """Each keyword in the search: true if wanted, false if excluded."""
        self._draft.follow_keywords()
        return dict(self._draft.query.keywords)

    @property
    def marks(self) -> dict[Path, float]:
        """Each marked picture and its value: examples first, then in the order of marking."""
        query = self._draft.query
        paths = self._index.pictures.paths(each for each in query.marks if isinstance(each, int))
        inside = {paths[each]: value for each, value in query.marks.items() if each in paths}
        return {path: query.marks[each] for path, each in query.examples.items()} | inside

    def example(self, path: AnyPath) -> bytes | None:
        """The PNG thumbnail of a marked picture from outside the library."""
        example = self._draft.query.examples.get(absolute(path))
        return example.png if example else None

    @property
    def keep(self) -> bool:
        """Whether the search is stored as it goes, and learned from when finished."""
        return self._draft.keep

    @keep.setter
    def keep(self, keep: bool) -> None:
        self._open_draft().set_keep(keep)

    # Results

    def images(self, n: int = 10, variety: float = DEFAULT_VARIETY) -> list[Match]:
        """The best pictures that are not marked. `variety` runs from 0 to 1."""
        return self.page(n, variety).matches

    def page(self, n: int = 60, variety: float = DEFAULT_VARIETY, stacks: bool = False) -> Page:
        """Like `images`, with the cutoff. With `stacks`, near twins share one match."""
        if not 0 <= variety <= 1:
            raise InvalidInputError("Variety must lie between 0 and 1.")
        return self._pipeline.page(self._current(), checked_count(n), variety, stacks)

    def browse(self, order: Order = "newest") -> PictureSet:
        """Exactly the pictures that the search runs inside, marked or not."""
        query = self._current()
        return PictureSet(self._index, query.conditions, order, members_of(query.theme))

    def keywords(self, n: int = 5) -> list[Suggestion]:
        """Keywords that go with the search and are not yet in it."""
        return self._pipeline.keywords(self._current(), checked_count(n))

    @property
    def narrowing(self) -> Narrowing:
        """Questions that lead to one remembered picture."""
        return Narrowing(self._rounds, self._pipeline, self._current, self.like)

    def questions(self, n: int = 6) -> list[Match]:
        """The pictures of `narrowing`'s round."""
        return self.narrowing.question(n)

    def why(self, path: AnyPath) -> list[Reason]:
        """The marks, words and past searches that raised a picture, strongest first."""
        (picture,) = self._index.pictures.require(path)
        return self._pipeline.reasons(self._current(), picture)

    # Ending

    def finish(self) -> Change | None:
        """Learn from the search. The result counts the liked pictures, and can undo the lesson.

        It is None if there was nothing to learn, or `keep` is off.
        """
        if self._has_ended:
            return None
        self._adopt_examples()
        self._read_again()
        change = self._draft.finish()
        self._has_ended = True
        if change is not None:
            self._index.learned(text_key(self._draft.query.phrase))
        return change

    def discard(self) -> None:
        """End the search and keep nothing of it."""
        self._draft.delete()
        self._has_ended = True

    def _current(self) -> Query[Marked]:
        self._draft.follow_keywords()
        self._adopt_examples()
        self._read_again()
        return self._draft.query

    def _read_again(self) -> Reading:
        """The library may have gained a place or a keyword, and yesterday may have moved."""
        draft, lexicon = self._draft, self._index.lexicon
        if (version := (lexicon.version(), date.today())) != self._read_at:
            draft.query = replace(draft.query, reading=Reading(self.text, lexicon))
            self._read_at = version
        return draft.query.reading

    def _adopt_examples(self) -> None:
        """Turn the examples that have since been indexed into marks like any other."""
        draft, pictures = self._draft, self._index.pictures
        if self._has_ended or not draft.query.examples:
            return
        if (latest := pictures.revision()) != self._pictures_seen:
            for path, example in draft.query.examples.items():
                if picture := pictures.find(path):
                    draft.set_marks([picture], draft.query.marks[example])
                    draft.set_marks([example], None)
            self._pictures_seen = latest

    def _open_draft(self) -> Draft:
        if self._has_ended:
            raise InvalidInputError("This search has ended. Start a new one.")
        return self._draft

    def _set_keyword(self, keyword: str, wanted: bool | None) -> None:
        draft = self._open_draft()
        name = keyword_name(keyword)
        others = sum(key_of(each) != key_of(name) for each in draft.query.keywords)
        if wanted is not None and others >= limits.KEYWORDS_IN_SEARCH:
            raise LimitError(
                f"A search may hold at most {limits.KEYWORDS_IN_SEARCH} keywords. Take one out."
            )
        draft.set_keyword(name, wanted)

    def _find_outside(self, path: Path) -> Marked:
        """For a path the library lacks: the picture that it is a copy of, or else an example."""
        if known := self._draft.query.examples.get(path):
            return known
        if not os.path.isfile(path):
            # The mark on a file that has since been moved or deleted can still be changed.
            if path in self._marked_at:
                return self._marked_at[path]
            raise NotFoundError(f"There is no picture at {printable(path)}. Check the path.")
        png = examples.to_png(examples.read(path, THUMBNAIL_EDGE))
        return self._index.pictures.with_fingerprint(fingerprint_of(path)) or Example(path, png)

    def _set_marks(self, pictures: Collection[Marked], value: float | None) -> None:
        marks = self._open_draft().query.marks
        count = len(marks) + sum(each not in marks for each in pictures)
        if value is not None and count > limits.MARKS_IN_SEARCH:
            raise LimitError(
                f"A search may hold at most {limits.MARKS_IN_SEARCH:,} marks. "
                "Finish it and start another."
            )
        self._draft.set_marks(pictures, value)
