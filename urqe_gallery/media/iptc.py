"""IPTC records, and the Photoshop resources that carry them."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

CHARACTER_SET = (1, 90)
KEYWORD = (2, 25)

KEYWORD_BYTES = 64  # The standard's limit, at which writers cut a keyword.
_UTF8 = b"\x1b%G"
_LATIN = "cp1252"
_TEXT_TAGS = ((2, 1), (2, 122))  # The range that holds no binary values.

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


def decode(value: bytes) -> str:
    """Text that is valid UTF-8 is UTF-8, whatever is declared, and other text is Latin."""
    with suppress(UnicodeDecodeError):
        text, used = codecs.utf_8_decode(value, "strict", False)
        # A writer may have cut the last character in two, but a final Latin "é" looks the same.
        if used == len(value) or not text.isascii() or len(value) == KEYWORD_BYTES:
            return text
    return value.decode(_LATIN, "replace")


def encoding(block: bytes) -> str:
    """The encoding in which to add to a block: UTF-8 if it declares that or already uses it."""
    found = list(datasets(block))
    if any(each[:2] == (CHARACTER_SET, _UTF8) for each in found):
        return "utf-8"
    low, high = _TEXT_TAGS
    texts = [each.value for each in found if low <= each.tag <= high and not each.value.isascii()]
    is_utf8 = texts and all(decode(text) != text.decode(_LATIN, "replace") for text in texts)
    return "utf-8" if is_utf8 else _LATIN


def lossy_copies(keyword: str) -> set[str]:
    """What a keyword reads as once a program has repeated it in IPTC: cut short, or garbled."""
    as_utf8 = keyword.encode()[:KEYWORD_BYTES]
    as_latin = keyword.encode(_LATIN, "replace")[:KEYWORD_BYTES]
    return {decode(as_utf8), decode(as_latin), as_utf8.decode(_LATIN, "replace")}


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
