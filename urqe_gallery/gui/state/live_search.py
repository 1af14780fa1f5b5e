"""The search on screen. Each edit shows at once, and is then stored, in order, on a lane."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from urqe_gallery.api import Change, Filters, Narrowing, Order, Query, Reason, Search
from urqe_gallery.errors import GalleryError
from urqe_gallery.gui.look.wording import learned_from, mark_name
from urqe_gallery.gui.state.driver import Answer, Detour, Driver, Request
from urqe_gallery.gui.state.feed import Pace
from urqe_gallery.gui.state.undo import Step
from urqe_gallery.gui.state.workspace import Workspace
from urqe_gallery.spelling import LEVEL, key_of, tidy
from urqe_gallery.wording import counted

T = TypeVar("T")


@dataclass
class _Ended:
    """What it takes to bring a search back. `edited` is the past search that it was an edit of."""

    query: Query[Path]
    keep: bool
    edited: int | None
    change: Change | None = None
    steps: list[Step] = field(default_factory=list)

    @property
    def outcome(self) -> str:
        if self.change:
            return learned_from(self.change.count)
        return "Search ended. Nothing was remembered." if self.edited is None else "Search ended"


class LiveSearch(QObject):
    changed = Signal()
    """Something that the search bar or the tray shows is different."""

    outdated = Signal(object)
    """The results need ranking again, at this `Pace`."""

    asked = Signal()
    """The user has asked for something, and expects to see the results."""

    begun = Signal()

    def __init__(self, space: Workspace) -> None:
        super().__init__(space)
        self.query: Query[Path] = Query()
        self.detour: Detour | None = None
        self.keep = space.preferences.remember_searches
        self._space = space
        self._lane = space.lanes.search
        self._driver = Driver(space.gallery, self.keep)
        self._edited: int | None = None
        self._order: Order = "newest"
        self._album_order: Order = "album"
        space.thumbnails.examples = self._driver.examples

    @property
    def liked_in_library(self) -> list[Path]:
        return [path for path in self.query.liked if path not in self._driver.examples]

    @property
    def filters(self) -> Filters:
        """Those of what is to be shown."""
        return (self.detour or self.query).filters

    @property
    def order(self) -> Order:
        """Of the exact set that is to be shown."""
        if self.detour and self.detour.kind == "around":
            return "oldest" if self._order == "oldest" else "newest"
        return self._album_order if self.filters.album else self._order

    # Saying what is wanted

    def mark(self, paths: Sequence[Path], value: float | None) -> None:
        if value is not None and self.detour and self.detour.kind == "set":
            self._rejoin()
        self._edit(mark_name(value, len(paths)), self.query.with_marks(paths, value), Pace.PAUSE)

    def set_keyword(self, name: str, wanted: bool | None) -> None:
        verb = {True: "Search for", False: "Exclude", None: "Take out"}[wanted]
        self._edit(f"{verb} “{name}”", self.query.with_keyword(name, wanted), Pace.NOW)

    def describe(self, text: str) -> None:
        self._reword("Change the phrase", replace(self.query, text=tidy(text)), tidy(text))

    def amend(self, text: str) -> None:
        """Set a phrase on the same subject, as a chip does that is removed or made plain words."""
        self._edit("Change the phrase", replace(self.query, text=text), Pace.NOW)

    def complete_keyword(self, text: str, name: str, wanted: bool) -> None:
        """Set the phrase and add a keyword, which may be what has replaced the old phrase."""
        after = replace(self.query.with_keyword(name, wanted), text=text)
        self._reword(f"{'Search for' if wanted else 'Exclude'} “{name}”", after, text or name)

    def add_example(self, add: Callable[[Search], object]) -> None:
        """Like pictures that may be from outside the library, by a call made in the background."""

        def added(marks: Mapping[Path, float]) -> None:
            after = replace(self.query, marks={**self.query.marks, **marks})
            self._edit("Search by a picture", after, Pace.NOW)

        self._lane.submit(lambda: self._driver.add_example(add), added, failed=self._recover)

    def set_options(self, **changes: Any) -> None:
        """Change the fields of the query that are neither learned nor undone."""
        if replace(self.query, **changes) != self.query:
            self._rejoin()
            self.query = replace(self.query, **changes)
            self._announce(Pace.NOW)

    def set_filters(self, **changes: Any) -> None:
        filters = replace(self.filters, **changes)
        if self.detour:
            self.show_set(filters)
        else:
            self.set_options(filters=filters)

    def set_keep(self, keep: bool) -> None:
        self.keep = keep
        self._lane.submit(lambda: setattr(self._driver.search, "keep", keep))
        self.changed.emit()

    # Exact sets

    def show_set(self, filters: Filters) -> None:
        """Show exactly these pictures. An open search waits."""
        if filters.album != self.filters.album:
            self._album_order = "album"
        if self.query == Query(filters=self.query.filters):
            self.query, self.detour = Query(filters=filters), None
        else:
            self.detour = Detour("set", filters)
        self._announce(Pace.NOW)

    def take_detour(self, detour: Detour) -> None:
        if self.detour is None or replace(self.detour, parent=None) != detour:
            self.detour = replace(detour, parent=self.detour)
        self._announce(Pace.NOW)

    def go_back(self) -> None:
        self.detour = self.detour and self.detour.parent
        self._announce(Pace.NOW)

    def follow_renaming(self, kind: str, name: str, successor: str | None) -> None:
        """Keep to the album or keyword on screen under its new name, or leave a deleted one."""

        def followed(filters: Filters) -> Filters:
            shown = getattr(filters, kind) or ""
            levels = shown.split(LEVEL) if kind == "keyword" else [shown]
            depth = name.count(LEVEL) + 1 if kind == "keyword" else 1
            if key_of(LEVEL.join(levels[:depth])) != key_of(name):
                return filters
            renamed: dict[str, Any] = {kind: successor and LEVEL.join([successor, *levels[depth:]])}
            return replace(filters, **renamed)

        self.query = replace(self.query, filters=followed(self.query.filters))
        if self.detour and (filters := followed(self.detour.filters)) != self.detour.filters:
            self.detour = Detour("set", filters)
        self.changed.emit()

    def search_here(self) -> None:
        self._rejoin()
        self._announce(Pace.NOW)

    def widen(self) -> None:
        """From a set to the whole library."""
        text = self.query.text

        def adopt(unbounded: str) -> None:
            if unbounded != text == self.query.text:
                self.amend(unbounded)

        if text and not self.detour:
            self._lane.submit(partial(self._driver.unbounded, text), adopt)
        self.set_filters(**vars(Filters()))

    def set_order(self, order: Order) -> None:
        if self.filters.album:
            self._album_order = order
        elif order != "album":
            self._order = order
        self._announce(Pace.NOW)

    # Beginning and ending

    def begin(self, query: Query[Path] | None = None, learn: bool = True) -> None:
        """End this search, learning from it unless told not to, and begin another."""
        ended, start = _Ended(self.query, self.keep, self._edited), query or Query()

        def again() -> None:
            self._end(ended, True, lambda: self._space.changed.emit())
            self._start(start, self._space.preferences.remember_searches)

        def record() -> None:
            if ended.change or ended.query.marks:
                self._space.announce(step, ended.outcome)
            elif ended.query.text or ended.query.keywords:
                self._space.history.push(step)

        step = Step("End the search", partial(self._resume, ended), again)
        self._end(ended, learn, record if learn else lambda: None)
        self._start(start, self._space.preferences.remember_searches)

    def begin_from_phrase(self, phrase: str) -> None:
        """A learned phrase was plain words, even if it reads like a date or a place."""
        gallery = self._space.gallery
        self._lane.submit(lambda: gallery.read(phrase).plain, lambda text: self.begin(Query(text)))

    def drop_theme(self) -> None:
        keep = self.keep
        self.begin(replace(self.query, theme=None), learn=False)
        self.set_keep(keep)

    def reopen(self, search_id: int, is_draft: bool = False) -> None:
        """Resume a draft, or edit a past search."""

        def reopen() -> None:
            self._driver.search = self._space.gallery.reopen(search_id)

        self.begin()
        self.keep, self._edited = True, None if is_draft else search_id
        self._lane.submit(reopen)
        self.reread(Pace.NOW)

    def reread(self, pace: Pace) -> None:
        """Show what the library holds of the search, which a failure or a scan may have changed."""
        shown = self.query

        def adopt(stored: Query[Path]) -> None:
            if self.query is not shown:
                self.reread(pace)
            elif (query := self._with_stored(stored)) != shown:
                self.query = query
                self._announce(pace)

        self._lane.submit(self._driver.read, adopt, key="reread")

    def finish_for_good(self) -> None:
        """Learn from the search as the window closes, and leave word for the next start."""
        space, is_edit = self._space, self._edited is not None

        def finish() -> None:
            if self._driver.search.finish() and not is_edit:
                space.preferences.last_lesson = space.gallery.history.searches(1)[0].id

        self._lane.submit(finish)

    # Answers

    def question(self, count: int) -> Callable[[], Answer]:
        """The work of answering the search as it stands now, for the search lane."""
        chosen = self._space.preferences
        request = Request(self.query, self.detour, self.order, chosen.variety, chosen.stacks)
        return partial(self._driver.answer, request, count)

    def narrow(
        self,
        work: Callable[[Narrowing], T],
        done: Callable[[T], object],
        failed: Callable[[GalleryError], object],
    ) -> None:
        query = self.query
        self._lane.submit(lambda: work(self._driver.shaped(query).narrowing), done, failed=failed)

    def why(self, path: Path, done: Callable[[list[Reason]], object], owner: QObject) -> None:
        self._lane.submit(lambda: self._driver.search.why(path), done, key="why", owner=owner)

    def _reword(self, name: str, after: Query[Path], words: str) -> None:
        """The marks stay. If the words seem to be on another subject, offer to part the two."""
        before = self.query

        def part() -> None:
            now = self.query
            self._become(before, Pace.NOW)
            marks = {path: value for path, value in now.marks.items() if path not in before.marks}
            self.begin(replace(now, marks=marks, theme=None))

        self._edit(name, after, Pace.NOW)
        if before.marks and before.is_other_subject(words):
            kept = f"This search keeps its {counted(len(before.marks), 'mark')}"
            self._space.say(kept, {"Make it a new search": part})

    def _rejoin(self) -> None:
        """End a detour. The search goes on inside the set that it led to."""
        if self.detour and self.detour.kind == "set":
            self.query = replace(self.query, filters=self.detour.filters)
        self.detour = None

    def _edit(self, name: str, after: Query[Path], pace: Pace) -> None:
        before = self.query
        if pace is Pace.NOW and self.detour:
            self.search_here()
        if after != before:
            undo, redo = (partial(self._become, query, pace) for query in (before, after))
            self._space.history.push(Step(name, undo, redo, in_search=True))
            redo()

    def _become(self, after: Query[Path], pace: Pace) -> None:
        before, self.query = self.query, self._with_stored(after)
        self.detour = None if pace is Pace.NOW else self.detour
        self._lane.submit(lambda: self._driver.apply(before, after), failed=self._recover)
        self._announce(pace)

    def _with_stored(self, other: Query[Path]) -> Query[Path]:
        return replace(self.query, text=other.text, keywords=other.keywords, marks=other.marks)

    def _announce(self, pace: Pace) -> None:
        self.changed.emit()
        self.outdated.emit(pace)
        if pace is Pace.NOW:
            self.asked.emit()

    def _recover(self, error: GalleryError) -> None:
        self._space.complain(error)
        self.reread(Pace.NOW)

    def _end(self, ended: _Ended, learn: bool, then: Callable[[], object]) -> None:
        def end() -> None:
            if learn:
                ended.change = self._driver.search.finish()
            else:
                self._driver.search.discard()

        self._lane.submit(end, lambda _: then())
        ended.steps = self._space.history.done
        self._space.history.end_search()

    def _start(self, query: Query[Path], keep: bool, edited: int | None = None) -> None:
        self._lane.submit(partial(self._driver.start, query, keep, edited), failed=self._recover)
        self.query, self.detour, self.keep, self._edited = query, None, keep, edited
        self.begun.emit()
        self._announce(Pace.NOW)

    def _resume(self, ended: _Ended) -> None:
        """Unlearn a search, and put it back on screen with its marks."""

        def unlearn() -> None:
            if change := ended.change:
                ended.change = None
                change.undo()

        # Only by way of a notice's button can the present search have marks by now.
        self._end(_Ended(self.query, self.keep, None), bool(self.query.marks), lambda: None)
        self._lane.submit(unlearn, lambda _: self._space.changed.emit())
        self._start(ended.query, ended.keep, ended.edited)
        self._space.history.resume_search(ended.steps)
