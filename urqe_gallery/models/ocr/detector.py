"""Finding where a picture has lines of text."""

from collections.abc import Iterator
from itertools import pairwise, product

import cv2
import numpy as np
from PIL import Image

from urqe_gallery.arrays import Floats
from urqe_gallery.models.ocr.network import Network, resized

# The network's sides are multiples of this.
_STRIDE = 32
# A larger picture is searched in overlapping tiles, which bounds the memory.
_TILE = 1_280
_OVERLAP = 64
_FIXED_SHAPES = 5
# The chance of text from which a closer look is due.
_WARM = 0.25
_APART = 40
# RapidOCR's defaults: the chance from which a pixel is text, the mean from which a rectangle is,
# and how far that grows, since the network marks only the core of a line.
_PIXEL, _RECTANGLE, _GROWTH = 0.3, 0.5, 1.6
_THINNEST = 3


class Detector:
    def __init__(self, threads: int) -> None:
        self._network = Network("PP-OCRv6_det_small", threads, _FIXED_SHAPES)

    def heat(self, image: Image.Image, scale: float, earlier: Floats | None = None) -> Floats:
        """The chance that each pixel is text, in the picture resized by about `scale`.

        Tiles in which an `earlier` map of any size shows no text are skipped.
        """
        width, height = (_rounded(side * scale) for side in image.size)
        pixels, heat = resized(np.asarray(image), width, height), np.zeros((height, width), "f4")
        for (rows, kept_rows), (columns, kept_columns) in product(_tiles(height), _tiles(width)):
            if earlier is None or self.is_warm(
                earlier[
                    _scaled(rows, len(earlier) / height), _scaled(columns, earlier.shape[1] / width)
                ]
            ):
                tile = pixels[rows, columns]
                found = self._network.run(tile, tile.shape[1])[0]
                heat[rows, columns][kept_rows, kept_columns] = found[kept_rows, kept_columns]
        return heat

    @staticmethod
    def is_warm(heat: Floats) -> bool:
        return bool(heat.max(initial=0) >= _WARM)

    @staticmethod
    def spots(heat: Floats, count: int) -> list[tuple[float, float]]:
        """The warmest places that lie apart, as shares of the width and height."""
        heat, found = heat.copy(), []
        for _ in range(count):
            row, column = map(int, np.unravel_index(heat.argmax(), heat.shape))
            if heat[row, column] >= _WARM:
                found.append((column / heat.shape[1], row / len(heat)))
                heat[
                    max(row - _APART, 0) : row + _APART, max(column - _APART, 0) : column + _APART
                ] = 0
        return found

    @staticmethod
    def outlines(heat: Floats, image: Image.Image) -> list[Floats]:
        """Each line's four corners in the picture's pixels, clockwise from the top left."""
        cores = cv2.dilate((heat > _PIXEL).astype(np.uint8), np.ones((2, 2), np.uint8))
        found = []
        for contour in cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            centre, (width, height), angle = rectangle = cv2.minAreaRect(contour)
            if min(width, height) < _THINNEST or _mean(heat, cv2.boxPoints(rectangle)) < _RECTANGLE:
                continue
            growth = _GROWTH * width * height / (width + height)
            corners = cv2.boxPoints((centre, (width + growth, height + growth), angle))
            corners = (corners / heat.shape[::-1]).clip(0, 1) * image.size
            left, right = (
                e[e[:, 1].argsort()] for e in np.split(corners[corners[:, 0].argsort()], 2)
            )
            found.append(np.array([left[0], *right, left[1]], np.float32))
        return [each for each in found if sides(each).min() > _THINNEST]


def sides(corners: Floats) -> Floats:
    """The width and height of an outline."""
    return np.asarray(np.hypot(*(corners[[1, 3]] - corners[0]).T))


def _mean(heat: Floats, corners: Floats) -> float:
    left, top = corners.min(axis=0).clip(0).astype(int)
    right, bottom = np.ceil(corners.max(axis=0)).astype(int) + 1
    part = heat[top:bottom, left:right]
    inside = np.zeros(part.shape, np.uint8)
    cv2.fillPoly(inside, [(corners - (left, top)).astype(np.int32)], 1)
    return float(cv2.mean(part, inside)[0])


def _rounded(side: float) -> int:
    """Each new shape costs the runtime time and memory, so large sides come in few lengths."""
    step = _STRIDE * (1 if side < 512 else 2 if side < 800 else 4)
    return max(round(side / step), 1) * step


def _tiles(length: int) -> Iterator[tuple[slice, slice]]:
    """Along one side: each tile, and the part of it that is not overlap."""
    cuts = np.linspace(0, length // _STRIDE, -(-length // _TILE) + 1).astype(int) * _STRIDE
    for start, end in pairwise(cuts.tolist()):
        before = min(start, _OVERLAP)
        yield slice(start - before, end + _OVERLAP), slice(before, before + end - start)


def _scaled(span: slice, ratio: float) -> slice:
    return slice(int(span.start * ratio), int(span.stop * ratio) + 1)
