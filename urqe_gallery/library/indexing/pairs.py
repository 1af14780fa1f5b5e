"""A RAW file and the JPEG that the camera saved with it: the only different pixels in one tile."""

import os
from typing import NamedTuple

from urqe_gallery.library.facts import read_facts
from urqe_gallery.library.indexing.sidecars import is_raw
from urqe_gallery.library.storage.database import Connection
from urqe_gallery.media.facts import Facts

_DEVELOPED = (b".jpg", b".jpeg", b".heic", b".heif", b".hif")
# The length of an ISO time without its fraction, which the two files may not both carry.
TO_THE_SECOND = 19


class Namesake(NamedTuple):
    path: bytes
    picture: int
    fingerprint: str
    facts: Facts


def namesakes(connection: Connection, path: bytes) -> list[Namesake]:
    """The files that may be the other half of a pair with this one."""
    stem, suffix = os.path.splitext(path)
    rows = connection.execute(
        "SELECT path, picture, fingerprint, facts FROM files"
        " WHERE path > ? AND path < ? AND path != ? AND picture AND state != 'deleted'",
        (stem + b".", stem + b"/", path),
    )
    return [
        Namesake(other, picture, fingerprint, read_facts(facts).own)
        for other, picture, fingerprint, facts in rows
        if other.rpartition(b".")[0] == stem
        and (
            other.lower().endswith(_DEVELOPED)
            if is_raw(path)
            else is_raw(other) and suffix.lower() in _DEVELOPED
        )
    ]


def is_same_shot(first: Facts, second: Facts) -> bool:
    times = {(each.taken or "")[:TO_THE_SECOND] for each in (first, second)}
    return len(times) == 1 and all(times) and not first.precision and first.camera == second.camera
