"""Time the real window: its start, scrolling, and a like. Prints one JSON object.

    python -m benchmarks.window LIBRARY_DIR [FOLDER_TO_INDEX]

Note `time.time()` before starting the process, and subtract it from `first_thumbnails_at`.
`FOLDER_TO_INDEX` is added to the library, and is read while the grid scrolls.
"""

import json
import os
import statistics
import sys
import time
from pathlib import Path

from urqe_gallery.gui import run

SCROLL_SECONDS = 6.0
# A brisk flick of the wheel: one notch every frame.
FRAME_SECONDS = 1 / 60
NOTCH = 120
LIKES = 30


class Measurement:
    """Drives a window from inside its event loop, one step of `_script` at each turn."""

    def __init__(self, folder):
        self.figures = {}
        self.error = None
        self._folder = folder
        self._is_warm = False
        self._arrival = None

    def attach(self, window):
        from PySide6.QtCore import Qt, QTimer

        def fail(kind, error, trace):
            """Instead of the window's dialog, which nobody is here to answer."""
            self.error = error
            window.close()

        sys.excepthook = fail
        self._window = window
        self._page = window.stage.results
        self._page.grid.filled.connect(
            lambda: self.figures.setdefault("first_thumbnails_at", time.time())
        )
        self._page.feed.arrived.connect(lambda: setattr(self, "_arrival", time.perf_counter()))
        window.context.indexer.warmed.connect(lambda: setattr(self, "_is_warm", True))
        steps = self._script()
        timer = QTimer(window, interval=1, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: next(steps, True) and window.close())
        timer.start()

    def _script(self):
        from urqe_gallery.gui.commands import folders

        context = self._window.context
        lanes = context.space.lanes
        while not (self._is_warm and lanes.lookups.is_idle and lanes.upkeep.is_idle):
            yield
        if self._folder:
            folders.add(context, self._folder)
        yield from self._scroll()
        context.indexer.cancel_scans()
        while context.indexer.is_scanning:
            yield
        for job in context.space.jobs.running:
            job.cancel()
        yield from self._like()

    def _scroll(self):
        from PySide6.QtCore import QCoreApplication, QPoint, QPointF, Qt
        from PySide6.QtGui import QWheelEvent

        grid, spot = self._page.grid, QPointF(200, 200)
        bar, direction = grid.verticalScrollBar(), -1
        plain = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
        start = last_turn = last_notch = time.perf_counter()
        longest = 0.0
        while (now := time.perf_counter()) < start + SCROLL_SECONDS:
            longest, last_turn = max(longest, now - last_turn), now
            if now - last_notch >= FRAME_SECONDS:
                last_notch = now
                direction = {bar.maximum(): 1, 0: -1}.get(bar.value(), direction)
                turn = QPoint(0, NOTCH * direction)
                phase = Qt.ScrollPhase.NoScrollPhase
                wheel = QWheelEvent(spot, spot, QPoint(), turn, *plain, phase, False)
                QCoreApplication.sendEvent(grid.viewport(), wheel)
            yield
        self.figures["longest_stall_ms"] = round(1000 * longest, 1)

    def _like(self):
        from PySide6.QtCore import Qt
        from PySide6.QtTest import QTest

        page, search = self._page, self._window.context.search
        search.set_keep(True)
        self._window.stage.show_pictures()
        waits = []
        for _ in range(LIKES):
            page.feed.hurry()
            while page.feed.is_due or page.grid.fade.is_running:
                yield
            if not page.grid.places.count:
                break
            page.grid.go_to(0)
            self._arrival, pressed = None, time.perf_counter()
            QTest.keyClick(page.grid, Qt.Key.Key_L)
            while self._arrival is None:
                yield
            waits.append(self._arrival - pressed)
        self.figures["click_ms"] = round(1000 * statistics.median(waits), 1) if waits else None
        search.begin(learn=False)


def peak_megabytes():
    """Of this process, without the indexing workers. None on Windows."""
    if sys.platform == "win32":
        return None
    import resource

    # On Linux, getrusage would report the peak of the parent that started this process.
    status = Path("/proc/self/status")
    if status.exists():
        return round(int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2)


def main(arguments):
    if len(arguments) not in (1, 2):
        sys.exit(__doc__)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

    def attach(window):
        # The offscreen platform's screen is smaller than any real one.
        window.resize(1360, 860)
        measurement.attach(window)

    measurement = Measurement(Path(arguments[1]) if arguments[1:] else None)
    run(Path(arguments[0]), None, attach)
    if measurement.error:
        raise measurement.error
    print(json.dumps(measurement.figures | {"peak_mb": peak_megabytes()}))


if __name__ == "__main__":
    main(sys.argv[1:])
