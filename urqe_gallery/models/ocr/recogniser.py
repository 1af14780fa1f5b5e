"""Reading the lines that the detector has outlined."""

import re
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from urqe_gallery import limits
from urqe_gallery.arrays import Floats
from urqe_gallery.models.ocr.detector import sides
from urqe_gallery.models.ocr.network import Network, Pixels, resized
from urqe_gallery.query import Box

_LINE_HEIGHT = 48
_WIDTH_STEP = 32
# From so many lines on, several share a strip of this width. Unlike signs would confuse each other.
_MANY, _STRIP, _GAP = 25, 768, 24
# Lines read between two looks at the clock.
_AT_ONCE = 100
# An outline so much higher than wide holds a line that runs up or down.
_UPRIGHT = 1.5
# If no outline is so oblong, they are lone letters at best, and most often eyes or wheels.
_OBLONG = 1.25
# Long lines are narrowed to this share, which saves as much time and loses no words.
_SQUEEZE, _LONG = 0.8, 5
_WIDEST_LINE = 3_200
_TURN_WIDTH = 192
# RapidOCR's default for the confidence from which a line counts as read.
_LEGIBLE = 0.5
# A line read with less confidence may be upside down.
_SURE = 0.9


class Word(NamedTuple):
    """`text` ends in the space or line break that follows it."""

    text: str
    box: Box


class _Line(NamedTuple):
    """`corners` run clockwise from where reading starts. `places` are each letter's share of it."""

    text: str
    confidence: float
    corners: Floats
    places: Floats


class Recogniser:
    def __init__(self, threads: int) -> None:
        self._network = Network("PP-OCRv6_rec_small", threads)
        self._turner = Network("ch_ppocr_mobile_v2.0_cls_mobile", threads)
        self._letters = ["", *self._network.notes["character"].splitlines(), " "]

    def read(self, image: Image.Image, outlines: Sequence[Floats]) -> list[Word]:
        """The words within the outlines, in reading order."""
        if all(sides(each).max() < _OBLONG * sides(each).min() for each in outlines):
            return []
        deadline = time.monotonic() + limits.PRINTED_SECONDS
        pixels = np.asarray(image)
        largest = sorted(outlines, key=lambda each: -sides(each).min())[: limits.PRINTED_LINES]
        lines: list[_Line] = []
        for start in range(0, len(largest), _AT_ONCE):
            found = self._lines(pixels, largest[start : start + _AT_ONCE])
            lines += [each for each in found if each.confidence >= _LEGIBLE and each.text.strip()]
            if time.monotonic() > deadline:
                break
        words: list[Word] = []
        for row in _rows(lines):
            *before, last = (word for line in row for word in _words(line, image.size))
            words += [*before, Word(last.text.rstrip() + "\n", last.box)]
        return words

    def _lines(self, pixels: Pixels, outlines: list[Floats]) -> Iterator[_Line]:
        outlines = [np.roll(e, -1, 0) if sides(e) @ (_UPRIGHT, -1) <= 0 else e for e in outlines]
        crops = [_cut_out(pixels, each) for each in outlines]
        for strip in _strips([crop.shape[1] for crop in crops], _STRIP * (len(crops) >= _MANY)):
            read = self._recognised([(crops[each], outlines[each]) for each in strip])
            for crop, line in zip((crops[each] for each in strip), read, strict=True):
                if line.confidence < _SURE and self._is_upside_down(crop):
                    (turned,) = self._recognised([(crop[::-1, ::-1], np.roll(line.corners, 2, 0))])
                    line = max(line, turned, key=lambda each: each.confidence)
                yield line

    def _is_upside_down(self, crop: Pixels) -> bool:
        return bool(self._turner.run(crop[:, :_TURN_WIDTH], _TURN_WIDTH).argmax())

    def _recognised(self, crops: list[tuple[Pixels, Floats]]) -> list[_Line]:
        """Greedy CTC decoding of crops laid end to end: best letters, less repeats and blanks."""
        starts = np.cumsum([0, *(crop.shape[1] + _GAP for crop, _ in crops)])
        width = -(-(starts[-1] - _GAP // 2) // _WIDTH_STEP) * _WIDTH_STEP
        strip = np.full((_LINE_HEIGHT, width, 3), 128, np.uint8)
        for start, (crop, _) in zip(starts, crops, strict=False):
            strip[:, start : start + crop.shape[1]] = crop
        chances = self._network.run(strip, width)
        best = chances.argmax(axis=1)
        steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        columns = (steps + 0.5) * width / len(best)
        owners = np.searchsorted(starts[1:-1] - _GAP / 2, columns)
        lines = []
        for number, (crop, corners) in enumerate(crops):
            own = steps[owners == number]
            letters = [self._letters[each] for each in best[own]]
            places = (columns[owners == number] - starts[number]) / crop.shape[1]
            confidence = float(chances[own, best[own]].mean()) if len(own) else 0.0
            places = np.repeat(places, [len(each) for each in letters])
            lines.append(_Line("".join(letters), confidence, corners, places))
        return lines


def _strips(widths: list[int], most: int) -> list[list[int]]:
    """Which crops share a run of the network, whose start costs as much as a short word."""
    strips: list[list[int]] = []
    for number in sorted(range(len(widths)), key=lambda each: -widths[each]):
        room = most - widths[number]
        fitting = (s for s in strips if sum(widths[each] + _GAP for each in s) + _GAP // 2 <= room)
        if (strip := next(fitting, None)) is None:
            strips.append(strip := [])
        strip.append(number)
    return strips


def _cut_out(pixels: Pixels, corners: Floats) -> Pixels:
    """A line, level and at the network's height."""
    width, height = (max(int(side), 1) for side in sides(corners))
    level = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    warp = cv2.getPerspectiveTransform(corners, level)
    crop = cv2.warpPerspective(
        pixels, warp, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    wanted = _LINE_HEIGHT * width / height * (_SQUEEZE if width > _LONG * height else 1)
    return resized(crop, min(max(round(wanted), 1), _WIDEST_LINE), _LINE_HEIGHT)


def _rows(lines: list[_Line]) -> list[list[_Line]]:
    """Lines that stand side by side, top row first, however the page is tilted or turned."""
    along = sum((line.corners[1] - line.corners[0] for line in lines), np.array([1e-3, 0]))
    down = np.array([-along[1], along[0]]) / np.linalg.norm(along)
    rows: list[list[_Line]] = []
    reach = -np.inf
    for line in sorted(lines, key=lambda each: each.corners.mean(axis=0) @ down):
        middle = line.corners.mean(axis=0) @ down
        if middle > reach:
            rows.append([])
            reach = middle + sides(line.corners)[1] / 2
        rows[-1].append(line)
    return [sorted(row, key=lambda each: each.corners[0] @ along) for row in rows]


def _words(line: _Line, size: tuple[int, int]) -> Iterator[Word]:
    starts, ends = line.corners[[0, 3]], line.corners[[1, 2]]
    margin = 0.75 * np.ptp(line.places) / (len(line.places) - 1) if len(line.places) > 1 else 1
    for word in re.finditer(r"\S+", line.text):
        span = (line.places[word.start()] - margin, line.places[word.end() - 1] + margin)
        points = np.concatenate([starts + (ends - starts) * each for each in np.clip(span, 0, 1)])
        left, top, right, bottom = (
            round(float(each), 4)
            for each in (*points.min(axis=0) / size, *points.max(axis=0) / size)
        )
        yield Word(f"{word[0]} ", (left, top, right, bottom))
