"""Bringing the library in line with a folder: its files, their thumbnails and cheap signals."""

import os
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, filterfalse
from pathlib import Path

from urqe_gallery.library.indexing.folders import Folders
from urqe_gallery.library.indexing.identity import Identifier
from urqe_gallery.library.indexing.inheritance import inherit
from urqe_gallery.library.indexing.likeness import digest_of
from urqe_gallery.library.indexing.messages import Problem, ReadFile, Reading
from urqe_gallery.library.indexing.passes import note_extracted, run_pass, sharing_decoding
from urqe_gallery.library.indexing.pool import Pool, model_workers
from urqe_gallery.library.indexing.sidecars import Sidecars
from urqe_gallery.library.indexing.summary import drop_unused, summarise
from urqe_gallery.library.indexing.swaps import on_other_drives
from urqe_gallery.library.indexing.walk import Listing
from urqe_gallery.library.places import gazetteer
from urqe_gallery.library.storage.database import EACH, UNDER, Connection, bounds, listed
from urqe_gallery.library.storage.extractor import Extractor
from urqe_gallery.library.storage.store import Store
from urqe_gallery.log import log
from urqe_gallery.paths import as_prefix, to_path
from urqe_gallery.progress import Progress

File = tuple[ReadFile, Reading | Problem]

LOOKING = "Looking for pictures"
READING = "Reading pictures"
# Often enough that new pictures appear at once, seldom enough that commits cost nothing.
_BATCH_SECONDS = 0.5
# Beyond this the disk, and the one process that stores results, are the limit.
_MOST_WORKERS = 8
_FILES_PER_WORKER = 4


@dataclass
class IndexReport:
    """What a scan found. `skipped` files hold no picture; `flawed` ones are shown in part.

    `unread` counts the files of other kinds, such as "video" or ".pdf file".
    """

    added: int = 0
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    flawed: list[tuple[Path, str]] = field(default_factory=list)
    offline: int = 0
    in_cloud: int = 0
    unread: dict[str, int] = field(default_factory=dict)


def scan(
    store: Store,
    folders: Iterable[Path],
    progress: Progress,
    on_batch: Callable[[], None],
    with_meaning: bool = False,
) -> IndexReport:
    """Scan folders that the library holds. `on_batch` is called after every commit.

    `with_meaning`, new files are embedded as they are read. That spares a second decoding, but
    their thumbnails come later.
    """
    report = IndexReport()
    new: dict[bytes, ReadFile] = {}
    changed: dict[bytes, ReadFile] = {}
    for start in map(os.fsencode, folders):
        for request, is_known in _unread(store, start, report, progress):
            (changed if is_known else new)[request.path] = request
            request.is_new = not is_known
    on_batch()
    identifier = Identifier(store.derived)
    # New paths first, so that a file that has moved is found before its old path is seen taken.
    if requests := [*new.values(), *changed.values()]:
        extras = sharing_decoding(store) if with_meaning and len(new) >= len(changed) else []
        _read(store, identifier, requests, extras, progress, on_batch)
        gazetteer.load.cache_clear()  # Its 25 MB are not needed until more pictures come.
    drop_unused(store, identifier.superseded | inherit(store, progress))
    shown = f"SELECT count(*) FROM pictures WHERE id IN {EACH} AND path IS NOT NULL"
    report.added = store.database.value(shown, listed(identifier.added))
    on_batch()
    for extractor in store.in_scan:
        run_pass(store, extractor, progress, on_batch)
    return report


def _unread(
    store: Store, start: bytes, report: IndexReport, progress: Progress
) -> Iterator[tuple[ReadFile, bool]]:
    """Walk a folder, and yield each new or changed file, and whether its path is known.

    A generator, so that the lists of all files are freed before any picture is read.
    """
    # Before the walk, or a file that another process enters meanwhile would seem deleted.
    query = f"SELECT path, stamp FROM files WHERE {UNDER}"
    known = dict(store.database.rows(query, *bounds(start)))
    walker = Folders(store).walker(start)
    listing = walker.walk(start, lambda count: progress(LOOKING, count, 0))
    swapped_out = on_other_drives(store, walker.root, listing.stamps)
    _reconcile(store, start, known, listing, swapped_out, report)
    _count_unread(store, start, listing)
    unread = [each for each in listing.stamps.items() if known.get(each[0]) != each[1]]
    for path, stamp in sorted(unread):
        yield (
            ReadFile(
                path, stamp, listing.sidecars.get(path, Sidecars()), known.get(path, 0) is None
            ),
            path in known,
        )


def _reconcile(
    store: Store,
    start: bytes,
    known: dict[bytes, int | None],
    listing: Listing,
    swapped_out: set[bytes],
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
        elif not path.startswith(separate) and away.get(path) != "deleted":
            is_away = path in swapped_out or as_prefix(path).startswith(offline)
            states[path] = "offline" if is_away else "deleted"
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
            summarise(connection, filter(None, pictures))


def _count_unread(store: Store, start: bytes, listing: Listing) -> None:
    inside, parameters = f"FROM unread WHERE {UNDER} OR path = ?", (*bounds(start), start)
    rows = {(*key, count) for key, count in listing.unread.items()}
    if start not in listing.unreachable and rows != set(
        store.database.rows(f"SELECT * {inside}", *parameters)
    ):
        with store.write() as connection:
            connection.execute(f"DELETE {inside}", parameters)
            connection.executemany("INSERT INTO unread VALUES (?, ?, ?)", rows)


def _holds_any(folder: bytes, listing: Listing, known: Container[bytes]) -> bool:
    prefix = as_prefix(folder)
    return any(path.startswith(prefix) and path in known for path in listing.stamps)


def _held(connection: Connection) -> tuple[bytes, ...]:
    """The library's folders, as prefixes. One may be removed while it is being scanned."""
    return tuple(as_prefix(path) for (path,) in connection.execute("SELECT path FROM folders"))


def _read(
    store: Store,
    identifier: Identifier,
    requests: list[ReadFile],
    extras: list[type[Extractor]],
    progress: Progress,
    on_batch: Callable[[], None],
) -> None:
    done = 0
    size = min(_MOST_WORKERS, len(requests) // _FILES_PER_WORKER + 1)
    size = model_workers(len(requests)) if extras else size

    def report(waiting: int) -> None:
        progress(READING, done + waiting, len(requests))

    with store.write() as connection:
        identifier.describe_deleted(connection)
    with closing(
        Pool[ReadFile, Reading](Reading, store.directory, store.in_scan, size, extras)
    ) as pool:
        for batch in pool.batches(requests, _BATCH_SECONDS, report):
            _enter(store, identifier, batch)
            done += len(batch)
            on_batch()
    log.info("%d files were read, and %d pictures added", done, len(identifier.added))


def _enter(store: Store, identifier: Identifier, files: list[File]) -> None:
    readings = {each.fingerprint: each for _, each in files if isinstance(each, Reading)}
    decoded = {key: each for key, each in readings.items() if each.jpeg}
    mended = [
        key
        for key in store.derived.has_thumbnails(decoded)
        if digest_of(store.derived.thumbnail(key) or b"") != decoded[key].digests[0]
    ]
    store.derived.save(
        {key: each.parts for key, each in decoded.items()},
        [(key, e.width, e.height, e.warning, e.jpeg) for key, e in decoded.items()],
    )
    with store.write() as connection:
        held = _held(connection)
        # Another process may have just dropped a thumbnail as unused.
        lost = readings.keys() - store.derived.has_thumbnails(readings)
        touched: set[int] = set()
        for file, answer in sorted(files, key=lambda each: each[0].path):
            if answer.is_passing if isinstance(answer, Problem) else answer.fingerprint in lost:
                file.stamp = None  # So that the next scan reads it again.
            if file.path.startswith(held):
                touched |= identifier.enter(connection, file, answer)
        summarise(connection, touched)
        in_scan = {each.name for each in store.in_scan}
        later = {key: decoded[key].parts.keys() - in_scan for key in decoded.keys() - lost}
        note_extracted(connection, later)
        for extractor in store.in_scan:
            store.queue(connection, extractor.name, list(readings))
        connection.execute(
            "INSERT OR IGNORE INTO pending SELECT name, picture, NULL, 1 FROM signals, fingerprints"
            f" WHERE fingerprint IN {EACH} AND NOT in_scan",
            (listed(mended),),
        )
