"""Tags of a TIFF structure, which is also what EXIF and most RAW formats are."""

import struct
from collections.abc import Collection
from typing import BinaryIO, NamedTuple

from urqe_gallery.media.bounded import read_block

GPS = 0x10000  # Added to the tags of the GPS directory, whose numbers other directories use too.

_DIRECTORIES = {0x8769: 0, 0x8825: GPS}
_BIG_TIFF = 43
_VALUE_BYTES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8}
_NUMBER_FORMATS = {3: "H", 4: "I", 5: "II", 8: "h", 9: "i", 10: "ii", 11: "f", 12: "d"}
_MOST_NUMBERS = 3  # Degrees, minutes and seconds.
_MOST_ENTRIES = 0xFFFF  # One for each possible tag.


class Entry(NamedTuple):
    """The value of a tag as stored."""

    data: bytes
    kind: int
    order: str

    def numbers(self) -> list[float]:
        """The first few numbers, or none if it is text. A fraction over zero counts as zero."""
        if self.kind not in _NUMBER_FORMATS:
            return []
        layout = struct.Struct(self.order + _NUMBER_FORMATS[self.kind])
        count = min(len(self.data) // layout.size, _MOST_NUMBERS)
        values = layout.iter_unpack(self.data[: count * layout.size])
        return [(top / under[0] if under[0] else 0) if under else top for top, *under in values]


def read_tags(stream: BinaryIO, wanted: Collection[int]) -> dict[int, bytes]:
    """The bytes of some tags, for writers disagree on the types: IPTC is declared as integers."""
    return {tag: entry.data for tag, entry in read_entries(stream, wanted).items()}


def read_entries(stream: BinaryIO, wanted: Collection[int], base: int = 0) -> dict[int, Entry]:
    """Return the wanted tags of the first directory, and of its EXIF and GPS directories.

    `base` is `GPS` if the first is itself the GPS directory. The magic number is not checked, as
    RAW formats vary it.
    """
    stream.seek(0)
    header = stream.read(16)
    order = {b"II": "<", b"MM": ">"}[header[:2]]
    is_big = struct.unpack_from(order + "H", header, 2)[0] == _BIG_TIFF
    pointer = struct.Struct(order + ("Q" if is_big else "I"))
    counter = struct.Struct(order + ("Q" if is_big else "H"))
    entry = struct.Struct(order + ("HHQ8s" if is_big else "HHI4s"))
    tags = {}
    directories = {}

    def read_directory(pointed_at: bytes, base: int) -> None:
        stream.seek(pointer.unpack_from(pointed_at)[0])
        count = int.from_bytes(stream.read(counter.size), "little" if order == "<" else "big")
        table = stream.read(min(count, _MOST_ENTRIES) * entry.size)
        for start in range(0, len(table) - entry.size + 1, entry.size):
            tag, kind, length, value = entry.unpack_from(table, start)
            size = length * _VALUE_BYTES.get(kind, 1)
            if tag in _DIRECTORIES:
                directories[_DIRECTORIES[tag]] = value
            elif base + tag in wanted:
                if size > len(value):
                    stream.seek(pointer.unpack(value)[0])
                    value = read_block(stream, size)
                tags[base + tag] = Entry(value[:size], kind, order)

    read_directory(header[pointer.size :], base)
    for its_base, pointed_at in list(directories.items()):
        read_directory(pointed_at, its_base)
    return tags
