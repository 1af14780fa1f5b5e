"""What happens after an error that is the app's own fault."""

import platform
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from urqe_gallery.gui.dialogs.sheet import Sheet
from urqe_gallery.paths import printable

LOG_NAME = "errors.log"
# An error that repeats with every repaint must not fill the disk.
_LARGEST_LOG_BYTES = 1024**2


class CrashSheet(Sheet):
    def __init__(self, parent: QWidget, report: str, log: Path | None) -> None:
        where = f"The details are in {printable(log)}." if log else "No log could be written."
        super().__init__(
            parent,
            "Something went wrong",
            f"This is a fault in the app. Your pictures, keywords and marks are safe. {where}",
        )
        details = QPlainTextEdit(report, readOnly=True, tabChangesFocus=True)
        details.setAccessibleName("Details of the error")
        self.body.addWidget(details)
        self.add_close("Carry on")


@contextmanager
def reporting_crashes(window: QWidget, directory: Path) -> Iterator[None]:
    """Log every uncaught error in `directory`, and show one dialog at a time."""

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        text = "".join(traceback.format_exception(error)).encode(errors="replace").decode()
        log = _append(directory / LOG_NAME, text)
        if window.isVisible() and not window.findChild(CrashSheet):
            CrashSheet(window, text, log).open()

    former, sys.excepthook = sys.excepthook, report
    try:
        yield
    finally:
        sys.excepthook = former


def _append(log: Path, text: str) -> Path | None:
    heading = f"{datetime.now():%Y-%m-%d %H:%M:%S}, Python {platform.python_version()}"
    try:
        if log.exists() and log.stat().st_size > _LARGEST_LOG_BYTES:
            log.replace(log.with_suffix(".old.log"))
        with log.open("a", encoding="utf-8") as stream:
            stream.write(f"{heading} on {sys.platform}\n{text}\n")
    except OSError:
        return None
    return log
