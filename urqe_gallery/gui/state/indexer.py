"""Keeping the library up to date with its folders while the window is open."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from urqe_gallery.api import LOOKING, READING, READING_TEXT, UNDERSTANDING
from urqe_gallery.errors import CancelledError, GalleryError
from urqe_gallery.gui.state.workspace import Workspace
from urqe_gallery.gui.work.jobs import Job
from urqe_gallery.progress import Progress

T = TypeVar("T")

# New pictures appear in the grid this often while they are being read.
_GLIMPSE_MILLISECONDS = 1_000
_WARM_UP_WITHIN_MILLISECONDS = 1_500
# The library is tidied this long after the user's last change to it, and also every hour.
_TIDY_AFTER_MILLISECONDS = 20_000
_HOUR_MILLISECONDS = 3_600_000


class Indexer(QObject):
    """Scans run one at a time. The slow passes give way only to those the user asks for."""

    progressed = Signal()
    """Some more pictures have been read."""

    scanned = Signal()
    warmed = Signal()
    _touched = Signal(object)

    def __init__(self, space: Workspace) -> None:
        super().__init__(space)
        self._space = space
        self._gallery = space.gallery
        self._scans: list[Job] = []
        self._due: set[Path] = set()
        self._meaning: Job | None = None
        self._is_meaning_paused = self._is_meaning_owed = False
        self._stop_watching = threading.Event()
        self._touched.connect(self._follow_changes)
        self._stage = ""
        space.jobs.ticked.connect(self._follow_stage)
        self._glimpses = QTimer(self, interval=_GLIMPSE_MILLISECONDS)
        self._glimpses.timeout.connect(self._glimpse)
        self._warming = QTimer(self, singleShot=True)
        self._warming.timeout.connect(self.warm_up)
        self._tidying = QTimer(self, singleShot=True)
        self._tidying.timeout.connect(self._tidy)
        space.changed.connect(lambda: self._tidying.start(_TIDY_AFTER_MILLISECONDS))

    @property
    def is_scanning(self) -> bool:
        return any(not job.has_ended for job in self._scans)

    def start(self) -> None:
        """Catch up with what happened while the app was closed, and keep up from then on."""

        def catch_up(progress: Progress) -> None:
            if not self._gallery.show_samples(progress):
                self._gallery.rescan(True, progress)

        self.scan(catch_up, lambda _: self.warm_up())
        # Warming up loads the compiler. Done during the scan, its objects would be allocated among
        # the scan's lists of files, and keep that memory from being returned.
        self._warming.start(_WARM_UP_WITHIN_MILLISECONDS)
        self.follow_preference()
        self._tidying.start(_HOUR_MILLISECONDS)
        self._space.noticed.connect(self._make_up_for_damage)

    def scan(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        title: str = LOOKING,
    ) -> Job:
        """Run something that changes which pictures the library holds."""
        if self._meaning and self._meaning.is_active:
            self._is_meaning_paused = self._meaning.is_paused
            self._meaning.cancel()
        return self._start_scan(work, done, title)

    def cancel_scans(self) -> None:
        for job in self._scans:
            job.cancel()

    def understand(self) -> None:
        """Begin the slow passes, unless a scan is waiting. If under way, they get another round."""
        self._is_meaning_owed = True
        if self.is_scanning or (self._meaning and self._meaning.is_active):
            return

        def ended(_: None) -> None:
            if job.total:
                self.scanned.emit()
                self.warm_up()
            if self._is_meaning_owed:
                self.understand()

        lane = self._space.lanes.understanding
        job = self._space.jobs.start(UNDERSTANDING, lane, self._gallery.understand, ended)
        job.can_pause = True
        job.set_paused(self._is_meaning_paused)
        self._meaning, self._is_meaning_paused, self._is_meaning_owed = job, False, False

    def warm_up(self) -> None:
        self._warming.stop()
        lane = self._space.lanes.upkeep
        lane.submit(self._gallery.warm_up, lambda _: self.warmed.emit(), key="warm up")

    def follow_preference(self) -> None:
        """Start or stop watching the folders."""
        self._stop_watching.set()
        if self._space.preferences.watch_folders:
            stop = self._stop_watching = threading.Event()
            self._space.lanes.watching.submit(lambda: self._watch(stop), key="watch")

    def stop_watching(self) -> None:
        self._stop_watching.set()

    def _watch(self, stop: threading.Event) -> None:
        for folders in self._gallery.watch(stop):
            self._touched.emit(folders)

    def _follow_changes(self, folders: list[Path]) -> None:
        if not self._stop_watching.is_set():
            self._due.update(folders)
            self._refresh()

    def _make_up_for_damage(self) -> None:
        self._due.update(self._gallery.folders.paths())
        self._refresh()

    def _refresh(self) -> None:
        """Scan all the folders that are due in one go, so that a move is seen as one."""
        if self._due and not self.is_scanning:
            due, self._due = sorted(self._due), set()
            self._start_scan(partial(self._gallery.refresh, due), None, LOOKING)

    def _start_scan(
        self, work: Callable[[Progress], T], done: Callable[[T], object] | None, title: str
    ) -> Job:
        def succeeded(result: T) -> None:
            self._after_scan()
            if done:
                done(result)

        def failed(error: GalleryError) -> None:
            if isinstance(error, CancelledError):
                self._due.clear()  # Or what the user has stopped would start again.
            self._after_scan()
            self._space.complain(error)

        job = self._space.jobs.start(title, self._space.lanes.indexing, work, succeeded, failed)
        job.can_pause = True
        self._scans = [each for each in self._scans if not each.has_ended] + [job]
        self._glimpses.start()
        return job

    def _follow_stage(self) -> None:
        """Reading text takes long, so what the other passes found is shown as it begins."""
        before, self._stage = self._stage, self._meaning.stage if self._meaning else ""
        if before != self._stage == READING_TEXT:
            self.scanned.emit()
            self.warm_up()

    def _glimpse(self) -> None:
        if any(job.stage == READING and job.done and not job.is_paused for job in self._scans):
            self.progressed.emit()

    def _after_scan(self) -> None:
        if not self.is_scanning:
            self._glimpses.stop()
        self.scanned.emit()
        self.understand()
        self._refresh()

    def _tidy(self) -> None:
        self._space.lanes.upkeep.submit(self._gallery.tidy, key="tidy")
        self._tidying.start(_HOUR_MILLISECONDS)
