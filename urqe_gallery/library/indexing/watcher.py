"""The watching process: prints a line of JSON, naming folders, whenever these need a rescan."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from urqe_gallery.library.storage.backups import DATABASE_NAME
from urqe_gallery.library.storage.database import Database
from urqe_gallery.log import trace_to_stderr
from urqe_gallery.paths import to_path

# Changes are gathered until the folder has been quiet for a moment, as after a card import.
_QUIET_MILLISECONDS = 400
_LONGEST_WAIT_MILLISECONDS = 5_000
# How soon a drive that comes or goes, or a folder that is added, is noticed.
_POLL_MILLISECONDS = 1_500
# When the system will not watch any more folders, they are rescanned this often instead.
_UNWATCHED_SECONDS = 300


def _due_folders(library: Path, stop: threading.Event) -> Iterator[list[Path]]:
    database = Database(library / DATABASE_NAME)
    before = _places(database)
    # Reported once the watch has started again, so that nothing falls between the two.
    missed: set[Path] = set()
    while not stop.is_set():
        present = [path for path, place in before.items() if place]
        try:
            for changes in watchfiles.watch(
                *present,
                watch_filter=lambda _, path: not Path(path).is_relative_to(library),
                debounce=_LONGEST_WAIT_MILLISECONDS,
                step=_QUIET_MILLISECONDS,
                stop_event=stop,
                rust_timeout=_POLL_MILLISECONDS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                paths = {Path(path) for _, path in changes}
                missed.update(r for r in present if any(p.is_relative_to(r) for p in paths))
                if _places(database) != before:
                    break
                if due := sorted(missed & before.keys()):
                    yield due
                missed.clear()
        except RuntimeError:
            # The watcher gives up when it meets a name that is not UTF-8.
            missed.update(present)
            if not stop.wait(_POLL_MILLISECONDS / 1000):
                yield list(_places(database))
        except (OSError, UnicodeError):
            if _places(database) == before and not stop.wait(_UNWATCHED_SECONDS):
                yield list(_places(database))
        now = before if stop.is_set() else _places(database)
        missed.update(path for path in now if now[path] != before.get(path, now[path]))
        before = now


def _places(database: Database) -> dict[Path, tuple[int, int] | None]:
    """The drive and inode of each folder; None for one that is away."""
    folders = map(to_path, database.column("SELECT path FROM folders ORDER BY path"))
    places: dict[Path, tuple[int, int] | None] = dict.fromkeys(folders)
    for path in places:
        with suppress(OSError):
            status = path.stat()
            places[path] = (status.st_dev, status.st_ino)
    return places


def main(library: str) -> None:
    trace_to_stderr()
    stop = threading.Event()

    def stop_with_parent() -> None:
        sys.stdin.read()
        stop.set()

    threading.Thread(target=stop_with_parent, daemon=True).start()
    for folders in _due_folders(Path(library), stop):
        print(json.dumps(folders, default=str), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
