"""Keeping IPTC and Windows keywords in step with XMP.

Readers merge these older lists with XMP, or prefer them, so a stale one revives removed keywords.
"""

import hashlib
import io
import struct
from contextlib import suppress

from PIL.ExifTags import Base

from urqe_gallery.media import iptc, tiff
from urqe_gallery.media.keywords import Levels, fold, split_levels, unique


def edit_iptc(block: bytes, keywords: tuple[Levels, ...]) -> bytes:
    """Replace the keywords in an IPTC block. Those that it cannot hold are left to XMP."""
    encoding = iptc.encoding(block)
    entries = []
    for (name,) in unique(keyword[-1:] for keyword in keywords):
        with suppress(UnicodeEncodeError):
            value = name.encode(encoding)
            if len(value) <= iptc.KEYWORD_BYTES:
                entries.append(struct.pack(">BBBH", 0x1C, *iptc.KEYWORD, len(value)) + value)
    others = [dataset for dataset in iptc.datasets(block) if dataset.tag != iptc.KEYWORD]
    before = [dataset.raw for dataset in others if dataset.tag < iptc.KEYWORD]
    after = [dataset.raw for dataset in others if dataset.tag > iptc.KEYWORD]
    return b"".join(before + entries + after)


def edit_photoshop(block: bytes, keywords: tuple[Levels, ...], iptc_block: bytes = b"") -> bytes:
    """Edit the IPTC among Photoshop's resources, and renew the digest that says XMP agrees with it.

    `iptc_block` is the edited IPTC, if the file keeps that elsewhere.
    """
    resources = list(iptc.resources(block))
    values = {}
    for resource in resources:
        if resource.number == iptc.IPTC_RESOURCE:
            values[resource.number] = edit_iptc(resource.value, keywords)
    if digested := iptc_block or values.get(iptc.IPTC_RESOURCE):
        values[iptc.IPTC_DIGEST_RESOURCE] = hashlib.md5(digested, usedforsecurity=False).digest()
    edited = b"".join(
        _resource(each.number, values[each.number]) if each.number in values else each.raw
        for each in resources
    )
    return edited + block[sum(len(each.raw) for each in resources) :]


def _resource(number: int, value: bytes) -> bytes:
    return struct.pack(">4sHHI", b"8BIM", number, 0, len(value)) + value + bytes(len(value) % 2)


def edit_exif(exif: bytes, keywords: tuple[Levels, ...]) -> bytes:
    """Strike from the Windows list what is not in `keywords`, in place, so that no offset moves."""
    stored = tiff.read_tags(io.BytesIO(exif), [Base.XPKeywords]).get(Base.XPKeywords, b"")
    names = stored.decode("utf-16-le", "replace").partition("\0")[0].split(";")
    known = {fold(part) for each in keywords for part in (each, *((level,) for level in each))}
    kept = [name for name in names if not name or fold(split_levels(name)) in known]
    if kept == names or exif.count(stored) != 1:
        return exif
    return exif.replace(stored, ";".join(kept).encode("utf-16-le").ljust(len(stored), b"\0"))
