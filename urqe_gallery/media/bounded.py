"""Reading metadata without going past its size limit."""

import os
import zlib
from pathlib import Path
from typing import BinaryIO

from urqe_gallery import limits
from urqe_gallery.errors import LimitError


def check_size(size: int) -> None:
    """Refuse a block of metadata that is past the limit."""
    if size > limits.METADATA_BYTES:
        raise LimitError(f"it is larger than the limit of {limits.METADATA_BYTES // 1024**2} MB")


def read_block(stream: BinaryIO, size: int) -> bytes:
    """Read a block whose size the file itself states."""
    check_size(size)
    return stream.read(max(size, 0))


def read_file(path: Path) -> bytes:
    """Read a file that is all metadata."""
    with path.open("rb") as stream:
        return read_block(stream, os.fstat(stream.fileno()).st_size)


def inflate(data: bytes) -> bytes:
    """Decompress a zlib stream."""
    inflated = zlib.decompressobj().decompress(data, limits.METADATA_BYTES + 1)
    check_size(len(inflated))
    return inflated
