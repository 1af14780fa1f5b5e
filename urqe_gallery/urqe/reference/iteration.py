"""The RLN run as the thesis runs it, a node at a time: short enough to check the rest against.

Updating in place makes every step lower yᵀQy, so σ can be 1.
"""

import warnings

import numpy as np
from scipy import sparse

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.urqe.fitted.table import Sparse

# A nearly singular network creeps towards its stable state (3.2.5); this is where patience ends.
MOST_SWEEPS = 10_000


def pull(
    weights: Sparse, bias: Floats, start: Floats, hidden: Integers, bounded: bool, threshold: float
) -> Floats:
    """Each hidden node takes the weighted sum of the others (3.20), until none moves."""
    by_row = sparse.csr_array(weights)
    values = start.copy()
    for _ in range(MOST_SWEEPS):
        before = values.copy()
        for node in hidden:
            span = slice(by_row.indptr[node], by_row.indptr[node + 1])
            total = bias[node] + by_row.data[span] @ values[by_row.indices[span]]
            values[node] = _bound(total, bounded)
        if np.abs(values - before).max(initial=0.0) <= threshold:
            return values
    return _still_moving(values)


def push(
    weights: Sparse, bias: Floats, start: Floats, hidden: Integers, bounded: bool, threshold: float
) -> Floats:
    """Each hidden node sends on its change (3.49), once that exceeds the threshold."""
    by_column = sparse.csc_array(weights)
    sent = start.copy()
    totals = bias + weights @ sent
    for _ in range(MOST_SWEEPS):
        values = sent.copy()
        values[hidden] = _bound(totals[hidden], bounded)
        due = np.flatnonzero(np.abs(values - sent) > threshold)
        if len(due) == 0:
            return values
        for node in due:
            change = _bound(totals[node], bounded) - sent[node]
            span = slice(by_column.indptr[node], by_column.indptr[node + 1])
            totals[by_column.indices[span]] += change * by_column.data[span]
            sent[node] += change
    return _still_moving(sent)


def _bound(values: Floats, bounded: bool) -> Floats:
    """Equation 3.50."""
    return values.clip(0.0, 1.0) if bounded else values


def _still_moving(values: Floats) -> Floats:
    message = "the network has not come to rest; raise the confidence, or use method='ipm'"
    warnings.warn(message, RuntimeWarning, stacklevel=2)
    return values
