"""A whole signal in one file: which corner of a picture is brightest."""

import numpy as np

from urqe_gallery.library.storage.derived import Part
from urqe_gallery.library.storage.extractor import Extractor
from urqe_gallery.search.ranking.terms import Scorer, Term

CORNERS = {
    "northwest": (0.0, 0.0, 0.5, 0.5),
    "northeast": (0.5, 0.0, 1.0, 0.5),
    "southwest": (0.0, 0.5, 0.5, 1.0),
    "southeast": (0.5, 0.5, 1.0, 1.0),
}


class Corners(Extractor):
    name, version = "corners", "1"

    def extract(self, image):
        levels = np.asarray(image.convert("L").resize((2, 2))).reshape(4, 1) / 255
        return [Part(level, *corner) for level, corner in zip(levels, CORNERS.items(), strict=True)]


class BrightestCorner(Scorer):
    kind = "corner"

    def terms(self, query, earlier):
        for text in CORNERS.keys() & query.texts:
            chances = np.zeros(self.index.catalogue.size, np.float32)
            for picture, parts in self.index.parts("corners", np.arange(len(chances))).items():
                chances[picture] = max(parts, key=lambda part: part.vector[0]).text == text
            sentence = f"Is brightest in the {text}"
            yield Term("chance", chances, sentence, text, boxes=lambda _, t=text: [CORNERS[t]])
