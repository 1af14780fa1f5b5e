"""What a picture shows, by the semantic model. Marks compare it through the content kernel."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from urqe_gallery.arrays import Floats, best, sigmoid
from urqe_gallery.library.storage.derived import Part
from urqe_gallery.library.storage.extractor import Extractor
from urqe_gallery.models import siglip
from urqe_gallery.query import Marked, Query
from urqe_gallery.search.ranking.calibration import EVEN_Z, from_cosines, z_scores
from urqe_gallery.search.ranking.terms import Scorer, Term, literal_chance

# The best matches of a text are scored again on their full vectors.
_RESCORED = 2_000
_BEST_PRIOR = 0.9
# Far below any like, so that what looks like an excluded word sinks.
_EXCLUDED_BONUS = -2.0


class Embedding(Extractor):
    name, version, needs = "embedding", siglip.MODEL_ID, "pixels"

    def __init__(self, threads: int) -> None:
        self._encoder = siglip.PictureEncoder(threads)

    @staticmethod
    def is_available() -> bool:
        return siglip.is_installed()

    def extract(self, image: Image.Image) -> list[Part]:
        return [Part(self._encoder.encode(image))]


class Description(Scorer):
    kind = "meaning"

    def terms(self, query: Query[Marked], earlier: Sequence[Term]) -> Iterator[Term]:
        for text in query.texts:
            if (vector := self.index.embedding_of(text)) is not None:
                chance, calibrated = self._chances(vector) * (1 - literal_chance(earlier, text))
                yield Term("chance", chance, f"Looks like “{text}”", text, calibrated=calibrated)
        for text in query.excluded:
            if (vector := self.index.embedding_of(text)) is not None:
                yield Term("bonus", _EXCLUDED_BONUS * self._chances(vector)[1])

    def _chances(self, vector: Floats) -> Floats:
        """That each picture shows what a text describes: a row flattened, and a row calibrated."""
        catalogue = self.index.catalogue
        direction = self.index.phrases.distinctive(vector)
        embedded, scales = catalogue.embedded(), catalogue.embedding_scale
        (cosines,) = catalogue.projection.text_products(direction[None], catalogue.codes, scales)
        rescored, vectors = catalogue.raw("embedding", embedded[best(cosines[embedded], _RESCORED)])
        result = np.zeros((2, catalogue.size), np.float32)
        if len(rescored):
            cosines[rescored] = vectors @ direction
            cosines = cosines[embedded]
            flattened = _BEST_PRIOR * sigmoid(z_scores(cosines, cosines) - EVEN_Z)
            for row, chances in zip(result, (flattened, from_cosines(cosines)), strict=True):
                # A picture without an embedding yet is unknown, not unlike.
                row[:] = np.median(chances[:_RESCORED])
                row[embedded] = chances
        return result
