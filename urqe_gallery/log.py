"""The log in a library's folder, for attaching to a report.

It never holds a phrase or a keyword. Any exception's message might, so only its type is written.
"""

import logging
import sys
import traceback
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path

LOG_NAME = "errors.log"
_LARGEST_BYTES = 1024**2
_SYSTEM = f"Python {sys.version.split()[0]} on {sys.platform}"

log = logging.getLogger("urqe_gallery")
log.setLevel(logging.INFO)
log.propagate = False


def open_log(directory: Path) -> logging.Handler:
    """Write to this library's log until the handler is removed from `log`."""
    handler = RotatingFileHandler(directory / LOG_NAME, "a", _LARGEST_BYTES, 1, "utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(message)s"))
    log.addHandler(handler)
    return handler


class Notices:
    """What the user should hear although no call failed, such as damage that was mended."""

    def __init__(self) -> None:
        self._unheard: list[str] = []
        self._listener: Callable[[str], object] = self._unheard.append

    def listen(self, listener: Callable[[str], object]) -> None:
        """Hear those so far, and each later one on whichever thread it arises."""
        self._listener = listener
        while self._unheard:
            listener(self._unheard.pop(0))

    def tell(self, text: str) -> None:
        log.warning("%s", text)
        self._listener(text)


def trace_of(error: BaseException) -> str:
    """Where an exception and its causes were raised."""
    cause = f"{trace_of(error.__cause__)}\nwhich caused " if error.__cause__ else ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{cause}{type(error).__name__} ({_SYSTEM})\n{frames}"


def trace_to_stderr() -> None:
    """For a worker process, whose stderr goes to the log."""
    sys.excepthook = lambda _, error, __: print(trace_of(error), file=sys.stderr)
