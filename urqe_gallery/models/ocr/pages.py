"""Reading a picture at the least cost: a glance first, and a closer look only where it is due."""

from collections.abc import Callable
from math import sqrt

import numpy as np
from PIL import Image

from urqe_gallery.arrays import Floats
from urqe_gallery.models.ocr.detector import Detector, sides
from urqe_gallery.models.ocr.recogniser import Recogniser, Word

# The longer side that is decoded first. A picture more oblong than 2:1 gets as many pixels.
_EDGE = 1_920
# The glance is at half that size, but has at least so many pixels.
_GLANCE_PIXELS = 640 * 360
# A scene with any text is searched at so many, for the small signs that the glance missed.
_SCENE_PIXELS = 1_280 * 720
# With so many long lines it is a page, and is searched at whatever size suits them.
_PAGE_LINES, _LONG = 8, 4
# So many lines, and then so many patches of this size, are read to tell whether a scene has text.
_SAMPLES, _PATCH = 3, (256, 128)
# The height of outline at which lines are found well, and that below which they are read badly.
_FOUND_HEIGHT, _READ_HEIGHT = 24, 32
# Small print is enlarged, or decoded again, by at most this factor.
_CLOSER = 2
# A closer look must be this much larger than the glance to be worth its time.
_WORTH = 1.15


class PageReader:
    def __init__(self, threads: int) -> None:
        self._detector, self._recogniser = Detector(threads), Recogniser(threads)

    def read(self, view: Callable[[int], Image.Image]) -> list[Word]:
        """The words in reading order. `view(edge)` gives the picture, at most so large."""
        edge, image = _EDGE, view(_EDGE)
        if max(image.size) == edge > 2 * min(image.size):
            edge = round(edge * sqrt(edge / min(image.size) / 2))
            image = view(edge)
        pixels = image.width * image.height
        glance = min(max(sqrt(_GLANCE_PIXELS / pixels), 0.5), 1)
        heat = self._detector.heat(image, glance)
        if not self._detector.is_warm(heat):
            return []
        outlines = self._detector.outlines(heat, image)
        heights = [sides(each).min() for each in outlines]
        # With no outline, the text is too small to have one yet.
        height = float(np.percentile(heights, 25)) if heights else _FOUND_HEIGHT
        scale = min(_FOUND_HEIGHT / height, _CLOSER)
        is_page = sum(sides(e).max() > _LONG * sides(e).min() for e in outlines) >= _PAGE_LINES
        if not is_page:
            scale = min(max(scale, sqrt(_SCENE_PIXELS / pixels)), 1)
            if scale > _WORTH * glance and not self._has_words(image, outlines, heat):
                return []
        if max(image.size) == edge and height < _READ_HEIGHT:
            larger = view(_CLOSER * edge)
            shrunk = image.width / larger.width
            image, scale, glance = larger, scale * shrunk, glance * shrunk
        if scale > _WORTH * glance:
            outlines = self._detector.outlines(self._detector.heat(image, scale, heat), image)
        elif glance < 1:
            outlines = self._detector.outlines(heat, image)
        return self._recogniser.read(image, outlines)

    def _has_words(self, image: Image.Image, outlines: list[Floats], heat: Floats) -> bool:
        """Leaves and bricks pass for text at a glance. So read a little before looking closely."""

        def is_legible(part: Image.Image, within: list[Floats]) -> bool:
            longest = sorted(within, key=lambda each: -sides(each).max() / sides(each).min())
            words = self._recogniser.read(part, longest[:_SAMPLES])
            return any(len(word.text.strip()) > 1 for word in words)

        if is_legible(image, outlines):
            return True
        for across, down in self._detector.spots(heat, _SAMPLES):
            left = round(across * image.width - _PATCH[0] / 2)
            top = round(down * image.height - _PATCH[1] / 2)
            patch = image.crop((left, top, left + _PATCH[0], top + _PATCH[1]))
            if is_legible(patch, self._detector.outlines(self._detector.heat(patch, 1), patch)):
                return True
        return False
