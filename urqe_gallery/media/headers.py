"""What a file's header says about showing it, where its decoder does not tell."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from urqe_gallery.errors import LimitError
from urqe_gallery.media import jxl, orientation
from urqe_gallery.media.bounded import read_block
from urqe_gallery.media.containers import Chunk, boxes, children, png_chunks
from urqe_gallery.media.formats import Format
from urqe_gallery.media.spaces import Space, named

_CODE_OF_ROTATION = (1, 8, 3, 6)  # By quarter turns anticlockwise.
_CODE_OF_MIRRORING = (4, 2)


class Header(NamedTuple):
    space: Space | None = None  # None if the pixels are sRGB, or a profile is to convert them.
    orientation: int = 1  # The EXIF code of what the decoder applies unasked.
    is_animated: bool = False  # Known for JPEG XL only.


def read_header(stream: BinaryIO, kind: Format | None) -> Header:
    """A damaged header says nothing. Whether the picture can be shown is left to its decoder."""
    stream.seek(0)
    with suppress(struct.error, LookupError, ValueError, ArithmeticError, LimitError):
        if kind is Format.PNG:
            return Header(_png_space(stream))
        if kind is Format.JXL:
            code, is_animated, space = jxl.read_header(_codestream_start(stream))
            return Header(_to_convert(space, has_profile=False), code, is_animated)
        if kind is Format.HEIF:
            return _heif(stream)
        if kind is Format.AVIF:  # Pillow reports its rotation as EXIF, and does not apply it.
            return Header(_heif(stream).space)
    return Header()


def _to_convert(space: Space | None, has_profile: bool) -> Space | None:
    """A profile wins, but cannot describe HDR."""
    return space if space and (space.is_hdr or not (has_profile or space.is_srgb)) else None


def _png_space(stream: BinaryIO) -> Space | None:
    space, has_profile = None, False
    for chunk in png_chunks(stream):
        if chunk.name == b"IDAT":
            break
        has_profile |= chunk.name == b"iCCP"
        if chunk.name == b"cICP":
            primaries, transfer, _, is_full = stream.read(4)
            space = named(primaries, transfer)._replace(is_narrow=not is_full)
    return _to_convert(space, has_profile)


def _codestream_start(stream: BinaryIO) -> bytes:
    if (start := stream.read(jxl.HEADER_BYTES)).startswith(b"\xff\x0a"):
        return start
    start = b""
    for box in boxes(stream, 0, stream.seek(0, os.SEEK_END)):
        if box.name in (b"jxlc", b"jxlp") and len(start) < jxl.HEADER_BYTES:
            part = stream.read(min(box.size, jxl.HEADER_BYTES))
            start += part[4:] if box.name == b"jxlp" else part  # A part begins with its number.
    return start


def _heif(stream: BinaryIO) -> Header:
    """Only the main picture counts: its gain map and its HDR rendition have their own colours."""
    meta = {box.name: box for box in boxes(stream, 0, stream.seek(0, os.SEEK_END))}[b"meta"]
    parts = {box.name: box for box in boxes(stream, meta.start + 4, meta.start + meta.size)}
    parts |= {box.name: box for box in children(stream, parts[b"iprp"])}
    stored = [(box.name, stream.read(8)) for box in children(stream, parts[b"ipco"])]
    items = {
        item: [stored[index - 1] for index in indexes if index]
        for item, indexes in _associations(_content(stream, parts[b"ipma"]))
    }
    main = items[int.from_bytes(_content(stream, parts[b"pitm"])[4:])]
    code = 1
    for name, value in main:
        if name == b"irot":
            code = orientation.combined(code, _CODE_OF_ROTATION[value[0] & 3])
        elif name == b"imir":
            code = orientation.combined(code, _CODE_OF_MIRRORING[value[0] & 1])
    # A grid may leave its colours to its tiles, which come first.
    coloured = main if b"colr" in dict(main) else items[min(items)]
    colours = {value[:4]: value[4:] for name, value in coloured if name == b"colr"}
    numbers = colours.pop(b"nclx", None)
    space = named(*struct.unpack(">HH", numbers)) if numbers else None
    return Header(_to_convert(space, has_profile=bool(colours)), code)


def _content(stream: BinaryIO, box: Chunk) -> bytes:
    stream.seek(box.start)
    return read_block(stream, box.size)


def _associations(ipma: bytes) -> Iterator[tuple[int, list[int]]]:
    """Each item, with the numbers of its properties. Their top bit is a flag."""
    entry = struct.Struct(">IB" if ipma[0] else ">HB")
    layout, mask = ("H", 0x7FFF) if ipma[3] & 1 else ("B", 0x7F)
    start = 8
    for _ in range(int.from_bytes(ipma[4:8])):
        item, count = entry.unpack_from(ipma, start)
        indexes = struct.Struct(f">{count}{layout}")
        yield item, [index & mask for index in indexes.unpack_from(ipma, start + entry.size)]
        start += entry.size + indexes.size
