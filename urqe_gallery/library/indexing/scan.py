"""The first pass: bring the library in line with a folder, and make thumbnails and colour."""

import base64
import os
import time
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, filterfalse
from operator import itemgetter
from pathlib import Path

from urqe_gallery.errors import CancelledError, StorageError
from urqe_gallery.library.indexing.folders import Folders
from urqe_gallery.library.indexing.identity import Identifier, drop_unused, settle
from urqe_gallery.library.indexing.pool import Message, Workers
from urqe_gallery.library.indexing.walk import Listing
from urqe_gallery.library.storage.database import Connection
from urqe_gallery.library.storage.store import Store
from urqe_gallery.paths import UNDER, as_prefix, bounds, to_path
from urqe_gallery.processes import usable_cores
from urqe_gallery.progress import Progress

LOOKING = "Looking for pictures"
READING = "Reading pictures"
# Often enough that new pictures appear at once, seldom enough that commits cost nothing.
_BATCH_SECONDS = 0.5
# Beyond this the disk, and the one process that stores results, are the limit.
_MOST_WORKERS = 8
_FILES_PER_WORKER = 4
# Edited files are compared with their former selves, so few are entered in one transaction.
_EDITS_AT_ONCE = 20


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
    new: dict[bytes, Message] = {}
    changed: dict[bytes, Message] = {}
    starts = [os.fsencode(folder) for folder in folders]
    for start in starts:
        for path, is_known, request in _unread(store, start, report, progress):
            (changed if is_known else new)[path] = request
    on_batch()
    if new or changed:
        report.added = _read(store, [*new.values(), *changed.values()], progress, on_batch)
    skipped, report.flawed = Folders(store).problems(starts)
    report.skipped += skipped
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


def _unread(
    store: Store, start: bytes, report: IndexReport, progress: Progress
) -> Iterator[tuple[bytes, bool, Message]]:
    """Walk a folder, and yield each new or changed file: its path, if it is known, and a request.

    The lists of all files end with this, rather than staying in memory while pictures are read.
    """
    # Before the walk, or a file that another process enters meanwhile would seem deleted.
    query = f"SELECT path, stamp FROM files WHERE {UNDER}"
    known = dict(store.database.rows(query, *bounds(start)))
    listing = Folders(store).walker(start).walk(start, lambda count: progress(LOOKING, count, 0))
    _reconcile(store, start, known, listing, report)
    unread = [each for each in listing.stamps.items() if known.get(each[0]) != each[1]]
    for path, stamp in sorted(unread):
        sidecars = [os.fsdecode(each) for each in listing.sidecars.get(path, ())]
        yield path, path in known, {"path": os.fsdecode(path), "stamp": stamp, "sidecars": sidecars}


def _reconcile(
    store: Store,
    start: bytes,
    known: dict[bytes, int | None],
    listing: Listing,
    report: IndexReport,
) -> None:
    """Note which of the known files are gone, offline or back."""
    database = store.database
    query = f"SELECT path, state FROM files WHERE {UNDER} AND state != 'present'"
    away = dict(database.rows(query, *bounds(start)))
    query = f"SELECT path FROM mounts WHERE {UNDER} OR path = ?"
    mounts = set(database.column(query, *bounds(start), start))
    roots = dict(database.rows("SELECT path, online FROM folders"))

    # Where pictures lie though no drive is mounted, the folder has become an ordinary one.
    former = {each for each in mounts - listing.mounts if _holds_any(each, listing, known)}
    unmounted = mounts - listing.mounts - former
    # An empty folder that had pictures is taken for a mount point without its drive.
    is_emptied = start in roots and listing.is_bare and bool(known)
    is_offline = is_emptied or start in unmounted or start in listing.unreachable
    unreachable = [start] if is_offline else listing.unreachable.keys() | unmounted
    offline = tuple(map(as_prefix, unreachable))
    # A folder inside this one that the library holds separately has a scan of its own.
    separate = tuple(as_prefix(root) for root in roots if root.startswith(as_prefix(start)))

    states = dict.fromkeys(filter(listing.stamps.__contains__, away), "present")
    for path in filterfalse(listing.stamps.__contains__, chain(known, listing.in_cloud)):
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
    if news or former or listing.mounts - mounts or roots.get(start) == is_offline:
        with store.write() as connection:
            if not as_prefix(start).startswith(_held(connection)):
                return
            upsert = (
                "INSERT INTO files (path, state) VALUES (?1, ?2)"
                " ON CONFLICT DO UPDATE SET state = ?2 RETURNING picture"
            )
            pictures = [connection.execute(upsert, row).fetchone()[0] for row in news.items()]
            connection.execute("DELETE FROM files WHERE picture IS NULL AND state = 'deleted'")
            connection.executemany("REPLACE INTO mounts VALUES (?)", zip(listing.mounts))
            connection.executemany("DELETE FROM mounts WHERE path = ?", zip(former))
            mark = "UPDATE folders SET online = ? WHERE path = ?"
            connection.execute(mark, (not is_offline, start))
            settle(connection, filter(None, pictures))


def _holds_any(folder: bytes, listing: Listing, known: Container[bytes]) -> bool:
    prefix = as_prefix(folder)
    return any(path.startswith(prefix) and path in known for path in listing.stamps)


def _held(connection: Connection) -> tuple[bytes, ...]:
    """The library's folders, as prefixes. One may be removed while it is being scanned."""
    return tuple(as_prefix(path) for (path,) in connection.execute("SELECT path FROM folders"))


def _read(
    store: Store, requests: list[Message], progress: Progress, on_batch: Callable[[], None]
) -> int:
    """Read files, and count the new pictures."""
    done = 0
    edits: list[Message] = []
    identifier = Identifier(store.derived)
    size = min(usable_cores(), _MOST_WORKERS, len(requests) // _FILES_PER_WORKER + 1)

    def report(waiting: int) -> None:
        progress(READING, done + waiting, len(requests))

    with Workers(size, ["look", str(store.directory)]) as workers:
        for batch in in_batches(workers.answers(requests), _BATCH_SECONDS, report):
            if batch:
                _save_derived(store, batch)
                edits += _enter(store, identifier, batch, is_last=False)
                done += len(batch)
                on_batch()
    for start in range(0, len(edits), _EDITS_AT_ONCE):
        report(0)
        _enter(store, identifier, edits[start : start + _EDITS_AT_ONCE], is_last=True)
        on_batch()
    drop_unused(store, identifier.superseded)
    return len(identifier.added)


def _save_derived(store: Store, files: list[Message]) -> None:
    """Move the thumbnails and vectors out of the workers' answers, into the store."""
    vectors, thumbnails = {}, []
    for file in files:
        file["is_decoded"] = "jpeg" in file
        if file["is_decoded"]:
            key, jpeg = file["fingerprint"], base64.b64decode(file.pop("jpeg"))
            vectors[key] = file.pop("vectors")
            thumbnails.append((key, file["width"], file["height"], file["warning"], jpeg))
    store.derived.save(vectors, thumbnails)


def _enter(
    store: Store, identifier: Identifier, files: list[Message], *, is_last: bool
) -> list[Message]:
    """Enter files in one transaction. Returns those that must wait until all have been read."""
    waiting = []
    with store.write() as connection:
        held = _held(connection)
        stored = store.derived.has("colour", (file.get("fingerprint", "") for file in files))
        touched: list[int | None] = []
        for file in sorted(files, key=itemgetter("path")):
            path = os.fsencode(file["path"])
            if "fingerprint" in file and file["fingerprint"] not in stored:
                # Another process has just dropped it as unused; the next scan makes it again.
                file["stamp"] = None
            if not is_last and identifier.must_wait(connection, file):
                waiting.append(file)
            elif path.startswith(held):
                former = "SELECT picture FROM files WHERE path = ?"
                touched += connection.execute(former, (path,)).fetchone() or ()
                touched.append(identifier.enter(connection, file))
        settle(connection, filter(None, touched))
    return waiting
