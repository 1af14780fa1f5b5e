"""The half of a live search that runs on the search lane."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from urqe_gallery.api import (
    Filters,
    Gallery,
    Match,
    Order,
    Page,
    PictureSet,
    Query,
    Reading,
    Search,
    Suggestion,
    from_bytes,
)
from urqe_gallery.gui.state.listing import Listing

_SUGGESTED_KEYWORDS = 8


@dataclass(frozen=True)
class Detour:
    """What is shown in place of the search, which waits: a set of `filters`, the pictures taken
    "around" the one at `path`, the search's "liked" pictures, or "more" for the album of `filters`.

    Going back leads to `parent`, or else to the search.
    """

    kind: Literal["set", "around", "liked", "more"]
    filters: Filters = field(default_factory=Filters)
    path: Path | None = None
    parent: "Detour | None" = None


@dataclass(frozen=True)
class Request:
    query: Query[Path]
    detour: Detour | None
    order: Order
    variety: float
    stacks: bool


class Understood(NamedTuple):
    """A `Part` of the text, with all that its chip needs worked out."""

    kind: str
    label: str
    removed: str
    plain: str
    is_condition: bool


@dataclass(frozen=True)
class Answer:
    """With a `listing`, it is an exact set, and the page holds only its count."""

    page: Page
    suggestions: Sequence[Suggestion] = ()
    listing: Listing | None = None
    filters: Filters = field(default_factory=Filters)
    detour: Detour | None = None
    understood: Sequence[Understood] = ()

    @property
    def is_part(self) -> bool:
        """Whether it keeps to less than the whole library."""
        return self.filters != Filters() or any(each.is_condition for each in self.understood)

    @property
    def tiles(self) -> Sequence[Match]:
        return self.page.matches if self.listing is None else self.listing


class Driver:
    """`examples` keeps every outside picture it has met, so that unmarking one can be undone."""

    def __init__(self, gallery: Gallery, keep: bool) -> None:
        self._gallery = gallery
        self.search = gallery.search(keep)
        self.examples: dict[Path, bytes] = {}
        self._read: tuple[Reading | None, list[Understood]] = (None, [])

    def start(self, query: Query[Path], keep: bool, edited: int | None) -> None:
        """Begin a search, or edit a past one, and bring it to `query`."""
        gallery = self._gallery
        self.search = (
            gallery.search(keep, query.theme) if edited is None else gallery.reopen(edited)
        )
        self.apply(self.read(), query)

    def read(self) -> Query[Path]:
        search = self.search
        marks = search.marks
        self.examples |= {path: png for path in marks if (png := search.example(path))}
        return Query(search.text, search.marked_keywords, marks)

    def apply(self, before: Query[Path], after: Query[Path]) -> None:
        """Tell the search how `after` differs from `before`."""
        search = self.search
        if after.text != before.text:
            search.describe(after.text)
        for name in before.keywords.keys() - after.keywords.keys():
            search.unmark_keyword(name)
        for name, wanted in after.keywords.items():
            if before.keywords.get(name) != wanted:
                (search.like_keyword if wanted else search.dislike_keyword)(name)
        self._apply_marks(before.marks, after.marks)

    def add_example(self, add: Callable[[Search], object]) -> Mapping[Path, float]:
        """Run something that likes pictures from outside, and return the marks it made."""
        before = self.search.marks
        add(self.search)
        return {path: new for path, new in self.read().marks.items() if before.get(path) != new}

    def shaped(self, query: Query[Path]) -> Search:
        """The search, with those fields of the query that are not stored."""
        search = self.search
        search.filters, search.colour = query.filters, query.colour
        search.rediscover = query.rediscover
        return search

    def answer(self, request: Request, count: int) -> Answer:
        search, query, detour = self.shaped(request.query), request.query, request.detour
        if detour and detour.kind == "liked":
            liked = [Match(path, 1.0) for path in query.liked if path not in self.examples]
            return Answer(Page(liked, None, len(liked)), detour=detour)
        if detour and detour.kind == "more" and detour.filters.album:
            return Answer(self._gallery.albums.more(detour.filters.album, count), detour=detour)
        if detour:
            return _exact(
                self._gallery.browse(detour.filters, request.order), detour.filters, detour
            )
        query = replace(query, reading=search.reading)
        understood = self._understood(query.reading)
        if not (query.has_evidence or query.rediscover):
            exact = _exact(search.browse(request.order), query.filters, None)
            return replace(exact, understood=understood)
        return Answer(
            search.page(count, request.variety, request.stacks),
            search.keywords(_SUGGESTED_KEYWORDS) if query.has_evidence else (),
            filters=query.filters,
            understood=understood,
        )

    def unbounded(self, text: str) -> str:
        """A text without its dates, places, cameras and stars."""
        for part in self._gallery.read(text).parts:
            if part.is_condition:
                return self.unbounded(part.removed)
        return text

    def _understood(self, reading: Reading) -> list[Understood]:
        if reading != self._read[0]:
            parts = (each for each in reading.parts if each.kind != "words")
            chips = [Understood(p.kind, p.label, p.removed, p.plain, p.is_condition) for p in parts]
            self._read = reading, chips
        return self._read[1]

    def _apply_marks(self, before: Mapping[Path, float], after: Mapping[Path, float]) -> None:
        changed: dict[float | None, list[Path]] = defaultdict(list)
        for path in {**before, **after}:
            if before.get(path) != after.get(path):
                changed[after.get(path)].append(path)
        for value, paths in changed.items():
            for path in paths:
                is_gone = path in self.examples and not self.search.example(path)
                if is_gone and not path.exists():
                    self.search.like_image(from_bytes(self.examples[path]), path.name)
            self.search.mark(paths, value)


def _exact(pictures: PictureSet, filters: Filters, detour: Detour | None) -> Answer:
    page = Page([], None, len(pictures))
    return Answer(page, listing=Listing(pictures), filters=filters, detour=detour)
