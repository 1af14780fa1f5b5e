"""The vectors that need no model: colour for ranking, and a palette for picking by colour."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from urqe_gallery.content.colour import colour_vector

_PALETTE_SIDE = 4
PALETTE_SIZE = _PALETTE_SIDE**2 * 3
# Two renderings of one photograph differ by less than this, out of 255, or correlate more.
_SAME_DIFFERENCE = 6.0
_SAME_CORRELATION = 0.9
_COMPARED_SIDE = 32


def look_vectors(image: Image.Image) -> dict[str, NDArray[np.float32]]:
    return {"colour": colour_vector(image), "palette": palette_of(image)}


def palette_of(image: Image.Image) -> NDArray[np.float32]:
    """The mean Lab colour of each cell of a small grid over the picture."""
    from skimage.color import rgb2lab

    cells = image.resize((_PALETTE_SIDE, _PALETTE_SIDE), Image.Resampling.BOX)
    return np.asarray(rgb2lab(np.asarray(cells)), np.float32).ravel()


def look_alike(first: Image.Image, second: Image.Image) -> bool:
    """Whether two pictures are one photograph, perhaps retouched or turned."""
    size = (_COMPARED_SIDE, _COMPARED_SIDE)
    one, other = (np.asarray(each.resize(size), float) for each in (first, second))
    if np.abs(one - other).mean() < _SAME_DIFFERENCE:
        return True
    # Detail, since any two landscapes are bright above and dark below.
    details = [_detail(one), *(_detail(np.rot90(other, turns)) for turns in range(4))]
    return any(details[0] @ turned > _SAME_CORRELATION for turned in details[1:])


def _detail(pixels: NDArray[np.float64]) -> NDArray[np.float64]:
    slopes = np.ravel(np.gradient(pixels.mean(axis=2)))
    return slopes / (float(np.linalg.norm(slopes)) + 1e-9)
