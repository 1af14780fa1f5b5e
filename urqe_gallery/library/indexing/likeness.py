"""Whether two thumbnails show one photograph."""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageStat

# The detail of two renderings of one photograph correlates more than this.
_SAME_CORRELATION = 0.87
# Two strong overall colours, in levels of 255 from grey, are unlike past 60 degrees of hue.
_STRONG_TINT = 25.0
_LIKE_HUES = 0.5
_COMPARED_SIDE = 32
# The shares of a side that a slight crop may take from either end.
_TRIMS = (0.0, 0.025, 0.05, 0.075, 0.1)


def is_retouched(first: Image.Image, second: Image.Image) -> bool:
    """Whether the second picture is the first, perhaps retouched, turned or slightly cropped."""
    tints = [_tint(first), _tint(second)]
    strengths = np.linalg.norm(tints, axis=1)
    if strengths.min() > _STRONG_TINT and tints[0] @ tints[1] < _LIKE_HUES * strengths.prod():
        return False
    side = 4 * _COMPARED_SIDE
    one, other = (each.convert("F").resize((side, side)) for each in (first, second))
    turned = np.array([_detail(other.rotate(angle)) for angle in (0, 90, 180, 270)])
    trims = [pair for pair in product(_TRIMS, repeat=2) if sum(pair) <= max(_TRIMS)]
    spans = [(side * start, side * (1 - end)) for start, end in trims]
    boxes = ((left, top, right, bottom) for left, right in spans for top, bottom in spans)
    return any((turned @ _detail(one.crop(box))).max() > _SAME_CORRELATION for box in boxes)


def _tint(image: Image.Image) -> NDArray[np.float64]:
    mean: NDArray[np.float64] = np.array(ImageStat.Stat(image).mean)
    return mean - float(mean.mean())


def _detail(grey: Image.Image) -> NDArray[np.float64]:
    """Slopes rather than brightness, since any two landscapes are bright above and dark below."""
    small = np.asarray(grey.resize((_COMPARED_SIDE,) * 2, Image.Resampling.BILINEAR), float)
    slopes = np.ravel(np.gradient(small))
    # The root keeps one strong outline, such as a planet's, from outweighing all within it.
    roots: NDArray[np.float64] = np.sign(slopes) * np.sqrt(np.abs(slopes))
    return roots / (float(np.linalg.norm(roots)) + 1e-9)
