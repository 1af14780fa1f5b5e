"""A picture's colours as a vector: the seed that needs no download."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

COLOUR_VERSION = "hsv-16x4x4"
COLOUR_SIZE = 256


def colour_vector(image: Image.Image) -> NDArray[np.float32]:
    """The square-rooted HSV histogram of an RGB thumbnail, of unit length."""
    from skimage.color import rgb2hsv

    small = image.resize((64, 64), Image.Resampling.BOX)
    hsv = rgb2hsv(np.asarray(small, np.float32) / 255).reshape(-1, 3)
    shape = np.array([16, 4, 4])
    bins = np.minimum((hsv * shape).astype(np.intp), shape - 1)
    counts = np.bincount(bins @ np.array([16, 4, 1]), minlength=COLOUR_SIZE)
    vector: NDArray[np.float32] = np.sqrt(counts / counts.sum()).astype(np.float32)
    return vector
