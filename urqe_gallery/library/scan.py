"""The first pass: bring the library in line with a folder, and make thumbnails and colour."""

import base64
import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from urqe_gallery.errors import CancelledError, StorageError
from urqe_gallery.library.database import EACH, listed
from urqe_gallery.library.folders import Folders
from urqe_gallery.library.identity import Identifier, settle
from urqe_gallery.library.paths import UNDER, as_prefix, bounds, to_path
from urqe_gallery.library.store import Store
from urqe_gallery.library.walk import Listing
from urqe_gallery.library.workers import Message, Workers, usable_cores
from urqe_gallery.progress import Progress

LOOKING = "Looking for pictures"
READING = "Reading pictures"
# Often enough that new pictures appear at once, seldom enough that commits cost nothing.
_BATCH_SECONDS = 0.5
# Beyond this the disk, and the one process that stores results, are the limit.
_MOST_WORKERS = 8
_FILES_PER_WORKER = 4


@dataclass
class IndexReport:
    """What a scan found. `skipped` files hold no picture; `flawed` ones are shown in part."""

    added: int = 0
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    flawed: list[tuple[Path, str]] = field(default_factory=list)
    offline: int = 0
    in_cloud: int = 0


def scan(
    store: Store, folders: Iterable[Path], progress: Progress, on_batch: Callable[[], None]
) -> IndexReport:
    """Scan folders that the library holds. `on_batch` is called after every commit."""
    report = IndexReport()
    registry = Folders(store)
    new: list[Message] = []
    changed: list[Message] = []
    starts = [os.fsencode(folder) for folder in folders]
    for start in starts:
        walker = registry.walker(start)
        listing = walker.walk(start, lambda count: progress(LOOKING, count, 0))
        known = _reconcile(store, start, listing, report)
        for path, stamp in sorted(listing.stamps.items() - known.items()):
            sidecars = [os.fsdecode(each) for each in listing.sidecars.get(path, ())]
            request = {"path": os.fsdecode(path), "stamp": stamp, "sidecars": sidecars}
            (changed if path in known else new).append(request)
    on_batch()
    if new or changed:
        report.added = _read(store, [new, changed], progress, on_batch)
    for start in starts:
        skipped, flawed = registry.problems(start)
        report.skipped += skipped
        report.flawed += flawed
    return report


def in_batches(
    answers: Iterable[list[Message]], seconds: float, on_count: Callable[[int], None]
) -> Iterator[list[Message]]:
    """Group workers' answers by time. What was read before a cancellation is still yielded."""
    batch: list[Message] = []
    due = time.monotonic() + seconds
    for answered in answers:
        for answer in answered:
            if "failure" in answer:
                raise StorageError(answer["failure"])
            vectors = answer.get("vectors", {})
            answer["vectors"] = {kind: base64.b64decode(text) for kind, text in vectors.items()}
        batch += answered
        try:
            on_count(len(batch))
        except CancelledError:
            yield batch
            raise
        if batch and time.monotonic() > due:
            yield batch
            batch, due = [], time.monotonic() + seconds
    yield batch


def _reconcile(
    store: Store, start: bytes, listing: Listing, report: IndexReport
) -> dict[bytes, int | None]:
    """Note which files are gone, offline or back, and return the stamps of all known ones."""
    database = store.database
    query = f"SELECT path, stamp FROM files WHERE {UNDER}"
    known = dict(database.rows(query, *bounds(start)))
    query = f"SELECT path, state FROM files WHERE {UNDER} AND state != 'present'"
    away = dict(database.rows(query, *bounds(start)))
    mounts = set(database.column(f"SELECT path FROM mounts WHERE {UNDER}", *bounds(start)))
    roots = dict(database.rows("SELECT path, online FROM folders"))

    # An empty folder that had pictures is taken for a mount point without its drive.
    is_offline = start in listing.unreachable or (listing.is_bare and bool(known))
    is_offline &= start in roots
    unreachable = listing.unreachable.keys() - {start} | (mounts - listing.mounts)
    offline = tuple(as_prefix(path) for path in ([start] if is_offline else unreachable))
    # A folder inside this one that the library holds separately has a scan of its own.
    separate = tuple(as_prefix(root) for root in roots if root.startswith(as_prefix(start)))

    states = dict.fromkeys(away.keys() & listing.stamps.keys(), "present")
    for path in (known.keys() | listing.in_cloud) - listing.stamps.keys():
        if path in listing.in_cloud:
            states[path] = "cloud"
        elif not path.startswith(separate):
            states[path] = "offline" if as_prefix(path).startswith(offline) else "deleted"
    report.offline += sum(state == "offline" for state in states.values())
    report.in_cloud += len(listing.in_cloud)
    for path, reason in listing.unreachable.items():
        if path != start:
            report.skipped.append((to_path(path), f"It cannot be reached: {reason}"))

    news = {path: state for path, state in states.items() if away.get(path, "present") != state}
    if news or listing.mounts - mounts or roots.get(start) == is_offline:
        with store.write() as connection:
            upsert = (
                "INSERT INTO files (path, state) VALUES (?1, ?2)"
                " ON CONFLICT DO UPDATE SET state = ?2 RETURNING picture"
            )
            pictures = [connection.execute(upsert, row).fetchone()[0] for row in news.items()]
            connection.execute("DELETE FROM files WHERE picture IS NULL AND state = 'deleted'")
            connection.executemany("REPLACE INTO mounts VALUES (?)", zip(listing.mounts))
            mark = "UPDATE folders SET online = ? WHERE path = ?"
            connection.execute(mark, (not is_offline, start))
            settle(connection, filter(None, pictures))
    return known


def _read(
    store: Store, rounds: list[list[Message]], progress: Progress, on_batch: Callable[[], None]
) -> int:
    """Read files, round after round, and count the new pictures."""
    total = sum(map(len, rounds))
    done = 0
    identifier = Identifier(store.derived)
    size = min(usable_cores(), _MOST_WORKERS, total // _FILES_PER_WORKER + 1)

    def report(waiting: int) -> None:
        progress(READING, done + waiting, total)

    with Workers(size, ["look", str(store.directory)]) as workers:
        for requests in rounds:
            for batch in in_batches(workers.answers(requests), _BATCH_SECONDS, report):
                _store_batch(store, identifier, batch)
                done += len(batch)
                on_batch()
    _drop_unused(store, identifier.superseded)
    return identifier.added


def _store_batch(store: Store, identifier: Identifier, files: list[Message]) -> None:
    if not files:
        return
    decoded = [file for file in files if "jpeg" in file]
    store.derived.save(
        {file["fingerprint"]: file["vectors"] for file in decoded},
        [
            (f["fingerprint"], f["width"], f["height"], f["warning"], base64.b64decode(f["jpeg"]))
            for f in decoded
        ],
    )
    with store.write() as connection:
        touched: list[int | None] = []
        for file in sorted(files, key=lambda each: each["path"]):
            former = "SELECT picture FROM files WHERE path = ?"
            touched += connection.execute(former, (os.fsencode(file["path"]),)).fetchone() or ()
            touched.append(identifier.enter(connection, file))
        settle(connection, filter(None, touched))


def _drop_unused(store: Store, fingerprints: set[str]) -> None:
    if fingerprints:
        query = (
            "SELECT files.fingerprint FROM fingerprints JOIN files USING (picture)"
            f" WHERE fingerprints.fingerprint IN {EACH}"
        )
        store.derived.delete(fingerprints - set(store.database.column(query, listed(fingerprints))))
