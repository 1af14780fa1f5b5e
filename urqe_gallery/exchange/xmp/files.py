"""Keywords out to other photo programs: in XMP sidecars, or inside copies of the pictures."""

import os
import shutil
import struct
import zlib
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import BinaryIO

from urqe_gallery import limits
from urqe_gallery.errors import InvalidInputError, NotFoundError, StorageError
from urqe_gallery.exchange.xmp.embed import EMBEDDERS, embedded_packet
from urqe_gallery.exchange.xmp.packet import KeywordChange, edit_packet
from urqe_gallery.files import atomic_write
from urqe_gallery.media.formats import RAW_SUFFIXES, SIGNATURE_BYTES, identify
from urqe_gallery.media.keywords import Levels
from urqe_gallery.media.metadata import read_metadata


def sidecar_path(picture: Path) -> Path:
    """`a.xmp` for a RAW file, `a.jpg.xmp` otherwise; an existing one may differ in letter case.

    The usual spellings are tried one by one: listing a large folder for each picture is too slow.
    """
    suffix = "" if picture.suffix.lower() in RAW_SUFFIXES else picture.suffix
    for stem, middle, xmp in product(*map(_spellings, (picture.stem, suffix, ".xmp"))):
        candidate = picture.with_name(stem + middle + xmp)
        if os.path.exists(candidate):
            owner = picture.with_name(stem + (middle or picture.suffix))
            if owner == picture or not os.path.exists(owner) or _is_same(owner, picture):
                return candidate
    return picture.with_name(f"{picture.stem}{suffix}.xmp")


def write_sidecar(
    picture: Path, keywords: Iterable[Levels], removed: Iterable[Levels] = ()
) -> Path:
    """Add `keywords` to the picture's sidecar and take `removed` out, keeping all else in it.

    Nothing is written if that changes nothing, so a picture without keywords gets no sidecar.
    """
    sidecar = sidecar_path(picture)
    before = _read_sidecar(sidecar)
    after = _edit_sidecar(sidecar, before, KeywordChange.of(keywords, removed))
    if after != before:
        with atomic_write(sidecar.resolve()) as stream:
            stream.write(after)
    return sidecar


def copy_with_keywords(
    picture: Path, destination: Path, keywords: Iterable[Levels], removed: Iterable[Levels] = ()
) -> None:
    """Copy a picture to the new file `destination`, with its keywords changed.

    JPEG, PNG, TIFF and WebP get them embedded, without recompression. Other formats, and files
    whose own metadata cannot be edited safely, are copied as they are and get a sidecar.
    """
    change = KeywordChange.of(keywords, removed)
    _refuse_existing(destination)
    try:
        with picture.open("rb") as source:
            _copy(picture, source, destination, change)
    except FileNotFoundError as error:
        raise NotFoundError(f"{picture} is not there. Connect its drive, or rescan.") from error
    except OSError as error:
        raise _unreadable(picture, error) from error


def _copy(picture: Path, source: BinaryIO, destination: Path, change: KeywordChange) -> None:
    # Keywords that the file has only in IPTC must reach XMP, or readers of XMP would lose them.
    change = KeywordChange.of(change.apply(read_metadata(picture, ()).keywords), change.removed)
    embedded = _embed(picture, source, change)
    if embedded is not None:
        with atomic_write(destination) as stream:
            stream.write(embedded)
        return
    original_sidecar = sidecar_path(picture)  # It holds a RAW file's edits, which go along.
    packet = _edit_sidecar(original_sidecar, _read_sidecar(original_sidecar), change)
    sidecar = sidecar_path(destination)
    _refuse_existing(sidecar)
    source.seek(0)
    with atomic_write(destination) as stream:
        shutil.copyfileobj(source, stream)
    if packet:
        with atomic_write(sidecar) as stream:
            stream.write(packet)


def _embed(picture: Path, source: BinaryIO, change: KeywordChange) -> bytes | None:
    kind = identify(picture, source.read(SIGNATURE_BYTES))
    if kind is None or kind not in EMBEDDERS:
        return None
    source.seek(0)
    data = source.read()
    try:
        packet = edit_packet(embedded_packet(data, kind), change)
        return EMBEDDERS[kind](data, packet, change.added)
    except (InvalidInputError, LookupError, OSError, ValueError, struct.error, zlib.error):
        return None


def _spellings(text: str) -> list[str]:
    return list(dict.fromkeys((text, text.lower(), text.upper(), text.title())))


def _is_same(one: Path, other: Path) -> bool:
    return os.path.exists(other) and one.samefile(other)


def _read_sidecar(sidecar: Path) -> bytes:
    try:
        with sidecar.open("rb") as stream:
            return stream.read(min(os.fstat(stream.fileno()).st_size, limits.METADATA_BYTES + 1))
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise _unreadable(sidecar, error) from error


def _edit_sidecar(sidecar: Path, packet: bytes, change: KeywordChange) -> bytes:
    try:
        return edit_packet(packet, change)
    except InvalidInputError as error:
        raise type(error)(
            f"The sidecar {sidecar} was left alone: {error}. Mend it or move it away."
        ) from error


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise InvalidInputError(f"{path} already exists. Choose another name or folder.")


def _unreadable(path: Path, error: OSError) -> StorageError:
    return StorageError(f"Could not read {path}: {error.strerror}. Check the file and its drive.")
