"""The search on screen. Each edit shows at once, and is then stored, in order, on a lane."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from urqe_gallery.api import Change, Query, Reason, Search
from urqe_gallery.errors import GalleryError
from urqe_gallery.gui.look.wording import learned_from, mark_name
from urqe_gallery.gui.state.driver import Answer, Driver
from urqe_gallery.gui.state.feed import Pace
from urqe_gallery.gui.state.undo import Step
from urqe_gallery.gui.state.workspace import Workspace
from urqe_gallery.spelling import tidy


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
        self.questions = 0
        self.keep = space.preferences.remember_searches
        self._space = space
        self._lane = space.lanes.search
        self._driver = Driver(space.gallery.search(self.keep))
        self._is_warm = False
        self._is_edit = False
        space.thumbnails.examples = self._driver.examples

    @property
    def liked_in_library(self) -> list[Path]:
        return [path for path in self.query.liked if path not in self._driver.examples]

    # Saying what is wanted

    def mark(self, paths: Sequence[Path], value: float | None) -> None:
        self._edit(mark_name(value, len(paths)), self.query.with_marks(paths, value), Pace.PAUSE)

    def set_keyword(self, name: str, wanted: bool | None) -> None:
        verb = {True: "Search for", False: "Exclude", None: "Take out"}[wanted]
        self._edit(f"{verb} “{name}”", self.query.with_keyword(name, wanted), Pace.NOW)

    def describe(self, text: str) -> None:
        """Set the phrase. One on another subject ends the search that the marks were made for."""
        after = replace(self.query, text=tidy(text))
        if after.marks and self.query.is_other_subject(after.text):
            self.begin(replace(after, marks={}, theme=None))
        else:
            self._edit("Change the phrase", after, Pace.NOW)

    def complete_keyword(self, text: str, name: str, wanted: bool) -> None:
        """Set the phrase and add a keyword, which may be what has replaced the old phrase."""
        after = replace(self.query.with_keyword(name, wanted), text=text)
        if after.marks and not text and self.query.is_other_subject(name):
            self.begin(replace(after, marks={}, theme=None))
        else:
            self._edit(f"{'Search for' if wanted else 'Exclude'} “{name}”", after, Pace.NOW)

    def add_example(self, add: Callable[[Search], object]) -> None:
        """Like pictures that may be from outside the library, by a call made in the background."""

        def added(marks: Mapping[Path, float]) -> None:
            after = replace(self.query, marks={**self.query.marks, **marks})
            self._edit("Search by a picture", after, Pace.NOW)

        self._lane.submit(lambda: self._driver.add_example(add), added, failed=self._recover)

    def set_options(self, **changes: Any) -> None:
        """Change the fields of the query that are neither learned nor undone."""
        if (query := replace(self.query, **changes)) != self.query:
            self.query = query
            self._announce(Pace.NOW)

    def set_questions(self, count: int) -> None:
        if count != self.questions:
            self.questions = count
            self._announce(Pace.NOW)

    def set_filters(self, **changes: Any) -> None:
        self.set_options(filters=replace(self.query.filters, **changes))

    def set_keep(self, keep: bool) -> None:
        self.keep = keep
        self._lane.submit(lambda: setattr(self._driver.search, "keep", keep))
        self.changed.emit()

    # Beginning and ending

    def begin(self, query: Query[Path] | None = None, learn: bool = True) -> None:
        """End this search, learning from it unless told not to, and begin another."""
        self._end(learn)
        keep, start = self.keep, query or Query()

        def begin() -> None:
            self._driver.search = self._space.gallery.search(keep, start.theme)
            self._driver.apply(Query(), start)

        self._lane.submit(begin, failed=self._recover)
        self.query, self.questions = start, self.questions if query else 0
        self.begun.emit()
        self._announce(Pace.NOW)

    def drop_theme(self) -> None:
        keep = self.keep
        self.begin(replace(self.query, theme=None), learn=False)
        self.set_keep(keep)

    def reopen(self, search_id: int, is_draft: bool = False) -> None:
        """Resume a draft, or edit a past search."""

        def reopen() -> None:
            self._driver.search = self._space.gallery.reopen(search_id)

        self.begin()
        self.keep, self._is_edit = True, not is_draft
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
        space, is_edit = self._space, self._is_edit

        def finish() -> None:
            if self._driver.search.finish() and not is_edit:
                space.preferences.last_lesson = space.gallery.history.searches(1)[0].id

        self._lane.submit(finish)

    # Answers

    def note_warm(self) -> None:
        self._is_warm = True
        self.outdated.emit(Pace.IDLE)

    def question(self, count: int) -> Callable[[], Answer]:
        """The work of ranking the search as it stands now, for the search lane."""
        query, questions, preferences = self.query, self.questions, self._space.preferences
        # Stacking needs compiled code, which the very first page must not wait for.
        stacks = preferences.stacks and (self._is_warm or query.has_evidence)
        return partial(self._driver.answer, query, count, preferences.variety, stacks, questions)

    def why(self, path: Path, done: Callable[[list[Reason]], object], owner: QObject) -> None:
        self._lane.submit(lambda: self._driver.search.why(path), done, key="why", owner=owner)

    def _edit(self, name: str, after: Query[Path], pace: Pace) -> None:
        before = self.query
        if after != before:
            undo, redo = (partial(self._become, query, pace) for query in (before, after))
            self._space.history.push(Step(name, undo, redo, in_search=True))
            redo()

    def _become(self, after: Query[Path], pace: Pace) -> None:
        before, self.query = self.query, self._with_stored(after)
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

    def _end(self, learn: bool) -> None:
        space, had_marks = self._space, bool(self.query.marks) and not self._is_edit

        def end() -> Change | None:
            search = self._driver.search
            if learn:
                return search.finish()
            search.discard()
            return None

        def ended(change: Change | None) -> None:
            if change:
                space.record("Learn from the search", change, learned_from(change.count))
            elif had_marks and learn:
                space.say("Search ended. Nothing was remembered.")

        self._lane.submit(end, ended)
        space.history.end_search()
        self.keep, self._is_edit = space.preferences.remember_searches, False
