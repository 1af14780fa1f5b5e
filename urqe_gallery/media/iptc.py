"""IPTC records, and the Photoshop resources that carry them."""

from collections.abc import Iterator
from typing import NamedTuple

CHARACTER_SET = (1, 90)
TITLE = (2, 5)
KEYWORD = (2, 25)
DATE_CREATED = (2, 55)
TIME_CREATED = (2, 60)
HEADLINE = (2, 105)
CAPTION = (2, 120)

KEYWORD_BYTES = 64  # The standard's limit, at which writers cut a keyword.
_UTF8 = b"\x1b%G"

IPTC_RESOURCE = 0x0404
EXIF_RESOURCE = 0x0422
XMP_RESOURCE = 0x0424
IPTC_DIGEST_RESOURCE = 0x0425


class Dataset(NamedTuple):
    """One IPTC value. `raw` is the whole of it as stored."""

    tag: tuple[int, int]
    value: bytes
    raw: bytes


class Resource(NamedTuple):
    """One Photoshop resource. `raw` is the whole of it as stored."""

    number: int
    value: bytes
    raw: bytes


def datasets(block: bytes) -> Iterator[Dataset]:
    """Yield the values in a block of IPTC."""
    start = 0
    while block[start : start + 1] == b"\x1c" and start + 5 <= len(block):
        value_start = start + 5
        length = int.from_bytes(block[start + 3 : value_start])
        if length & 0x8000:  # A long value: this is the length of its length.
            value_start += length & 0x7FFF
            length = int.from_bytes(block[start + 5 : value_start])
        end = value_start + length
        tag = (block[start + 1], block[start + 2])
        yield Dataset(tag, block[value_start:end], block[start:end])
        start = end


def encoding(block: bytes) -> str:
    """The encoding that a block declares. One that declares none is Latin, as in ExifTool."""
    is_utf8 = any(each[:2] == (CHARACTER_SET, _UTF8) for each in datasets(block))
    return "utf-8" if is_utf8 else "cp1252"


def lossy_copies(keyword: str) -> set[str]:
    """What a keyword reads as once a program has repeated it in IPTC: cut short, or garbled."""
    as_utf8 = keyword.encode()[:KEYWORD_BYTES]
    as_latin = keyword.encode("cp1252", "replace")[:KEYWORD_BYTES]
    return {
        as_utf8.decode("utf-8", "ignore"),
        as_utf8.decode("utf-8", "replace"),
        as_utf8.decode("cp1252", "replace"),
        as_latin.decode("cp1252"),
    }


def resources(block: bytes) -> Iterator[Resource]:
    """Yield the resources in a Photoshop block. Names and values are padded to even lengths."""
    start = 0
    while start + 12 <= len(block) and block[start : start + 4].isalnum():
        number = int.from_bytes(block[start + 4 : start + 6])
        length_start = start + 6 + (block[start + 6] + 2) // 2 * 2
        value_start = length_start + 4
        length = int.from_bytes(block[length_start:value_start])
        end = value_start + length + length % 2
        yield Resource(number, block[value_start : value_start + length], block[start:end])
        start = end
