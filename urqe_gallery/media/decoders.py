"""One decoder for each format. Each takes the cheapest route to a picture of at least some size."""

import io
import math
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

from PIL import ExifTags, Image, ImageFile, JpegImagePlugin, PngImagePlugin

from urqe_gallery import limits
from urqe_gallery.errors import UnreadablePictureError
from urqe_gallery.media import jpeg
from urqe_gallery.media.formats import Format

# Pillow's own limits lie below real panoramas and the XMP that Photoshop leaves in a PNG.
Image.MAX_IMAGE_PIXELS = limits.PIXELS
PngImagePlugin.MAX_TEXT_CHUNK = limits.METADATA_BYTES
# Its remarks on flawed metadata name no file, so a user can do nothing about them.
warnings.filterwarnings("ignore", module=r"PIL\.")

TOO_MANY_PIXELS = f"It is larger than the limit of {limits.PIXELS // 1_000_000} megapixels."
_CUT_SHORT = "The file is cut short; the part that exists is shown."

# A preview whose shape differs by more than this is cropped or has black bars.
_SHAPE_TOLERANCE = 0.01
# A camera's full-size preview lacks the rim of the sensor; this share of its edge is all of it.
_FULL_PREVIEW = 0.9
_EXIF_ORIENTATION_OF_LIBRAW_FLIP = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


@dataclass(frozen=True)
class Decoded:
    """Pixels as stored, perhaps reduced, with what it takes to show them."""

    image: Image.Image
    full_size: tuple[int, int]  # Before `orientation` is applied.
    orientation: int = 1
    profile: bytes | None = None
    warning: str | None = None


def decode(stream: BinaryIO, kind: Format, edge: int | None) -> Decoded:
    """Decode the first frame, with a longer side of at least `edge` if the picture has that."""
    match kind:
        case Format.JPEG:
            return _decode_jpeg(stream.read(), edge)
        case Format.HEIF:
            return _decode_heif(stream, edge)
        case Format.JXL:
            return _decode_jxl(stream.read())
        case Format.RAW:
            return _decode_raw(stream, edge)
        case _:
            return _load(Image.open(stream, formats=[kind.name]))


def _check_size(size: tuple[int, int]) -> None:
    if math.prod(size) > limits.PIXELS:
        raise UnreadablePictureError(TOO_MANY_PIXELS)


def _orientation(image: Image.Image) -> int:
    with suppress(Exception):  # Broken EXIF fails in many ways, and costs only the rotation.
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _profile(image: Image.Image) -> bytes | None:
    profile = image.info.get("icc_profile")
    return profile if isinstance(profile, bytes) else None


def _load(image: ImageFile.ImageFile) -> Decoded:
    _check_size(image.size)
    image.load()
    # Read only now: loading a TIFF turns it upright and clears its orientation.
    return Decoded(image, image.size, _orientation(image), _profile(image))


def _least_size(size: tuple[int, int], edge: int) -> tuple[int, int]:
    """The box to ask `draft` for so that the longer side keeps at least `edge` pixels."""
    return (edge, 1) if size[0] >= size[1] else (1, edge)


def _open_jpeg(data: bytes, edge: int | None) -> tuple[JpegImagePlugin.JpegImageFile, Decoded]:
    image = JpegImagePlugin.JpegImageFile(io.BytesIO(data))
    _check_size(image.size)
    decoded = Decoded(image, image.size, _orientation(image), _profile(image))
    if edge:
        image.draft(None, _least_size(image.size, edge))
    return image, decoded


def _decode_jpeg(data: bytes, edge: int | None) -> Decoded:
    image, decoded = _open_jpeg(data, edge)
    if edge and (preview := _jpeg_preview(image, data, decoded.full_size, edge)):
        return replace(decoded, image=preview)
    at_one_eighth = max(image.size) == math.ceil(max(decoded.full_size) / 8)
    if edge and at_one_eighth and image.info.get("progressive"):
        data = jpeg.block_means_only(data)
        image, _ = _open_jpeg(data, edge)
    try:
        image.load()
    except OSError as error:
        if "truncated" not in str(error):
            raise
        image, _ = _open_jpeg(data + jpeg.END, edge)
        image.load()
        return replace(decoded, image=image, warning=_CUT_SHORT)
    return replace(decoded, image=image)


def _jpeg_preview(
    image: JpegImagePlugin.JpegImageFile, data: bytes, full_size: tuple[int, int], edge: int
) -> Image.Image | None:
    """Decode the screen-size preview that many cameras append (MPF), if it can stand in."""
    if "mp" not in image.info:
        return None
    with suppress(Exception):  # Whatever is wrong with a preview, the picture itself remains.
        index: Any = image._getmp()
        main, *others = index[0xB002]
        for entry in others:
            start = image.info["mpoffset"] + entry["DataOffset"]
            # An editor that rewrote the picture and kept the old index leaves the sizes at odds.
            is_untouched = data[: main["Size"]].rstrip(b"\0").endswith(jpeg.END)
            if not (is_untouched and entry["Attribute"]["MPType"].startswith("Large Thumbnail")):
                continue
            preview, found = _open_jpeg(data[start : start + entry["Size"]], edge)
            stretch = found.full_size[0] * full_size[1] / (found.full_size[1] * full_size[0])
            if max(preview.size) >= edge and abs(stretch - 1) <= _SHAPE_TOLERANCE:
                preview.load()
                return preview
    return None


def _decode_heif(stream: BinaryIO, edge: int | None) -> Decoded:
    from pillow_heif import HeifImageFile

    # libheif applies the container's rotation; the EXIF orientation only repeats it.
    image = HeifImageFile(stream)
    _check_size(image.size)
    full_size = image.size
    if edge:
        image.draft(None, _least_size(full_size, edge))
    image.load()
    return Decoded(image, full_size, profile=_profile(image))


def _decode_jxl(data: bytes) -> Decoded:
    import pylibjxl

    header = pylibjxl.probe(data)
    _check_size((header["width"], header["height"]))
    pixels, blocks = pylibjxl.decode(data, metadata=True)  # libjxl turns it upright.
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
    return Decoded(image, image.size, profile=blocks.get("icc"))


def _decode_raw(stream: BinaryIO, edge: int | None) -> Decoded:
    import rawpy

    with rawpy.imread(stream) as raw:
        full_size = (raw.sizes.width, raw.sizes.height)
        _check_size(full_size)
        orientation = _EXIF_ORIENTATION_OF_LIBRAW_FLIP.get(raw.sizes.flip, 1)
        wanted = min(edge or math.inf, max(full_size) * _FULL_PREVIEW)
        preview = None
        with suppress(rawpy.LibRawError, OSError, SyntaxError):
            stored = raw.extract_thumb().data
            is_jpeg = isinstance(stored, bytes)
            preview = _decode_jpeg(stored, edge).image if is_jpeg else Image.fromarray(stored)
        if preview and max(preview.size) >= wanted:
            return Decoded(preview, full_size, orientation, _profile(preview))
        try:
            half_size = wanted <= max(full_size) // 2
            pixels = raw.postprocess(use_camera_wb=True, half_size=half_size, user_flip=0)
        except rawpy.LibRawError:
            if not preview:
                raise
            warning = "The sensor data cannot be read; the file's small preview is shown."
            return Decoded(preview, full_size, orientation, _profile(preview), warning)
        return Decoded(Image.fromarray(pixels), full_size, orientation)
