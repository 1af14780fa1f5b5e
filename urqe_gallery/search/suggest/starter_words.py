"""Everyday words for pictures that have no keywords yet, from the semantic model."""

import numpy as np

from urqe_gallery.arrays import Ids, sigmoid
from urqe_gallery.search.index.index import Index
from urqe_gallery.search.results import Suggestion

# A word is offered from this cosine on, and if it comes this near to the best word's.
_LEAST_COSINE = 0.06
_LEAST_SHARE = 0.6
# Log-odds by a word's cosine, by the best word's, and at zero: fitted to everyday objects.
_FROM_COSINES = (98.0, -44.0, -1.8)


def starter_words(index: Index, pictures: Ids) -> list[Suggestion]:
    """The words that describe these pictures together, best first."""
    catalogue = index.catalogue
    scales = catalogue.embedding_scale[pictures]
    vocabulary = index.phrases.vocabulary() if scales.any() else None
    if vocabulary is None:
        return []
    words, vectors = vocabulary
    cosines = vectors @ catalogue.projection.mean_embedding(catalogue.codes[pictures], scales)
    fitting = np.flatnonzero(cosines >= max(_LEAST_COSINE, _LEAST_SHARE * cosines.max()))
    order = fitting[np.argsort(-cosines[fitting])]
    own, by_best, constant = _FROM_COSINES
    chances = sigmoid(own * cosines + by_best * cosines.max() + constant)
    return [Suggestion(words[i], float(chances[i])) for i in order]
