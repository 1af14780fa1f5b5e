"""Tags of a TIFF structure, which is also what EXIF and most RAW formats are."""

import struct
from collections.abc import Collection
from typing import BinaryIO

from urqe_gallery.media.bounded import read_block

_EXIF_DIRECTORY = 0x8769
_BIG_TIFF = 43
_VALUE_BYTES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8}
_SHORT = 3
_MOST_ENTRIES = 0xFFFF  # One for each possible tag.


def read_tags(stream: BinaryIO, wanted: Collection[int]) -> dict[int, bytes]:
    """Return the bytes of the wanted tags in the first directory and its EXIF directory.

    Bytes, because writers disagree on the types: IPTC is declared as integers, UTF-8 as ASCII.
    16-bit numbers come little-endian. The magic number is not checked, as RAW formats vary it.
    """
    stream.seek(0)
    header = stream.read(16)
    order = {b"II": "<", b"MM": ">"}[header[:2]]
    is_big = struct.unpack_from(order + "H", header, 2)[0] == _BIG_TIFF
    pointer = struct.Struct(order + ("Q" if is_big else "I"))
    counter = struct.Struct(order + ("Q" if is_big else "H"))
    entry = struct.Struct(order + ("HHQ8s" if is_big else "HHI4s"))
    tags = {}

    def read_directory(pointed_at: bytes) -> None:
        stream.seek(pointer.unpack_from(pointed_at)[0])
        count = int.from_bytes(stream.read(counter.size), "little" if order == "<" else "big")
        table = stream.read(min(count, _MOST_ENTRIES) * entry.size)
        for start in range(0, len(table) - entry.size + 1, entry.size):
            tag, kind, length, value = entry.unpack_from(table, start)
            size = length * _VALUE_BYTES.get(kind, 1)
            if tag == _EXIF_DIRECTORY:
                tags[tag] = value
            elif tag in wanted and size > len(value):
                stream.seek(pointer.unpack(value)[0])
                tags[tag] = read_block(stream, size)
            elif tag in wanted:
                tags[tag] = value[1::-1] if (kind, order) == (_SHORT, ">") else value[:size]

    read_directory(header[pointer.size :])
    if _EXIF_DIRECTORY in tags:
        read_directory(tags[_EXIF_DIRECTORY])
        del tags[_EXIF_DIRECTORY]
    return tags
