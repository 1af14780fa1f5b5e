"""The compiled loops of `ipm.py`."""

import numpy as np

from urqe_gallery.arrays import Floats, Ids
from urqe_gallery.jit import compiled


@compiled
def extend_whitener(
    whitener: Floats, covariance: Floats, ridge: Floats, first: int, size: int
) -> None:
    """Fill rows `first` to `size` of the lower triangular W, with WᵀW = (covariance + ridge)⁻¹."""
    for new in range(first, size):
        row, given = whitener[new], covariance[new]
        row[:] = 0.0
        variance = given[new]
        for old in range(new):
            earlier = whitener[old]
            explained = 0.0
            for i in range(old + 1):
                explained += earlier[i] * given[i]
            for i in range(old + 1):
                row[i] -= explained * earlier[i]
            variance -= explained * explained
        row[new] = 1.0
        # A thresholded push can make the variance negative. Its size then counts as extra ridge.
        row /= np.sqrt(abs(variance) + ridge[new])


@compiled
def pick_in_turn(
    order_by: Floats, scores: Floats, covariance: Floats, ridge: float, share: float, count: int
) -> Ids:
    """Each pick adds one column to a Cholesky factorisation of the covariance."""
    size = len(scores)
    lowered = np.zeros(size, scores.dtype)
    columns = np.zeros((count, size), scores.dtype)
    picks = np.zeros(count, np.int64)
    is_picked = np.zeros(size, np.bool_)
    for turn in range(count):
        pick = -1
        for i in range(size):
            is_better = pick < 0 or order_by[i] - lowered[i] > order_by[pick] - lowered[pick]
            if is_better and not is_picked[i]:
                pick = i
        picks[turn] = pick
        is_picked[pick] = True
        column = columns[turn]
        for i in range(size):
            column[i] = covariance[pick, i]
        for earlier in range(turn):
            overlap = columns[earlier, pick]
            for i in range(size):
                column[i] -= overlap * columns[earlier, i]
        spread = np.sqrt(max(column[pick], 0.0) + ridge)
        surprise = share * max(scores[pick] - lowered[pick], 0.0) / spread
        for i in range(size):
            column[i] /= spread
            lowered[i] += surprise * column[i]
    return picks
