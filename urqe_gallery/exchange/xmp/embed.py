"""Putting keywords inside the bytes of a picture file, without recompressing its pixels."""

import io
import struct
import zlib
from collections.abc import Callable

from PIL import Image
from PIL.ExifTags import Base

from urqe_gallery.errors import InvalidInputError
from urqe_gallery.exchange.xmp.legacy import edit_exif, edit_iptc, edit_photoshop
from urqe_gallery.media import containers, jpeg, tiff
from urqe_gallery.media.containers import Standard
from urqe_gallery.media.formats import Format
from urqe_gallery.media.keywords import Levels

_Keywords = tuple[Levels, ...]

_SEGMENT_BYTES = 0xFFFF - 2  # A JPEG segment's length counts its own two bytes.
_MPF_ENTRIES = 0xB002
_WEBP_HAS_XMP = 0x04
_WEBP_HAS_ALPHA = 0x10
_TIFF_ENTRY_BYTES = 12
_TIFF_BYTE, _TIFF_LONG, _TIFF_UNDEFINED = 1, 4, 7


def embedded_packet(data: bytes, kind: Format) -> bytes:
    """The file's main XMP packet; empty if it has none."""
    blocks = containers.blocks(io.BytesIO(data), kind)
    packet = next((each.content.read() for each in blocks if each.standard is Standard.XMP), b"")
    is_utf8 = b"\0" not in packet[:4]
    return packet.rstrip(b"\0") if is_utf8 else packet


def _embed_in_jpeg(data: bytes, packet: bytes, keywords: _Keywords) -> bytes:
    segments = list(jpeg.header_segments(io.BytesIO(data)))
    leading: list[bytes] = []
    others: list[bytes] = []
    photoshop = b""
    for marker, payload, _, _ in segments:
        if marker == jpeg.APP13 and payload.startswith(jpeg.PHOTOSHOP_PREFIX):
            photoshop += payload.removeprefix(jpeg.PHOTOSHOP_PREFIX)
        elif marker == jpeg.APP1 and payload.startswith(jpeg.EXIF_PREFIX):
            start = len(jpeg.EXIF_PREFIX) + 1
            leading.append(_segment(marker, payload[:start] + edit_exif(payload[start:], keywords)))
        elif marker == jpeg.APP0 and not others:
            leading.append(_segment(marker, payload))
        elif not (marker == jpeg.APP1 and payload.startswith(jpeg.XMP_PREFIX)):
            others.append(_segment(marker, payload))
    if packet:
        leading.append(_segment(jpeg.APP1, jpeg.XMP_PREFIX + packet))
    photoshop = edit_photoshop(photoshop, keywords)
    room = _SEGMENT_BYTES - len(jpeg.PHOTOSHOP_PREFIX)
    for start in range(0, len(photoshop), room):
        leading.append(_segment(jpeg.APP13, jpeg.PHOTOSHOP_PREFIX + photoshop[start:][:room]))
    header = b"".join([jpeg.START, *leading, *others])
    return _mend_mpf_index(header, segments) + data[segments[-1].end :]


def _segment(marker: int, payload: bytes) -> bytes:
    if len(payload) > _SEGMENT_BYTES:
        raise InvalidInputError("its XMP would not fit in a JPEG segment")
    return struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload


def _mend_mpf_index(header: bytes, old_segments: list[jpeg.Segment]) -> bytes:
    """Keep the index of appended pictures (previews, HDR gain maps) pointing at them."""
    for old in old_segments:
        if old.marker != jpeg.APP2 or not old.payload.startswith(jpeg.MPF_PREFIX):
            continue
        index = old.payload.removeprefix(jpeg.MPF_PREFIX)
        entries = tiff.read_tags(io.BytesIO(index), [_MPF_ENTRIES])[_MPF_ENTRIES]
        entry = struct.Struct("<4I" if index.startswith(b"II") else ">4I")
        growth = len(header) - old_segments[-1].end
        index_moved = header.index(old.payload) - (old.end - len(old.payload))
        mended = b"".join(
            entry.pack(kind, size, offset + growth - index_moved, links)
            if offset
            else entry.pack(kind, size + growth, 0, links)
            for kind, size, offset, links in entry.iter_unpack(entries)
        )
        return header.replace(old.payload, old.payload.replace(entries, mended))
    return header


def _embed_in_png(data: bytes, packet: bytes, keywords: _Keywords) -> bytes:
    parts = [data[:8]]
    for name, start, size in containers.png_chunks(io.BytesIO(data)):
        content = data[start : start + size]
        is_text = name in containers.PNG_TEXT_CHUNKS
        blocks = list(containers.png_text(name, content)) if is_text else []
        standards = [block.standard for block in blocks]
        if name == b"eXIf":
            parts.append(_png_chunk(name, edit_exif(content, keywords)))
        elif standards == [Standard.IPTC]:
            edited = edit_iptc(blocks[0].content.read(), keywords)
            profile = f"Raw profile type iptc\0\niptc\n{len(edited):8}\n{edited.hex()}\n"
            parts.append(_png_chunk(b"tEXt", profile.encode()) if edited else b"")
        elif standards != [Standard.XMP]:
            parts.append(data[start - 8 : start + size + 4])
        if name == b"IHDR" and packet:  # Some readers stop looking at the first pixels.
            parts.append(_png_chunk(b"iTXt", containers.PNG_XMP_KEY + bytes(5) + packet))
    return b"".join(parts)


def _png_chunk(name: bytes, content: bytes) -> bytes:
    return len(content).to_bytes(4) + name + content + zlib.crc32(name + content).to_bytes(4)


def _embed_in_webp(data: bytes, packet: bytes, keywords: _Keywords) -> bytes:
    if not packet:
        return data
    chunks = [
        (name, data[start : start + size])
        for name, start, size in containers.webp_chunks(io.BytesIO(data))
        if name != b"XMP "
    ]
    if chunks[0][0] == b"VP8X":
        _, features = chunks.pop(0)
    else:  # Only the extended form of the file can hold metadata.
        with Image.open(io.BytesIO(data), formats=["WEBP"]) as image:
            flags = _WEBP_HAS_ALPHA if image.has_transparency_data else 0
            canvas = b"".join((side - 1).to_bytes(3, "little") for side in image.size)
        features = flags.to_bytes(4, "little") + canvas
    features = bytes([features[0] | _WEBP_HAS_XMP]) + features[1:]
    chunks = [(b"VP8X", features), *chunks, (b"XMP ", packet)]
    return _riff_chunk(b"RIFF", b"WEBP" + b"".join(_riff_chunk(*chunk) for chunk in chunks))


def _riff_chunk(name: bytes, content: bytes) -> bytes:
    return name + len(content).to_bytes(4, "little") + content + bytes(len(content) % 2)


def _embed_in_tiff(data: bytes, packet: bytes, keywords: _Keywords) -> bytes:
    """Append the new values and a new first directory, so that nothing else has to move."""
    order = {b"II*\0": "<", b"MM\0*": ">"}.get(data[:4])
    if order is None:
        raise InvalidInputError("it is a BigTIFF")
    old = tiff.read_tags(io.BytesIO(data), (Base.IPTCNAA, Base.ImageResources))
    iptc_block = edit_iptc(old[Base.IPTCNAA], keywords) if Base.IPTCNAA in old else b""
    iptc_block += bytes(-len(iptc_block) % 4)  # By custom it is declared as 32-bit numbers.
    photoshop = edit_photoshop(old.get(Base.ImageResources, b""), keywords, iptc_block)
    values = {
        Base.XMLPacket: (_TIFF_BYTE, 1, packet),
        Base.IPTCNAA: (_TIFF_LONG, 4, iptc_block),
        Base.ImageResources: (_TIFF_UNDEFINED, 1, photoshop),
    }
    edited = bytearray(edit_exif(data, keywords))
    (directory,) = struct.unpack_from(order + "I", edited, 4)
    (count,) = struct.unpack_from(order + "H", edited, directory)
    end = directory + 2 + count * _TIFF_ENTRY_BYTES
    entry = struct.Struct(order + "HHII")
    entries = {fields[0]: fields for fields in entry.iter_unpack(edited[directory + 2 : end])}
    for tag, (kind, unit, value) in values.items():
        if tag in entries:  # Blanked, or removed keywords would linger in the bytes.
            _, old_kind, length, start = entries.pop(tag)
            size = length * (4 if old_kind == _TIFF_LONG else 1)
            if size > 4 and start + size <= len(data):
                edited[start : start + size] = bytes(size)
        if value:
            edited += bytes(len(edited) % 2)
            entries[tag] = (tag, kind, len(value) // unit, len(edited))
            edited += value
    edited += bytes(len(edited) % 2)
    struct.pack_into(order + "I", edited, 4, len(edited))
    edited += struct.pack(order + "H", len(entries))
    edited += b"".join(entry.pack(*entries[tag]) for tag in sorted(entries))
    return bytes(edited + data[end : end + 4])


# Each takes the file, its new XMP packet and all its keywords, and returns the new file.
EMBEDDERS: dict[Format, Callable[[bytes, bytes, _Keywords], bytes]] = {
    Format.JPEG: _embed_in_jpeg,
    Format.PNG: _embed_in_png,
    Format.WEBP: _embed_in_webp,
    Format.TIFF: _embed_in_tiff,
}
