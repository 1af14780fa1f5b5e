"""The search on screen. It answers the hand at once, and the library follows in order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from urqe_gallery.api import Change, Reason, Search, Theme
from urqe_gallery.errors import GalleryError
from urqe_gallery.gui.look.wording import learned_from, mark_name
from urqe_gallery.gui.state.driver import Answer, Driver, Options
from urqe_gallery.gui.state.feed import Pace
from urqe_gallery.gui.state.intent import Intent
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
        self.intent = Intent()
        self.options = Options()
        self.theme: Theme | None = None
        self.keep = space.preferences.remember_searches
        self._space = space
        self._lane = space.lanes.search
        self._driver = Driver(space.gallery.search(self.keep))
        self._is_warm = False
        self._is_edit = False
        space.thumbnails.examples = self._driver.examples

    @property
    def has_evidence(self) -> bool:
        return bool(self.intent != Intent() or self.theme or self.options.colour)

    @property
    def liked_in_library(self) -> list[Path]:
        return [path for path in self.intent.liked if path not in self._driver.examples]

    # Saying what is wanted

    def mark(self, paths: Sequence[Path], value: float | None) -> None:
        self._edit(mark_name(value, len(paths)), self.intent.with_marks(paths, value), Pace.PAUSE)

    def set_keyword(self, name: str, wanted: bool | None) -> None:
        verb = {True: "Search for", False: "Exclude", None: "Take out"}[wanted]
        self._edit(f"{verb} “{name}”", self.intent.with_keyword(name, wanted), Pace.NOW)

    def describe(self, text: str) -> None:
        """Set the phrase. One on another subject ends the search that the marks were made for."""
        text = tidy(text)
        if self.intent.marks and self.intent.is_other_subject(text):
            self.begin(Intent(text, self.intent.keywords), options=self.options)
        else:
            self._edit("Change the phrase", replace(self.intent, text=text), Pace.NOW)

    def complete_keyword(self, text: str, name: str, wanted: bool) -> None:
        """Set the phrase and add a keyword, which may be what has replaced the old phrase."""
        after = replace(self.intent.with_keyword(name, wanted), text=text)
        if self.intent.marks and not text and self.intent.is_other_subject(name):
            self.begin(replace(after, marks={}), options=self.options)
        else:
            self._edit(f"{'Search for' if wanted else 'Exclude'} “{name}”", after, Pace.NOW)

    def add_example(self, add: Callable[[Search], object]) -> None:
        """Like pictures that may be from outside the library, by a call made in the background."""

        def added(marks: Mapping[Path, float]) -> None:
            after = replace(self.intent, marks={**self.intent.marks, **marks})
            self._edit("Search by a picture", after, Pace.NOW)

        self._lane.submit(lambda: self._driver.add_example(add), added, failed=self._recover)

    def set_options(self, **changes: Any) -> None:
        options = replace(self.options, **changes)
        if options != self.options:
            self.options = options
            self._announce(Pace.NOW)

    def set_filters(self, **changes: Any) -> None:
        self.set_options(filters=replace(self.options.filters, **changes))

    def set_keep(self, keep: bool) -> None:
        self.keep = keep
        self._lane.submit(lambda: setattr(self._driver.search, "keep", keep))
        self.changed.emit()

    # Beginning and ending

    def begin(
        self,
        intent: Intent | None = None,
        theme: Theme | None = None,
        options: Options | None = None,
        learn: bool = True,
    ) -> None:
        """End this search, learning from it unless told not to, and begin another."""
        self._end(learn)
        keep, start = self.keep, intent or Intent()

        def begin() -> None:
            self._driver.search = self._space.gallery.search(keep, theme)
            self._driver.apply(Intent(), start)

        self._lane.submit(begin, failed=self._recover)
        self.intent, self.theme, self.options = start, theme, options or Options()
        self.begun.emit()
        self._announce(Pace.NOW)

    def drop_theme(self) -> None:
        keep = self.keep
        self.begin(self.intent, None, self.options, learn=False)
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
        shown = self.intent

        def adopt(stored: Intent) -> None:
            if self.intent is not shown:
                self.reread(pace)
            elif stored != shown:
                self.intent = stored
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
        options, preferences, has_evidence = (
            self.options,
            self._space.preferences,
            self.has_evidence,
        )
        # Stacking needs compiled code, which the very first page must not wait for.
        stacks = preferences.stacks and (self._is_warm or has_evidence)
        variety = preferences.variety
        return lambda: self._driver.answer(options, count, variety, stacks, has_evidence)

    def why(self, path: Path, done: Callable[[list[Reason]], object], owner: QObject) -> None:
        self._lane.submit(lambda: self._driver.search.why(path), done, key="why", owner=owner)

    def _edit(self, name: str, after: Intent, pace: Pace) -> None:
        before = self.intent
        if after != before:
            undo, redo = (partial(self._become, intent, pace) for intent in (before, after))
            self._space.history.push(Step(name, undo, redo, in_search=True))
            redo()

    def _become(self, after: Intent, pace: Pace) -> None:
        before, self.intent = self.intent, after
        self._lane.submit(lambda: self._driver.apply(before, after), failed=self._recover)
        self._announce(pace)

    def _announce(self, pace: Pace) -> None:
        self.changed.emit()
        self.outdated.emit(pace)
        if pace is Pace.NOW:
            self.asked.emit()

    def _recover(self, error: GalleryError) -> None:
        self._space.complain(error)
        self.reread(Pace.NOW)

    def _end(self, learn: bool) -> None:
        space, had_marks = self._space, bool(self.intent.marks) and not self._is_edit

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
