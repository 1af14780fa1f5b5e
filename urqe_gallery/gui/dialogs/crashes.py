"""What happens after an error that is the app's own fault."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from urqe_gallery.gui.dialogs.sheet import Sheet
from urqe_gallery.log import LOG_NAME, log, trace_of
from urqe_gallery.paths import printable


class CrashSheet(Sheet):
    def __init__(self, parent: QWidget, report: str, directory: Path) -> None:
        where = f"The details are in {printable(directory / LOG_NAME)}."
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
    """Log every uncaught error, and show one dialog at a time."""

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        text = "".join(traceback.format_exception(error)).encode(errors="replace").decode()
        log.error("%s", trace_of(error))
        if window.isVisible() and not window.findChild(CrashSheet):
            CrashSheet(window, text, directory).open()

    former, sys.excepthook = sys.excepthook, report
    try:
        yield
    finally:
        sys.excepthook = former
