"""Where in a picture its colours lie: for searching by a picked colour, and for telling twins."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from urqe_gallery.arrays import Floats
from urqe_gallery.library.storage.derived import Part
from urqe_gallery.library.storage.extractor import Extractor
from urqe_gallery.query import Marked, Query
from urqe_gallery.search.ranking.terms import Scorer, Term

_GRID = (4, 4)
# Lab distances within which two colours would be given one name. Lightness matters less.
_TOLERANCE = np.array([28, 16, 16], np.float32)
_BEST_CHANCE = 0.9
_CHUNK = 8_192


class Palette(Extractor):
    name, version = "palette", "colour-and-grain-1"

    def extract(self, image: Image.Image) -> list[Part]:
        return [Part(_lab_cells(image))]


class PickedColour(Scorer):
    kind = "colour"

    def terms(self, query: Query[Marked], earlier: Sequence[Term]) -> Iterator[Term]:
        if query.colour is None:
            return
        palettes = self.index.catalogue.palette
        picked = _lab_cells(Image.new("RGB", (1, 1), query.colour))
        inverse_tolerance = np.resize(1 / _TOLERANCE, len(picked))
        chances = np.zeros(len(palettes), np.float32)
        for start in range(0, len(palettes), _CHUNK):
            offsets = ((palettes[start : start + _CHUNK] - picked) * inverse_tolerance) ** 2
            distances = offsets[:, 0::3] + offsets[:, 1::3] + offsets[:, 2::3]
            # The root, because a colour is striking well before it fills the frame.
            chances[start : start + _CHUNK] = np.sqrt(np.exp(-distances / 2).mean(axis=1))
        yield Term("chance", _BEST_CHANCE * chances, "Holds the colour you picked")


def _lab_cells(image: Image.Image) -> Floats:
    from skimage.color import rgb2lab

    return np.ravel(rgb2lab(np.asarray(image.resize(_GRID, Image.Resampling.BOX)))).astype("f4")
