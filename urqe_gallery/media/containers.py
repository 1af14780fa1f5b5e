"""Where each format keeps its EXIF, XMP and IPTC. No pixels are decoded to find them."""

import io
import os
import struct
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from typing import BinaryIO, NamedTuple

from PIL.ExifTags import Base

from urqe_gallery import limits
from urqe_gallery.media import iptc, jpeg, old_raw, tiff
from urqe_gallery.media.bounded import check_size, inflate, read_block
from urqe_gallery.media.formats import Format


class Standard(Enum):
    """A kind of metadata."""

    EXIF = "EXIF"
    XMP = "XMP"
    IPTC = "IPTC"
    GPS = "GPS"  # The GPS directory of EXIF, which CR3 keeps apart.
    CRW = "CRW"
    X3F = "X3F"


class Block(NamedTuple):
    """Metadata of one standard. EXIF is a stream, because in a TIFF it is the whole file."""

    standard: Standard
    content: BinaryIO


class Chunk(NamedTuple):
    """A part of a PNG, WebP or ISO media file. `start` and `size` are those of its content."""

    name: bytes
    start: int
    size: int


PNG_XMP_KEY = b"XML:com.adobe.xmp"
PNG_TEXT_CHUNKS = (b"iTXt", b"tEXt", b"zTXt")

_PNG_METADATA_KEYS = {PNG_XMP_KEY} | {
    b"Raw profile type " + kind for kind in (b"exif", b"APP1", b"xmp", b"iptc", b"8bim")
}
_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_CANON_UUID = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_CANON_STANDARDS = {b"CMT1": Standard.EXIF, b"CMT2": Standard.EXIF, b"CMT4": Standard.GPS}
_GIF_XMP_START = b"\x21\xff\x0bXMP DataXMP"
_GIF_XMP_END = b"\x01\xff\xfe"
_RAF_PREVIEW_POINTER = 84
_X3F_IMAGE_HEADER_BYTES = 28
_PSD_HEADER_BYTES = 26
_AFCP_RECORD_BYTES = 12
_RESOURCE_STANDARDS = {
    iptc.IPTC_RESOURCE: Standard.IPTC,
    iptc.EXIF_RESOURCE: Standard.EXIF,
    iptc.XMP_RESOURCE: Standard.XMP,
}


def blocks(stream: BinaryIO, kind: Format) -> Iterator[Block]:
    """Yield the metadata of a file. Damage raises an error after the blocks that precede it."""
    stream.seek(0)
    readers = {
        Format.JPEG: _jpeg,
        Format.PNG: _png,
        Format.GIF: _gif,
        Format.WEBP: _webp,
        Format.TIFF: _tiff,
        Format.PSD: _psd,
        Format.JPEG2000: _iso_media,
        Format.JXL: _jxl,
        Format.AVIF: _avif,
        Format.HEIF: _heif,
        Format.RAW: _raw,
    }
    if kind in readers:
        yield from readers[kind](stream)


def png_chunks(stream: BinaryIO) -> Iterator[Chunk]:
    """Yield each chunk of a PNG, with the stream placed at its content."""
    stream.seek(8)
    while len(header := stream.read(8)) == 8:
        chunk = Chunk(header[4:], stream.tell(), int.from_bytes(header[:4]))
        yield chunk
        if chunk.name == b"IEND":
            return
        stream.seek(chunk.start + chunk.size + 4)


def png_text(name: bytes, content: bytes) -> Iterator[Block]:
    """Yield the metadata in a text chunk: XMP, or a profile in hex as ImageMagick writes it."""
    key, _, text = content.partition(b"\0")
    if key not in _PNG_METADATA_KEYS:
        return
    if name == b"zTXt":
        text = inflate(text[1:])
    elif name == b"iTXt":
        stored = text[2:].split(b"\0", 2)[2]
        text = inflate(stored) if text[0] else stored
    if key == PNG_XMP_KEY:
        yield _block(Standard.XMP, text)
        return
    _, _, digits = text.split(maxsplit=2)
    data = bytes.fromhex(digits.decode("ascii"))
    if key.endswith(b"xmp") or data.startswith(jpeg.XMP_PREFIX):
        yield _block(Standard.XMP, data.removeprefix(jpeg.XMP_PREFIX))
    elif key.endswith((b"exif", b"APP1")):
        yield _block(Standard.EXIF, data)
    elif data.startswith(b"\x1c"):
        yield _block(Standard.IPTC, data)
    else:
        yield from _photoshop(data.removeprefix(jpeg.PHOTOSHOP_PREFIX))


def webp_chunks(stream: BinaryIO) -> Iterator[Chunk]:
    """Yield each chunk of a WebP file, with the stream placed at its content."""
    stream.seek(12)
    while len(header := stream.read(8)) == 8:
        chunk = Chunk(header[:4], stream.tell(), int.from_bytes(header[4:], "little"))
        yield chunk
        stream.seek(chunk.start + chunk.size + chunk.size % 2)


def _block(standard: Standard, data: bytes) -> Block:
    check_size(len(data))
    if standard is Standard.EXIF and data.startswith(jpeg.EXIF_PREFIX):
        data = data[len(jpeg.EXIF_PREFIX) + 1 :]
    return Block(standard, io.BytesIO(data))


def _present(exif: bytes | None, xmp: bytes | None) -> Iterator[Block]:
    if exif:
        yield _block(Standard.EXIF, exif)
    if xmp:
        yield _block(Standard.XMP, xmp)


def _photoshop(data: bytes) -> Iterator[Block]:
    for resource in iptc.resources(data):
        if resource.number in _RESOURCE_STANDARDS:
            yield _block(_RESOURCE_STANDARDS[resource.number], resource.value)


def _jpeg(stream: BinaryIO) -> Iterator[Block]:
    photoshop = bytearray()
    extensions: defaultdict[bytes, dict[bytes, bytes]] = defaultdict(dict)
    extension_bytes = 0
    for marker, payload, _, _ in jpeg.header_segments(stream):
        if marker == jpeg.APP1 and payload.startswith(jpeg.EXIF_PREFIX):
            yield _block(Standard.EXIF, payload)
        elif marker == jpeg.APP1 and payload.startswith(jpeg.XMP_PREFIX):
            yield _block(Standard.XMP, payload.removeprefix(jpeg.XMP_PREFIX))
        elif marker == jpeg.APP1 and payload.startswith(jpeg.EXTENDED_XMP_PREFIX):
            part = payload.removeprefix(jpeg.EXTENDED_XMP_PREFIX)
            digest, offset = part[:32], part[36:40]
            extensions[digest][offset] = part[40:]
            extension_bytes += len(part)
        elif marker == jpeg.APP13 and payload.startswith(jpeg.PHOTOSHOP_PREFIX):
            photoshop += payload.removeprefix(jpeg.PHOTOSHOP_PREFIX)
        check_size(max(extension_bytes, len(photoshop)))
    yield from _photoshop(bytes(photoshop))
    for parts in extensions.values():
        yield _block(Standard.XMP, b"".join(parts[offset] for offset in sorted(parts)))
    yield from _afcp(stream)


def _afcp(stream: BinaryIO) -> Iterator[Block]:
    """IPTC in the trailer that some press software appends to a JPEG."""
    stream.seek(max(stream.seek(0, os.SEEK_END) - _AFCP_RECORD_BYTES, 0))
    footer = stream.read()
    order = {b"AXS!": ">", b"AXS*": "<"}.get(footer[:4])
    if order is None:
        return
    stream.seek(struct.unpack_from(order + "I", footer, 4)[0])
    header = stream.read(_AFCP_RECORD_BYTES)
    if header[:4] != footer[:4]:  # Its offsets are absolute, and the file has since been edited.
        return
    (count,) = struct.unpack_from(order + "H", header, 6)
    directory = stream.read(count * _AFCP_RECORD_BYTES)
    for name, size, start in struct.iter_unpack(order + "4sII", directory):
        if name == b"IPTC":
            stream.seek(start)
            yield _block(Standard.IPTC, read_block(stream, size))


def _png(stream: BinaryIO) -> Iterator[Block]:
    for chunk in png_chunks(stream):
        if chunk.name == b"eXIf":
            yield _block(Standard.EXIF, read_block(stream, chunk.size))
        elif chunk.name in PNG_TEXT_CHUNKS:
            yield from png_text(chunk.name, read_block(stream, chunk.size))


def _gif(stream: BinaryIO) -> Iterator[Block]:
    _, _, rest = stream.read().partition(_GIF_XMP_START)
    yield from _present(None, rest.partition(_GIF_XMP_END)[0])


def _webp(stream: BinaryIO) -> Iterator[Block]:
    standards = {b"EXIF": Standard.EXIF, b"XMP ": Standard.XMP}
    for chunk in webp_chunks(stream):
        if chunk.name in standards:
            yield _block(standards[chunk.name], read_block(stream, chunk.size))


def _tiff(stream: BinaryIO) -> Iterator[Block]:
    yield Block(Standard.EXIF, stream)
    tags = tiff.read_tags(stream, (Base.XMLPacket, Base.IPTCNAA, Base.ImageResources))
    yield from _present(None, tags.get(Base.XMLPacket))
    if Base.IPTCNAA in tags:
        yield _block(Standard.IPTC, tags[Base.IPTCNAA])
    yield from _photoshop(tags.get(Base.ImageResources, b""))


def _psd(stream: BinaryIO) -> Iterator[Block]:
    stream.seek(_PSD_HEADER_BYTES)
    palette_bytes = int.from_bytes(stream.read(4))
    stream.seek(palette_bytes, os.SEEK_CUR)
    yield from _photoshop(read_block(stream, int.from_bytes(stream.read(4))))


def boxes(stream: BinaryIO, start: int, end: int) -> Iterator[Chunk]:
    """Yield the ISO media boxes in a range. A `uuid` box is named by its UUID."""
    while start + 8 <= end:
        stream.seek(start)
        size, name = struct.unpack(">I4s", stream.read(8))
        if size == 1:
            size = int.from_bytes(stream.read(8))
        if name == b"uuid":
            name = stream.read(16)
        start = min(start + max(size, 8), end) if size else end
        yield Chunk(name, stream.tell(), start - stream.tell())


def children(stream: BinaryIO, parent: Chunk) -> Iterator[Chunk]:
    """Yield the boxes within a box."""
    return boxes(stream, parent.start, parent.start + parent.size)


def _iso_media(stream: BinaryIO) -> Iterator[Block]:
    """JPEG 2000 and Canon's CR3."""
    for box in boxes(stream, 0, stream.seek(0, os.SEEK_END)):
        if box.name == _XMP_UUID:
            yield _block(Standard.XMP, read_block(stream, box.size))
        elif box.name == b"JpgTiffExif->JP2":
            yield _block(Standard.EXIF, read_block(stream, box.size))
        elif box.name == b"moov":
            canon = (child for child in children(stream, box) if child.name == _CANON_UUID)
            for part in (part for child in canon for part in children(stream, child)):
                if part.name in _CANON_STANDARDS:
                    yield _block(_CANON_STANDARDS[part.name], read_block(stream, part.size))


def _jxl(stream: BinaryIO) -> Iterator[Block]:
    if stream.read(2) == b"\xff\x0a":  # A bare codestream has nowhere to keep metadata.
        return
    for box in boxes(stream, 0, stream.seek(0, os.SEEK_END)):
        if box.name not in (b"Exif", b"xml ", b"brob"):
            continue
        name = box.name
        data = read_block(stream, box.size)
        if name == b"brob":
            import brotli

            name = data[:4]
            data = brotli.Decompressor().process(
                data[4:], output_buffer_limit=limits.METADATA_BYTES + 1
            )
        if name == b"Exif":
            yield _block(Standard.EXIF, data[4 + int.from_bytes(data[:4]) :])
        elif name == b"xml ":
            yield _block(Standard.XMP, data)


def _avif(stream: BinaryIO) -> Iterator[Block]:
    from PIL.AvifImagePlugin import AvifImageFile

    info = AvifImageFile(stream).info
    yield from _present(info.get("exif"), info.get("xmp"))


def _heif(stream: BinaryIO) -> Iterator[Block]:
    from pillow_heif import open_heif

    info = open_heif(stream).info
    yield from _present(info.get("exif"), info.get("xmp"))


def _raw(stream: BinaryIO) -> Iterator[Block]:
    head = stream.read(16)
    if head.startswith(b"FUJIFILM"):
        stream.seek(_RAF_PREVIEW_POINTER)
        stream.seek(int.from_bytes(stream.read(4)))
        yield from _jpeg(stream)
    elif head.startswith(b"\0MRM"):
        stream.seek(8)
        _, _, exif = read_block(stream, int.from_bytes(head[4:8])).partition(b"\0TTW")
        yield from _present(exif[4:], None)
    elif head[4:8] == b"ftyp":
        yield from _iso_media(stream)
    elif b"HEAPCCDR" in head:
        yield Block(Standard.CRW, stream)
    elif head.startswith(b"FOVb"):
        for name, _ in old_raw.x3f_sections(stream):  # Later cameras put EXIF in the preview.
            start = stream.seek(_X3F_IMAGE_HEADER_BYTES, os.SEEK_CUR)
            if name == b"IMA2" and stream.read(2) == jpeg.START:
                stream.seek(start)
                yield from _jpeg(stream)
        yield Block(Standard.X3F, stream)
    elif head.startswith((b"II", b"MM")):
        yield from _tiff(stream)
