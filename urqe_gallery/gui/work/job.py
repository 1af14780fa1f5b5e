"""A long job as its progress bar sees it."""

import threading
import time
from collections.abc import Callable

from urqe_gallery.errors import CancelledError

# An estimate from less work than this swings too wildly to show.
_ESTIMATE_AFTER_SECONDS = 3.0


class Job:
    """`report` is the job's progress callback. The rest is for the window's thread.

    Pausing is offered only with `can_pause`: some jobs hold the library's lock as they report.
    """

    def __init__(self, title: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.stage = title
        self.done = 0
        self.total = 0
        self.can_pause = False
        self.has_begun = False
        self.has_ended = False
        self.is_cancelled = False
        self._clock = clock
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
            self._baseline = (self._clock(), done)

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
        elapsed, advanced = self._clock() - baseline[0], self.done - baseline[1]
        if elapsed < _ESTIMATE_AFTER_SECONDS or advanced <= 0:
            return None
        return (self.total - self.done) * elapsed / advanced
