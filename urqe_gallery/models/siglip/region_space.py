"""The fixed axes on which regions are kept, and the everyday things that they are matched with.

They are shipped, since all that is stored depends on them. `benchmarks/region_space.py` made them.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.arrays import Floats, unit
from urqe_gallery.bundled import RESOURCES
from urqe_gallery.models.siglip.release import REVISION

AXES = 352
FILE = RESOURCES / "region-space.npz"
VERSION = f"{REVISION[:8]}.1"
"""Change it with the file, or with the way that regions or things are packed."""


@dataclass(frozen=True)
class RegionSpace:
    """A region is a point of length 1. The axes that matter most to words come first."""

    centre: Floats
    from_region: Floats
    from_text: Floats
    spread: Floats
    """Of a picture's points about their mean, along each axis."""

    names: NDArray[np.str_]
    things: Floats
    """The direction of each name."""

    usual: Floats
    """The mean and the spread of a photo's best match with each thing."""

    def points(self, embeddings: Floats) -> Floats:
        return unit((embeddings - self.centre) @ self.from_region)

    def direction(self, text: Floats) -> Floats:
        """Its product with a point is about the region's cosine with the distinctive text."""
        return text @ self.from_text

    def presence(self, points: Floats) -> Floats:
        """For each thing, how far the best of a picture's regions stands out: a z-score."""
        mean, spread = self.usual
        return np.asarray(((points @ self.things.T).max(axis=-2) - mean) / spread)


@cache
def region_space() -> RegionSpace:
    with np.load(FILE) as file:
        numbers = {name: file[name].astype(np.float32) for name in file if name != "names"}
        return RegionSpace(names=file["names"], **numbers)
