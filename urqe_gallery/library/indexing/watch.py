"""Hearing of changes under the library's folders.

The watching is done by another process: setting it up on a large folder holds the interpreter for
half a second, which would freeze the window.
"""

import json
import threading
from collections.abc import Iterator
from pathlib import Path

from urqe_gallery.processes import Process

_STOP_POLL_SECONDS = 0.1
_RESTART_SECONDS = 5


def watch(library: Path, stop: threading.Event) -> Iterator[list[Path]]:
    """Yield the folders that need a rescan, until `stop` is set. Outlives a killed watcher."""
    while not stop.is_set():
        yield from _listen(library, stop)
        stop.wait(_RESTART_SECONDS)


def _listen(library: Path, stop: threading.Event) -> Iterator[list[Path]]:
    watcher = Process("urqe_gallery.library.indexing.watcher", str(library))

    def end_when_stopped() -> None:
        while watcher.poll() is None and not stop.wait(_STOP_POLL_SECONDS):
            pass
        watcher.kill()

    guard = threading.Thread(target=end_when_stopped, daemon=True)
    guard.start()
    try:
        for line in watcher.stdout or ():
            if not stop.is_set():
                yield [Path(folder) for folder in json.loads(line)]
    finally:
        watcher.close()
        guard.join()
