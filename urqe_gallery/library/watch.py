"""Noticing that files have changed under the library's folders."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path

from urqe_gallery.library.folders import Folders
from urqe_gallery.library.store import Store

# Changes are gathered until the folder has been quiet for a moment, as after a card import.
_QUIET_MILLISECONDS = 400
_LONGEST_WAIT_MILLISECONDS = 5_000
# How soon a drive that comes or goes, or a folder that is added, is noticed.
_POLL_MILLISECONDS = 1_500
# When the system will not watch any more folders, they are rescanned this often instead.
_UNWATCHED_SECONDS = 300


def watch(store: Store, stop: threading.Event) -> Iterator[list[Path]]:
    """Yield the folders that need a rescan, until `stop` is set."""
    import watchfiles

    folders = Folders(store)
    before = _devices(folders)
    while not stop.is_set():
        present = [path for path, device in before.items() if device is not None]
        try:
            for changes in watchfiles.watch(
                *present,
                watch_filter=lambda _, path: not Path(path).is_relative_to(store.directory),
                debounce=_LONGEST_WAIT_MILLISECONDS,
                step=_QUIET_MILLISECONDS,
                stop_event=stop,
                rust_timeout=_POLL_MILLISECONDS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                paths = {Path(path) for _, path in changes}
                if touched := [r for r in present if any(p.is_relative_to(r) for p in paths)]:
                    yield touched
                if _devices(folders) != before:
                    break
        except (OSError, RuntimeError, UnicodeError):
            if _devices(folders) == before and not stop.wait(_UNWATCHED_SECONDS):
                yield present
        now = _devices(folders) if not stop.is_set() else before
        if replugged := [path for path in now if now[path] != before.get(path, now[path])]:
            yield replugged
        before = now


def _devices(folders: Folders) -> dict[Path, int | None]:
    """The drive that each folder is on; None for a folder that is away."""
    return {path: path.stat().st_dev if os.path.isdir(path) else None for path in folders.paths()}
