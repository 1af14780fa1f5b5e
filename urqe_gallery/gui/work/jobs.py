"""Starting long jobs, and telling the window how they are getting on."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from urqe_gallery.errors import GalleryError
from urqe_gallery.gui.work.job import Job
from urqe_gallery.gui.work.lane import Lane
from urqe_gallery.progress import Progress

T = TypeVar("T")

# Progress is read rather than sent, so a job that reports often costs the window nothing.
_TICK_MILLISECONDS = 250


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
        self._timer.stop()
        for job in self._jobs:
            job.cancel()

    def _tick(self) -> None:
        self._jobs = [job for job in self._jobs if not job.has_ended]
        if not self._jobs:
            self._timer.stop()
        self.ticked.emit()
