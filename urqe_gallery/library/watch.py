"""Noticing that files have changed under the library's folders."""

import threading
from collections.abc import Iterator
from contextlib import suppress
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
    before = _places(folders)
    # Reported once the watch has started again, so that nothing falls between the two.
    missed: set[Path] = set()
    while not stop.is_set():
        present = [path for path, place in before.items() if place]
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
                missed.update(r for r in present if any(p.is_relative_to(r) for p in paths))
                if _places(folders) != before:
                    break
                if due := sorted(missed & before.keys()):
                    yield due
                missed.clear()
        except RuntimeError:
            # The watcher gives up when it meets a name that is not UTF-8.
            missed.update(present)
            if not stop.wait(_POLL_MILLISECONDS / 1000):
                yield folders.paths()
        except (OSError, UnicodeError):
            if _places(folders) == before and not stop.wait(_UNWATCHED_SECONDS):
                yield folders.paths()
        now = before if stop.is_set() else _places(folders)
        missed.update(path for path in now if now[path] != before.get(path, now[path]))
        before = now


def _places(folders: Folders) -> dict[Path, tuple[int, int] | None]:
    """The drive and inode of each folder; None for one that is away."""
    places: dict[Path, tuple[int, int] | None] = dict.fromkeys(folders.paths())
    for path in places:
        with suppress(OSError):
            status = path.stat()
            places[path] = (status.st_dev, status.st_ino)
    return places
