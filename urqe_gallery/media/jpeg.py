"""The segments of a JPEG file, and the cheap routes to a small picture that they allow."""

import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

APP0 = 0xE0
APP1 = 0xE1
APP2 = 0xE2
APP13 = 0xED
START = b"\xff\xd8"
END = b"\xff\xd9"
_END_OF_IMAGE = 0xD9
_START_OF_SCAN = 0xDA
_QUANTISATION = 0xDB

EXIF_PREFIX = b"Exif\0"
XMP_PREFIX = b"http://ns.adobe.com/xap/1.0/\0"
EXTENDED_XMP_PREFIX = b"http://ns.adobe.com/xmp/extension/\0"
MPF_PREFIX = b"MPF\0"
PHOTOSHOP_PREFIX = b"Photoshop 3.0\0"

# What follows 0xFF inside compressed data, and so starts no segment: stuffing, restarts, padding.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd8\xff]")


class Segment(NamedTuple):
    """A marker and what follows its length. `start` and `end` span all three in the file."""

    marker: int
    payload: bytes
    start: int
    end: int


def header_segments(stream: BinaryIO) -> Iterator[Segment]:
    """Yield the segments before the first scan, from a stream placed at the start of a JPEG."""
    previous = stream.read(len(START))[-1:]
    while byte := stream.read(1):
        if previous != b"\xff" or byte in b"\x00\xff":
            previous = byte
            continue
        if byte[0] in (_START_OF_SCAN, _END_OF_IMAGE):
            return
        start = stream.tell() - 2
        length = int.from_bytes(stream.read(2))
        payload = stream.read(max(length - 2, 0))
        yield Segment(byte[0], payload, start, stream.tell())
        previous = b""


def block_means_only(data: bytes) -> bytes:
    """Take out of a progressive JPEG the scans that decoding at 1/8 scale would throw away.

    At that scale a pixel is the mean of a block, which the DC scans hold. The AC scans are nine
    tenths of the work. A file that is cut short stays without its end marker.
    """
    kept = [START]
    found = _MARKER.search(data, len(START))
    while found:
        start = found.start()
        marker = data[start + 1]
        if marker == _END_OF_IMAGE:
            kept.append(END)
            break
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        found = _MARKER.search(data, end)
        if marker == _QUANTISATION:
            kept.append(_without_smoothing(data[start:end]))
        elif marker != _START_OF_SCAN:
            kept.append(data[start:end])
        elif data[end - 3 : end - 2] == b"\0":  # The first coefficient in the scan is the DC.
            kept.append(data[start : found.start() if found else None])
    return b"".join(kept)


def _without_smoothing(segment: bytes) -> bytes:
    """Zero the AC steps of each table, or libjpeg blurs the blocks to hide the missing scans."""
    tables = bytearray(segment)
    position = 4
    while position < len(tables):
        step_bytes = 2 if tables[position] >> 4 else 1
        first_ac = position + 1 + step_bytes
        position = first_ac + 63 * step_bytes
        tables[first_ac:position] = bytes(63 * step_bytes)
    return bytes(tables)
