"""One search, from its first word or click until it is finished."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PIL import Image

from urqe_gallery import limits
from urqe_gallery.errors import InvalidInputError, LimitError, NotFoundError
from urqe_gallery.library.drafts import Draft
from urqe_gallery.library.fingerprint import fingerprint_of
from urqe_gallery.library.storage.undo import Change
from urqe_gallery.media.formats import THUMBNAIL_EDGE
from urqe_gallery.paths import AnyPath, absolute, as_list, printable
from urqe_gallery.query import Example
from urqe_gallery.search import examples
from urqe_gallery.search.colour_pick import Colour
from urqe_gallery.search.filters import Filters
from urqe_gallery.search.index.index import Memory
from urqe_gallery.search.pipeline import Answers
from urqe_gallery.search.ranking.diversify import DEFAULT_VARIETY
from urqe_gallery.search.results import Match, Page, Reason, Suggestion, checked_count
from urqe_gallery.search.wishes import Wishes
from urqe_gallery.spelling import key_of, keyword_name, text_key, tidy

# Reduced only so far that a small part of the picture still has detail.
_PART_SOURCE_EDGE = 2048


class Search:
    """Made by `Gallery.search`. Use one search from one thread at a time.

    `filters`, `colour` (red, green, blue, or None) and `rediscover` may be set at any time. They
    shape the results, and are neither stored nor learned.
    """

    def __init__(self, memory: Memory, draft: Draft, wishes: Wishes | None = None) -> None:
        self._memory = memory
        self._draft = draft
        self._wishes = wishes or Wishes()
        self._answers = Answers(memory)
        self._has_ended = False
        self._marked_at: dict[Path, int] = {}
        self._pictures_seen: int | None = None
        self.filters = Filters()
        self.colour: Colour | None = None
        self.rediscover = False

    # Saying what is wanted

    def describe(self, text: str) -> None:
        """Replace the phrase. A word with a minus before it, as in `-people`, is excluded."""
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
        draft = self._open_draft()
        self._adopt_examples()
        inside: dict[int, None] = {}
        outside: dict[Path, bytes] = {}
        for path in map(absolute, as_list(paths)):
            found = self._memory.pictures.find(path) or self._find_outside(path)
            if isinstance(found, int):
                inside[found] = None
                self._marked_at[path] = found
            else:
                outside[path] = found
        if value is not None:
            self._check_room(inside, outside)
        if inside:
            draft.set_marks(list(inside), value)
        for example, png in outside.items():
            draft.set_example(example, None if value is None else Example(value, png))

    def like_image(self, image: Image.Image, name: str = "Pasted picture") -> Path:
        """Like a picture that has no file. Returns the made-up path that stands for it."""
        png = examples.to_png(image)
        path = self._memory.store.directory / hashlib.sha256(png).hexdigest()[:16] / name
        self._check_room([], [path])
        self._open_draft().set_example(path, Example(1.0, png))
        return path

    def like_part(self, path: AnyPath, box: examples.Box) -> Path:
        """Like a rectangle of a picture, given as shares of its sides: left, top, right, bottom."""
        whole = examples.read(absolute(path), _PART_SOURCE_EDGE)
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
    def phrase(self) -> str:
        """The text without its exclusions."""
        return self._draft.query.phrase

    @property
    def marked_keywords(self) -> dict[str, bool]:
        """Each keyword in the search: true if wanted, false if excluded."""
        self._draft.follow_keywords()
        return dict(self._draft.query.keywords)

    @property
    def marks(self) -> dict[Path, float]:
        """Each marked picture and its value: examples first, then in the order of marking."""
        query = self._draft.query
        paths = self._memory.pictures.paths(query.marks)
        inside = {paths[each]: value for each, value in query.marks.items() if each in paths}
        return {path: example.value for path, example in query.examples.items()} | inside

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

    # Answers

    def images(self, n: int = 10, variety: float = DEFAULT_VARIETY) -> list[Match]:
        """The best pictures that are not marked. `variety` runs from 0 to 1."""
        return self.page(n, variety).matches

    def page(self, n: int = 60, variety: float = DEFAULT_VARIETY, stacks: bool = False) -> Page:
        """Like `images`, with the cutoff. With `stacks`, near twins share one match."""
        if not 0 <= variety <= 1:
            raise InvalidInputError("Variety must lie between 0 and 1.")
        return self._ask().page(checked_count(n), variety, stacks, self.rediscover)

    def keywords(self, n: int = 5) -> list[Suggestion]:
        """Keywords that go with the search and are not yet in it."""
        return self._ask().keywords(checked_count(n))

    def questions(self, n: int = 6) -> list[Match]:
        """The few pictures whose marks would narrow the search most."""
        return self._ask().questions(checked_count(n))

    def why(self, path: AnyPath) -> list[Reason]:
        """The marks, words and past searches that raised a picture, strongest first."""
        (picture,) = self._memory.pictures.require(path)
        return self._ask().reasons(picture)

    # Ending

    def finish(self) -> Change | None:
        """Learn from the search. The result counts the liked pictures, and can undo the lesson.

        It is None if there was nothing to learn, or `keep` is off.
        """
        if self._has_ended:
            return None
        self._adopt_examples()
        change = self._draft.finish()
        self._has_ended = True
        if change is not None:
            self._memory.learned(text_key(self.phrase))
        return change

    def discard(self) -> None:
        """End the search and keep nothing of it."""
        self._draft.delete()
        self._has_ended = True

    def _ask(self) -> Answers:
        self._draft.follow_keywords()
        self._adopt_examples()
        query = self._draft.query
        wishes = replace(
            self._wishes,
            phrase=query.phrase,
            wanted=tuple(query.wanted),
            excluded=tuple(query.excluded),
            colour=self.colour,
            filters=self.filters,
        )
        self._answers.follow(wishes, query)
        return self._answers

    def _adopt_examples(self) -> None:
        """Turn the examples that have since been indexed into marks like any other."""
        draft, pictures = self._draft, self._memory.pictures
        if self._has_ended or not draft.query.examples:
            return
        latest = self._memory.store.database.value("SELECT max(revision) FROM pictures")
        if latest == self._pictures_seen:
            return
        for path, example in list(draft.query.examples.items()):
            if picture := pictures.find(path):
                draft.set_marks([picture], example.value)
                draft.set_example(path, None)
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

    def _find_outside(self, path: Path) -> int | bytes:
        """For a path the library lacks: the picture that it is a copy of, or its own PNG."""
        if known := self.example(path):
            return known
        if not os.path.isfile(path):
            # The mark on a file that has since been moved or deleted can still be changed.
            if path in self._marked_at:
                return self._marked_at[path]
            raise NotFoundError(f"There is no picture at {printable(path)}. Check the path.")
        png = examples.to_png(examples.read(path, THUMBNAIL_EDGE))
        return self._memory.pictures.with_fingerprint(fingerprint_of(path)) or png

    def _check_room(self, pictures: Iterable[int], paths: Iterable[Path]) -> None:
        query = self._draft.query
        count = len(query.marks) + sum(picture not in query.marks for picture in pictures)
        if count + len(query.examples.keys() | paths) > limits.MARKS_IN_SEARCH:
            raise LimitError(
                f"A search may hold at most {limits.MARKS_IN_SEARCH:,} marks. "
                "Finish it and start another."
            )
