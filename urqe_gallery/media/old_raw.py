"""Canon's CRW and Sigma's X3F, which keep a camera's notes in forms of their own, not as EXIF."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import BinaryIO

from urqe_gallery.media.bounded import read_block

_CODE_OF_DEGREES = {90: "6", 180: "3", 270: "8"}

_CRW_CAMERA, _CRW_TIME, _CRW_IMAGE, _CRW_EXPOSURE = 0x080A, 0x180E, 0x1810, 0x1818
_CRW_HEAPS = (0x2807, 0x3002, 0x3003, 0x300A)  # Those that lead to the four above.

_X3F_ROTATION = 36
_X3F_NAMES = {
    "CAMMANUF": "Make",
    "CAMMODEL": "Model",
    "ISO": "ISOSpeedRatings",
    "SHUTTER": "ExposureTime",
    "APERTURE": "FNumber",
    "FLENGTH": "FocalLength",
}


def read_crw(stream: BinaryIO) -> dict[str, str]:
    """The notes, under their names in EXIF."""
    stream.seek(0)
    order = "<" if stream.read(2) == b"II" else ">"
    (start,) = struct.unpack(order + "I", stream.read(4))
    heaps, unvisited = [(start, stream.seek(0, os.SEEK_END))], set(_CRW_HEAPS)
    notes = {}
    while heaps:
        start, end = heaps.pop()
        stream.seek(end - 4)
        stream.seek(start + struct.unpack(order + "I", stream.read(4))[0])
        (count,) = struct.unpack(order + "H", stream.read(2))
        for tag, size, offset in struct.iter_unpack(order + "HII", stream.read(10 * count)):
            stream.seek(start + offset)
            if tag in unvisited:
                unvisited.remove(tag)
                heaps.append((start + offset, start + offset + size))
            elif tag == _CRW_CAMERA:
                names = read_block(stream, size).decode("latin-1").split("\0")
                notes["Make"], notes["Model"] = names[:2]
            elif tag == _CRW_TIME:
                notes["DateTimeOriginal"] = _clock(*struct.unpack(order + "I", stream.read(4)))
            elif tag == _CRW_IMAGE:
                (degrees,) = struct.unpack(order + "12xi", stream.read(16))
                notes["Orientation"] = _CODE_OF_DEGREES.get(degrees % 360, "1")
            elif tag == _CRW_EXPOSURE:
                stops = map(str, struct.unpack(order + "4xff", stream.read(12)))
                notes["ShutterSpeedValue"], notes["ApertureValue"] = stops
    return notes


def x3f_sections(stream: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Yield the name and size of each section, with the stream placed at its start."""
    stream.seek(-4, os.SEEK_END)
    stream.seek(int.from_bytes(stream.read(4), "little"))
    (count,) = struct.unpack("<8xI", stream.read(12))
    for start, size, name in struct.iter_unpack("<II4s", read_block(stream, 12 * count)):
        stream.seek(start)
        yield name, size


def read_x3f(stream: BinaryIO) -> dict[str, str]:
    """The notes, under their names in EXIF."""
    stream.seek(_X3F_ROTATION)
    notes = {"Orientation": _CODE_OF_DEGREES.get(int.from_bytes(stream.read(4), "little"), "1")}
    for name, size in x3f_sections(stream):
        if name == b"PROP":
            notes |= _x3f_properties(read_block(stream, size))
    return notes


def _x3f_properties(section: bytes) -> dict[str, str]:
    end = 24 + 8 * struct.unpack_from("<I", section, 8)[0]
    text = section[end:].decode("utf-16-le", "replace")
    pairs = struct.iter_unpack("<II", section[24:end])
    found = {
        text[name : text.find("\0", name)]: text[value : text.find("\0", value)]
        for name, value in pairs
    }
    notes = {exif: found[name] for name, exif in _X3F_NAMES.items() if name in found}
    with suppress(KeyError, ValueError):
        notes["DateTimeOriginal"] = _clock(int(found["TIME"]))
    return notes


def _clock(seconds: int) -> str:
    """Both count seconds as if the camera's clock showed UTC."""
    return f"{datetime.fromtimestamp(seconds, UTC):%Y:%m:%d %H:%M:%S}" if seconds else ""
