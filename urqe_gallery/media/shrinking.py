"""Making a decoded picture smaller without ever holding a second copy of it at full size."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from urqe_gallery.media.colour import blendable

# Pictures are converted and averaged in bands of about this many pixels, which stay in the cache.
_BAND_PIXELS = 500_000
# Averaging whole blocks is fast but soft, so it leaves at least this factor to the proper filter.
_FILTERED_FACTOR = 1.5


def shrink(image: Image.Image, edge: int | None) -> Image.Image:
    """Return a new image, tied to no file, in a blendable mode and no longer than `edge`."""
    if edge is None or max(image.size) <= edge:
        converted = blendable(image)
        return image.copy() if converted is image and image.format else converted
    return _shrink(image.size, edge, lambda top, end: image.crop((0, top, image.width, end)))


def shrink_array(pixels: NDArray[np.uint8], edge: int | None) -> Image.Image:
    """Like `shrink`, for the rows, columns and channels that a decoder returns."""
    height, width = pixels.shape[:2]
    if edge is None or max(width, height) <= edge:
        return Image.fromarray(pixels)
    return _shrink((width, height), edge, lambda top, end: Image.fromarray(pixels[top:end]))


def _shrink(
    size: tuple[int, int], edge: int, band: Callable[[int, int], Image.Image]
) -> Image.Image:
    width, height = size
    ratio = max(size) / edge
    factor = max(1, int(ratio / _FILTERED_FACTOR))
    rows = math.ceil(_BAND_PIXELS / width / factor) * factor
    averaged_size = (math.ceil(width / factor), math.ceil(height / factor))
    averaged = Image.new(blendable(band(0, 1)).mode, averaged_size)
    for top in range(0, height, rows):
        part = blendable(band(top, min(top + rows, height)))
        averaged.paste(part.reduce(factor), (0, top // factor))
    target = (max(1, round(width / ratio)), max(1, round(height / ratio)))
    box = (0, 0, width / factor, height / factor)
    return averaged.resize(target, Image.Resampling.BICUBIC, box)
