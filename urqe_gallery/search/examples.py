"""Pictures from outside the library, and parts of pictures, as examples to search by."""

import io
import math
from pathlib import Path

from PIL import Image

from urqe_gallery.errors import InvalidInputError, UnreadablePictureError
from urqe_gallery.media.formats import THUMBNAIL_EDGE
from urqe_gallery.paths import printable
from urqe_gallery.query import Box


def read(path: Path, edge: int | None, turn: int = 1) -> Image.Image:
    """Decode an original, upright and in sRGB, or refuse with its name and the reason."""
    from urqe_gallery.media.pixels import read_picture, turned

    try:
        return turned(read_picture(path, edge).image, turn)
    except UnreadablePictureError as error:
        raise UnreadablePictureError(f"{printable(path)} cannot be shown. {error}") from error


def turned_jpeg(jpeg: bytes, turn: int) -> bytes:
    from urqe_gallery.media.pixels import thumbnail_bytes, turned

    return thumbnail_bytes(turned(from_bytes(jpeg), turn))


def cropped(image: Image.Image, box: Box) -> Image.Image:
    if any(map(math.isnan, box)):
        raise InvalidInputError("A part is given as four shares from 0 to 1. Check them.")
    sides = zip(box, image.size * 2, strict=True)
    left, top, right, bottom = (round(min(max(share, 0), 1) * side) for share, side in sides)
    if right <= left or bottom <= top:
        raise InvalidInputError("That part of the picture is empty. Choose a larger one.")
    return image.crop((left, top, right, bottom))


def to_png(image: Image.Image) -> bytes:
    if not image.width or not image.height:
        raise InvalidInputError("That picture is empty. Choose another.")
    reduced = image.convert("RGB")
    reduced.thumbnail((THUMBNAIL_EDGE, THUMBNAIL_EDGE))
    stream = io.BytesIO()
    reduced.save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def from_bytes(encoded: bytes) -> Image.Image:
    return Image.open(io.BytesIO(encoded)).convert("RGB")
