"""What a worker process is asked, and what it answers. Each is sent as one line of JSON."""

from msgspec import Struct

from urqe_gallery.library.storage.derived import Packed
from urqe_gallery.media.metadata import Metadata


class ReadFile(Struct):
    path: bytes
    stamp: int | None
    sidecars: list[bytes]


class Reading(Struct, tag=True):
    """`jpeg` and `parts` are empty if a file with these bytes has been decoded before."""

    fingerprint: str
    size: int
    modified: float
    width: int
    height: int
    warning: str | None
    metadata: Metadata
    jpeg: bytes
    parts: dict[str, Packed]


class Extract(Struct):
    """`path` is None while the picture's drive is away."""

    picture: int
    fingerprint: str
    path: bytes | None


class Extracted(Struct, tag=True):
    parts: dict[str, Packed]


class Problem(Struct, tag=True):
    """One that `is_passing` is not the file's fault. One that `is_fatal` ends the whole job."""

    reason: str
    is_passing: bool = False
    is_fatal: bool = False
