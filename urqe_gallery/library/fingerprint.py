"""A file's identity, which is its content."""

import hashlib
from pathlib import Path

from urqe_gallery import limits
from urqe_gallery.errors import UnreadablePictureError


def fingerprint_of(path: Path) -> str:
    """Version 1: "1:" and the first 128 bits of the file's SHA-256, in hexadecimal."""
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise UnreadablePictureError(
                f"The file is larger than the limit of {limits.FILE_BYTES // 1024**3} GB"
            )
        with path.open("rb") as stream:
            return "1:" + hashlib.file_digest(stream, "sha256").hexdigest()[:32]
    except OSError as error:
        raise UnreadablePictureError(f"The file cannot be read: {error.strerror}") from error


def tie_of(fingerprint: str) -> int:
    """A number that orders pictures alike in every library that holds them."""
    return int(fingerprint[-15:] or "0", 16)
