"""The second pass: semantic vectors for the pictures that lack them."""

import os
from collections.abc import Callable

from urqe_gallery.library.indexing.pool import Message, Workers
from urqe_gallery.library.indexing.scan import in_batches
from urqe_gallery.library.storage.database import EACH, listed
from urqe_gallery.library.storage.store import REVISION, Store
from urqe_gallery.models.siglip import MODEL_ID
from urqe_gallery.processes import usable_cores
from urqe_gallery.progress import Progress

UNDERSTANDING = "Understanding pictures"
# Every commit makes open searches rank afresh, and a crash loses at most this much work.
_BATCH_SECONDS = 3.0
# Each worker holds a copy of the model; further cores become threads of these.
_MOST_WORKERS = 2
_PICTURES_PER_WORKER = 16
# Pictures fetched at a time, so that memory does not grow with the library.
_ROUND = 20_000

PENDING = f"path IS NOT NULL AND model IS NOT '{MODEL_ID}'"
"""In SQL on `pictures`: those that the second pass has yet to see."""


def understand(store: Store, progress: Progress, on_batch: Callable[[], None]) -> None:
    """Make the missing vectors. `on_batch` is called after every commit."""
    database = store.database
    pending = database.column(f"SELECT id FROM pictures WHERE {PENDING}")
    if not pending:
        return
    done = 0
    size = min(usable_cores(), _MOST_WORKERS, len(pending) // _PICTURES_PER_WORKER + 1)
    arguments = ["meaning", str(store.directory), str(usable_cores() // size)]

    def report(waiting: int) -> None:
        progress(UNDERSTANDING, done + waiting, len(pending))

    with Workers(size, arguments) as workers:
        for start in range(0, len(pending), _ROUND):
            rows = database.rows(
                "SELECT id, fingerprint, path, online FROM pictures"
                f" WHERE id IN {EACH} AND {PENDING} ORDER BY time DESC",
                listed(pending[start : start + _ROUND]),
            )
            requests = [
                {"id": id_, "fingerprint": fingerprint, "path": os.fsdecode(path), "online": online}
                for id_, fingerprint, path, online in rows
            ]
            is_made = store.derived.has("meaning", [row[1] for row in rows])
            _store_batch(store, [each for each in requests if each["fingerprint"] in is_made])
            done += len(is_made)
            missing = [each for each in requests if each["fingerprint"] not in is_made]
            for batch in in_batches(workers.answers(missing), _BATCH_SECONDS, report):
                _store_batch(store, batch)
                done += len(batch)
                on_batch()


def _store_batch(store: Store, pictures: list[Message]) -> None:
    if not pictures:
        return
    store.derived.save({each["fingerprint"]: each.get("vectors", {}) for each in pictures})
    with store.write() as connection:
        connection.executemany(
            f"UPDATE pictures SET model = ?, revision = {REVISION}"
            " WHERE id = ? AND fingerprint = ?",
            [(MODEL_ID, each["id"], each["fingerprint"]) for each in pictures],
        )
        connection.executemany(
            "UPDATE files SET problem = ? WHERE path = ?",
            [
                (f"Not searchable by meaning. {each['problem']}", os.fsencode(each["path"]))
                for each in pictures
                if "problem" in each
            ],
        )
