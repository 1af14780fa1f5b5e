"""The passes after a scan: each signal extracts its parts from the pictures queued for it."""

from collections.abc import Callable, Sequence
from contextlib import closing

from urqe_gallery.library.indexing.messages import Extract, Extracted, Problem
from urqe_gallery.library.indexing.pool import Pool
from urqe_gallery.library.storage.database import EACH, listed
from urqe_gallery.library.storage.extractor import Extractor
from urqe_gallery.library.storage.store import REVISION, Store
from urqe_gallery.log import log
from urqe_gallery.progress import Progress

# Every commit makes open searches rank afresh, and a crash loses at most this much work.
_BATCH_SECONDS = 3.0
# Each worker holds a copy of the model; further cores become threads of these.
_MOST_WORKERS = 2
_PICTURES_PER_WORKER = 16
# Pictures fetched at a time, so that memory does not grow with the library.
_ROUND = 20_000

PENDING = (
    "pending JOIN pictures ON id = picture WHERE signal = ? AND problem IS NULL AND path NOT NULL"
)
"""After FROM: the pictures that one signal has yet to do."""


def run_pass(
    store: Store, extractor: type[Extractor], progress: Progress, on_batch: Callable[[], None]
) -> None:
    """Empty one signal's queue, newest pictures first. `on_batch` is called after every commit."""
    name, database = extractor.name, store.database
    pending = database.pictures(f"SELECT picture FROM {PENDING} ORDER BY time DESC", name)
    if not len(pending):
        return
    log.info("%s is extracted from %d pictures", name, len(pending))
    done = 0

    def report(waiting: int) -> None:
        progress(extractor.stage, done + waiting, len(pending))

    size = min(_MOST_WORKERS, len(pending) // _PICTURES_PER_WORKER + 1)
    with closing(Pool[Extract, Extracted](Extracted, store.directory, [extractor], size)) as pool:
        for start in range(0, len(pending), _ROUND):
            rows = database.rows(
                f"SELECT id, fingerprint, iif(online, path, NULL) FROM {PENDING}"
                f" AND picture IN {EACH} ORDER BY time DESC",
                name,
                listed(pending[start : start + _ROUND]),
            )
            stored = store.derived.has(name, (row[1] for row in rows))
            _store(store, name, [(Extract(*r), Extracted({})) for r in rows if r[1] in stored])
            done += len(stored)
            missing = [Extract(*row) for row in rows if row[1] not in stored]
            for batch in pool.batches(missing, _BATCH_SECONDS, report):
                _store(store, name, batch)
                done += len(batch)
                on_batch()


def _store(store: Store, name: str, batch: Sequence[tuple[Extract, Extracted | Problem]]) -> None:
    if not batch:
        return
    store.derived.save({a.fingerprint: b.parts for a, b in batch if isinstance(b, Extracted)})
    touch = f"UPDATE pictures SET revision = {REVISION} WHERE id = ? AND fingerprint = ?"
    with store.write() as connection:
        for asked, answer in batch:
            if not connection.execute(touch, (asked.picture, asked.fingerprint)).rowcount:
                continue  # It was edited meanwhile, and stays queued.
            if isinstance(answer, Extracted):
                done = "DELETE FROM pending WHERE signal = ? AND picture = ?"
                connection.execute(done, (name, asked.picture))
            elif not answer.is_passing:
                reason = f"Its {name} could not be extracted. {answer.reason}"
                connection.execute(
                    "REPLACE INTO pending VALUES (?, ?, ?)", (name, asked.picture, reason)
                )
