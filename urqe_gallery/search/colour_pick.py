"""How much of each picture is in a picked colour."""

import numpy as np
from PIL import Image

from urqe_gallery.search.arrays import Floats
from urqe_gallery.search.index.catalogue import Catalogue
from urqe_gallery.signals.look import palette_of

Colour = tuple[int, int, int]

# Lab distances within which two colours would be given one name. Lightness matters less.
_TOLERANCE = np.array([28, 16, 16], np.float32)
_BEST_CHANCE = 0.9
_CHUNK = 8_192


def colour_chances(catalogue: Catalogue, colour: Colour) -> Floats:
    picked = palette_of(Image.new("RGB", (1, 1), colour))
    inverse_tolerance = np.resize(1 / _TOLERANCE, len(picked))
    chances = np.zeros(catalogue.size, np.float32)
    for start in range(0, catalogue.size, _CHUNK):
        offsets = ((catalogue["palette"][start : start + _CHUNK] - picked) * inverse_tolerance) ** 2
        distances = offsets[:, 0::3] + offsets[:, 1::3] + offsets[:, 2::3]
        # The root, because a colour is striking well before it fills the frame.
        chances[start : start + _CHUNK] = np.sqrt(np.exp(-distances / 2).mean(axis=1))
    return _BEST_CHANCE * chances
