"""Which files count as pictures, and what kind of file some bytes begin."""

import re
from enum import Enum
from pathlib import Path

# The size of the preview in an iPhone's HEIC files, which is a hundred times cheaper to decode
# than the picture. It also lets any JPEG of five megapixels or more be decoded at 1/8 scale.
THUMBNAIL_EDGE = 320
# From a picture of this size the semantic model makes the vector that it would from the original.
EMBEDDING_EDGE = 640

RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc"}
    | {".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2"}
    | {".srf", ".srw", ".x3f"}
)
PICTURE_SUFFIXES = RAW_SUFFIXES | frozenset(
    {".apng", ".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".jpeg"}
    | {".jpg", ".jxl", ".mpo", ".png", ".psd", ".tif", ".tiff", ".webp"}
)

SIGNATURE_BYTES = 64  # Enough to hold the list of brands that tells AVIF from HEIC.


class Format(Enum):
    """A kind of picture file. The value is its name in messages."""

    JPEG = "JPEG"
    PNG = "PNG"
    GIF = "GIF"
    BMP = "BMP"
    WEBP = "WebP"
    TIFF = "TIFF"
    PSD = "Photoshop"
    JPEG2000 = "JPEG 2000"
    JXL = "JPEG XL"
    AVIF = "AVIF"
    HEIF = "HEIC"
    RAW = "camera RAW"


_SIGNATURES = {
    Format.JPEG: rb"\xff\xd8\xff",
    Format.PNG: rb"\x89PNG\r\n\x1a\n",
    Format.GIF: rb"GIF8[79]a",
    Format.BMP: rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    Format.WEBP: rb"RIFF....WEBP",
    Format.RAW: rb"II\*\0....CR|II....HEAPCCDR|....ftypcrx |FUJIFILM|IIR[OS]|MMOR|IIU\0|\0MRM|FOVb",
    Format.TIFF: rb"II[*+]\0|MM\0[*+]",
    Format.PSD: rb"8BPS",
    Format.JPEG2000: rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    Format.JXL: rb"\xff\x0a|\0\0\0\x0cJXL ",
    Format.AVIF: rb"....ftyp(....)*avi[fs]",
    Format.HEIF: rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
}


def identify(path: Path, head: bytes) -> Format | None:
    """Name the format of the file that starts with `head`.

    Content decides. The name only tells a TIFF from the many RAW formats that begin like one.
    """
    matches = (kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL))
    kind = next(matches, None)
    if kind is Format.TIFF and path.suffix.lower() in RAW_SUFFIXES:
        return Format.RAW
    return kind
