"""A picture's colours and grain as a vector: the signal that needs no download.

The vector is a row of histograms. Each is square-rooted, which makes the cosine of two vectors a
weighted mean of Bhattacharyya coefficients. It scores through the content kernel, in `Codes`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from urqe_gallery.library.storage.derived import Part
from urqe_gallery.library.storage.extractor import Extractor

Plane = NDArray[Any]
Votes = dict[str, tuple[Plane, Plane | None]]
"""For each histogram, every pixel's bin and, unless all count alike, its strength."""

# Colours are counted on a square of this side; the finest grain on one twice as large.
_SIDE = 64

_HSV_BINS = (16, 4, 4)
_SUBJECT_BINS = (32, 6)
_EDGE_HUES = 16
# Steps in Lab chroma. They widen, since most of a photograph is nearly grey.
_CHROMA_STEPS = (4, 10, 22, 42)
_LIGHTNESS_STEPS = (33, 66)
# Steps in Lab units per pixel, each double the last.
_TINT_SLOPES = (0.5, 1, 2, 4)
_LIGHT_SLOPES = (1, 2, 4, 8)
_DIRECTIONS = 8
_CELLS_ACROSS = 3
# By how many grey levels a neighbour must differ: just over JPEG noise, and a visible edge.
_FAINT = 2
_STRONG = 10

_ROWS, _COLUMNS = (np.indices((_SIDE, _SIDE)) + 0.5) / _SIDE
# The subject is usually in the middle: a bell a fifth of the picture wide.
_CENTRE = np.exp(-((_ROWS - 0.5) ** 2 + (_COLUMNS - 0.5) ** 2) / (2 * 0.2**2))
_CELL_ROWS, _CELL_COLUMNS = (np.array([_ROWS, _COLUMNS]) * _CELLS_ACROSS).astype(int)
_CELLS = _CELL_ROWS * _CELLS_ACROSS + _CELL_COLUMNS

# Up to half a bin either way, spread evenly over the pixels. A colour on the edge between two bins
# then fills both, rather than jumping from one to the other when a file is saved again.
_DITHER = np.multiply.outer([0.8192, 0.6710, 0.5497], np.arange(_SIDE**2).reshape(_SIDE, _SIDE))
_DITHER = (_DITHER % 1 * 256).astype(np.intp) - 128

_NEIGHBOURS = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
# Local binary patterns with at most one run of ones get a bin each; the rest share bin 0.
_IS_UNIFORM = np.array([(n ^ (n >> 1 | (n & 1) << 7)).bit_count() <= 2 for n in range(256)])
_PATTERN_BINS = np.cumsum(_IS_UNIFORM) * _IS_UNIFORM
_PATTERNS = int(_PATTERN_BINS.max()) + 1

# Each histogram's bins and weight. Grain varies less between pictures than colour, so weighs more.
_PARTS = {
    "palette": (int(np.prod(_HSV_BINS)), 0.7),
    "subject": (int(np.prod(_SUBJECT_BINS)), 0.7),
    "edge colours": ((1 + len(_CHROMA_STEPS) * _EDGE_HUES) * (len(_LIGHTNESS_STEPS) + 1), 0.7),
    "slopes": ((len(_TINT_SLOPES) + 1) ** 2 * (len(_LIGHT_SLOPES) + 1), 1.2),
    "layout": (_CELLS_ACROSS**2 * _DIRECTIONS, 0.6),
    "fine grain": (_PATTERNS, 1.8),
    "bright marks": (_PATTERNS, 0.7),
    "dark marks": (_PATTERNS, 0.7),
}
COLOUR_SIZE = sum(size for size, _ in _PARTS.values())


class Colour(Extractor):
    name, version = "colour", "colour-and-grain-1"

    def extract(self, image: Image.Image) -> list[Part]:
        return [Part(colour_vector(image))]


def colour_vector(image: Image.Image) -> NDArray[np.float32]:
    """The unit vector of an RGB thumbnail."""
    fine = image.resize((2 * _SIDE, 2 * _SIDE), Image.Resampling.BOX)
    small = fine.reduce(2)
    votes = _colour_votes(small) | _edge_votes(small) | _grain_votes(fine, small)
    histograms = []
    for name, (size, weight) in _PARTS.items():
        bins, strengths = votes[name]
        counts = np.bincount(bins.ravel(), None if strengths is None else strengths.ravel(), size)
        histograms.append(weight * np.sqrt(counts / (counts.sum() or 1)))
    vector = np.concatenate(histograms, dtype=np.float32)
    vector /= np.linalg.norm(vector)
    return vector


def _colour_votes(small: Image.Image) -> Votes:
    hsv = np.asarray(small.convert("HSV"), np.intp).transpose(2, 0, 1)
    return {
        "palette": (_joint_bins(hsv, _HSV_BINS), None),
        "subject": (_joint_bins(hsv, _SUBJECT_BINS), _CENTRE),
    }


def _edge_votes(small: Image.Image) -> Votes:
    from skimage.color import rgb2lab

    lab = rgb2lab(np.asarray(small, np.float32) / 255).transpose(2, 0, 1)
    down, across = np.gradient(lab, axis=(1, 2))
    light_slope, a_slope, b_slope = np.sqrt(down**2 + across**2)
    lightness, a, b = lab

    ring = _steps(np.sqrt(a**2 + b**2), _CHROMA_STEPS)
    hue = _sector(np.arctan2(b, a) / (2 * np.pi), _EDGE_HUES)
    tint = np.where(ring == 0, 0, 1 + (ring - 1) * _EDGE_HUES + hue)
    colours = tint * (len(_LIGHTNESS_STEPS) + 1) + _steps(lightness, _LIGHTNESS_STEPS)

    slopes = _steps(a_slope, _TINT_SLOPES) * (len(_TINT_SLOPES) + 1) + _steps(b_slope, _TINT_SLOPES)
    slopes = slopes * (len(_LIGHT_SLOPES) + 1) + _steps(light_slope, _LIGHT_SLOPES)

    direction = _sector(np.arctan2(down[0], across[0]) / np.pi, _DIRECTIONS)
    return {
        "edge colours": (colours, light_slope),
        "slopes": (slopes, None),
        "layout": (_CELLS * _DIRECTIONS + direction, light_slope),
    }


def _grain_votes(fine: Image.Image, small: Image.Image) -> Votes:
    fine_grey = np.asarray(fine.convert("L"), np.int16)
    grey = np.asarray(small.convert("L"), np.int16)
    return {
        "fine grain": (_patterns(fine_grey, _FAINT), None),
        "bright marks": (_patterns(-grey, _STRONG), None),
        "dark marks": (_patterns(grey, _STRONG), None),
    }


def _patterns(grey: Plane, margin: int) -> Plane:
    """Which of its eight neighbours outshine each pixel.

    scikit-image's `local_binary_pattern` has no margin, so a clear sky would count as texture.
    """
    inner = len(grey) - 2
    bar = grey[1:-1, 1:-1] + margin
    pattern = np.zeros(bar.shape, np.uint8)
    for row, column in _NEIGHBOURS:
        pattern += pattern
        pattern += grey[row : row + inner, column : column + inner] > bar
    bins: Plane = _PATTERN_BINS.take(pattern)
    return bins


def _joint_bins(hsv: Plane, counts: tuple[int, ...]) -> Plane:
    """One bin number from the first few 8-bit channels, each cut evenly. Hue wraps around."""
    bins = np.zeros(hsv.shape[1:], np.intp)
    for channel, count in enumerate(counts):
        own = (hsv[channel] * count + _DITHER[channel]) >> 8
        bins = bins * count + (own.clip(0, count - 1) if channel else own % count)
    return bins


def _steps(values: Plane, steps: tuple[float, ...]) -> Plane:
    """How many steps each value has passed. For so few, this is faster than `np.digitize`."""
    passed = np.zeros(values.shape, np.intp)
    for step in steps:
        passed += values >= step
    return passed


def _sector(turns: Plane, count: int) -> Plane:
    sectors: Plane = np.rint(turns * count).astype(np.intp) % count
    return sectors
