"""Keywords that seem to mean the same: Or groups of similar weights (thesis 4.2.3), then checked.

Similar weights alone also pair words that merely keep the same company, such as mare and foal.
"""

from itertools import combinations

import numpy as np

from urqe_gallery.arrays import Floats, Ids, unit
from urqe_gallery.search.index.index import Index
from urqe_gallery.spelling import LEVEL, key_of, leaf_of
from urqe_gallery.urqe import Model, propose_from_weights

# A keyword on fewer pictures has weights too thin to compare.
_FEWEST_USES = 5
_CONFIDENCE = 3.0
_MOST_KEYWORDS = 1_000
_WEIGHT_COSINE = 0.5
# People use one word or the other, so two that share more of their pictures differ in meaning.
_MOST_OVERLAP = 0.3
_CONTENT_COSINE = 0.6
_NAME_COSINE = 0.6
_PICTURES_COMPARED = 200


def synonyms(index: Index, count: int) -> list[list[str]]:
    """Groups of keywords, the most used first in each."""
    from scipy.sparse import csr_array

    common = index.tags.commonest(_FEWEST_USES, _MOST_KEYWORDS)
    if len(common) < 2:
        return []
    with index.current():
        carriers = [index.catalogue.known(index.tags.carriers([word])) for word, _ in common]
    # Among keywords alone: beside pictures, each one's own carriers would drown the rest.
    _, rows = np.unique(np.concatenate(carriers), return_inverse=True)
    columns = np.repeat(np.arange(len(common)), [len(pictures) for pictures in carriers])
    model = Model.fit(csr_array((np.ones(len(rows)), (rows, columns))), _CONFIDENCE, centre=False)
    groups = []
    for feature in propose_from_weights(model, threshold=_WEIGHT_COSINE):
        members = [(common[each][1], carriers[each]) for each in sorted(feature.variables)]
        pairs = [pair for pair in combinations(members, 2) if _mean_the_same(index, *pair)]
        if names := dict.fromkeys(name for pair in pairs for name, _ in pair):
            groups.append(list(names))
    return groups[:count]


def _mean_the_same(index: Index, first: tuple[str, Ids], second: tuple[str, Ids]) -> bool:
    keys = sorted(key_of(name) for name, _ in (first, second))
    is_family = keys[1].startswith(keys[0] + LEVEL)
    overlap = np.isin(second[1], first[1]).mean()
    if is_family or overlap > _MOST_OVERLAP:
        return False
    with index.current():
        catalogue = index.catalogue
        samples = [catalogue.sample(own, _PICTURES_COMPARED) for _, own in (first, second)]
        centres = np.array([catalogue.codes[sample].points.mean(axis=0) for sample in samples])
    if _cosine(centres) < _CONTENT_COSINE:
        return False
    known, names = index.phrases.stored([leaf_of(key) for key in keys])
    return not known.all() or _cosine(index.phrases.distinctive(names)) >= _NAME_COSINE


def _cosine(pair: Floats) -> float:
    return float(np.dot(*unit(pair)))
