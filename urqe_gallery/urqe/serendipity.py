"""Favouring what suits the user but is probably new to them (5.2.3)."""

import numpy as np
from numpy.typing import ArrayLike

from urqe_gallery.arrays import Floats


def serendipity(relevance: ArrayLike, known: ArrayLike) -> Floats:
    """Relevance times the chance of *not* being known; both are first bounded to [0, 1].

    Equation 5.6 as printed multiplies by the chance of being known, against its own argument.
    """
    relevance = np.asarray(relevance, float)
    known = np.asarray(known, float)
    if relevance.shape != known.shape:
        raise ValueError("relevance and known must have the same shape")
    scores: Floats = relevance.clip(0.0, 1.0) * (1.0 - known.clip(0.0, 1.0))
    return scores
