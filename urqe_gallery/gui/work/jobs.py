"""Starting long jobs, and telling the window how they are getting on."""

import threading
from collections.abc import Callable
from time import monotonic
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from urqe_gallery.errors import CancelledError, GalleryError
from urqe_gallery.gui.work.lane import Lane
from urqe_gallery.progress import Progress

T = TypeVar("T")

# Progress is read rather than sent, so a job that reports often costs the window nothing.
_TICK_MILLISECONDS = 250
# An estimate from less work than this swings too wildly to show.
_ESTIMATE_AFTER_SECONDS = 3.0


class Job:
    """`report` is the job's progress callback. The rest is for the window's thread.

    Pausing is offered only with `can_pause`: some jobs hold the library's lock as they report.
    """

    def __init__(self, title: str) -> None:
        self.stage = title
        self.done = 0
        self.total = 0
        self.can_pause = False
        self.has_begun = False
        self.has_ended = False
        self.is_cancelled = False
        self._may_run = threading.Event()
        self._may_run.set()
        self._baseline: tuple[float, int] | None = None

    def report(self, stage: str, done: int, total: int) -> None:
        if stage != self.stage or done < self.done:
            self._baseline = None
        self.stage, self.done, self.total = stage, done, total
        self.has_begun = True
        if self.is_paused:
            self._may_run.wait()
            self._baseline = None
        if self.is_cancelled:
            raise CancelledError
        if self._baseline is None and done:
            self._baseline = (monotonic(), done)

    @property
    def is_active(self) -> bool:
        return not self.has_ended and not self.is_cancelled

    @property
    def is_paused(self) -> bool:
        return not self._may_run.is_set()

    def set_paused(self, is_paused: bool) -> None:
        if is_paused and not self.is_cancelled:
            self._may_run.clear()
        else:
            self._may_run.set()

    def cancel(self) -> None:
        self.is_cancelled = True
        self._may_run.set()

    @property
    def share(self) -> float | None:
        return min(self.done / self.total, 1.0) if self.total else None

    @property
    def seconds_left(self) -> float | None:
        baseline = self._baseline
        if baseline is None or not self.total or self.is_paused:
            return None
        elapsed, advanced = monotonic() - baseline[0], self.done - baseline[1]
        if elapsed < _ESTIMATE_AFTER_SECONDS or advanced <= 0:
            return None
        return (self.total - self.done) * elapsed / advanced


class Jobs(QObject):
    ticked = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs: list[Job] = []
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)

    def start(
        self,
        title: str,
        lane: Lane,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[GalleryError], object] | None = None,
    ) -> Job:
        job = Job(title)

        def run() -> T:
            try:
                job.report(title, 0, 0)
                return work(job.report)
            finally:
                job.has_ended = True

        self._jobs.append(job)
        lane.submit(run, done, failed=failed)
        if not self._timer.isActive():
            self._timer.start()
        return job

    @property
    def running(self) -> list[Job]:
        """Oldest first."""
        return [job for job in self._jobs if job.has_begun and not job.has_ended]

    def cancel_all(self) -> None:
        for job in self._jobs:
            job.cancel()

    def _tick(self) -> None:
        self._jobs = [job for job in self._jobs if not job.has_ended]
        if not self._jobs:
            self._timer.stop()
        self.ticked.emit()
