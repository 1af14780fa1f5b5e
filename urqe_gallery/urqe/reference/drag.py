"""Learning the weights from the records by descent with drag (3.2.2, 3.4.1)."""

import numpy as np

from urqe_gallery.arrays import Floats
from urqe_gallery.urqe.fitted.moments import Moments
from urqe_gallery.urqe.fitted.rln import DenseNetwork
from urqe_gallery.urqe.fitted.table import Table

# Descent ends when no weight moves by more than this, or after this many steps.
STEP_TOLERANCE = 1e-10
MOST_STEPS = 20_000
# The same for filling in missing values and learning again; three places is what data can tell.
REFILL_TOLERANCE = 1e-4
MOST_REFILLS = 100


def learn(table: Table, centre: bool, tau: float, psi: float) -> tuple[Moments, DenseNetwork]:
    """The weights at which equation 3.32 comes to rest, and the moments they were learned from."""
    moments = Moments.of(table, centre, on_demand=False)
    weights = _descend(moments.scatter(), tau, psi, np.zeros((table.size, table.size)))
    if np.isnan(table.values.data).any():
        for _ in range(MOST_REFILLS):
            moments = _refilled(moments, weights, tau)
            previous, weights = weights, _descend(moments.scatter(), tau, psi, weights)
            if np.abs(weights - previous).max() < REFILL_TOLERANCE:
                break
    return moments, DenseNetwork(weights, moments.baseline)


def _descend(scatter: Floats, tau: float, psi: float, weights: Floats) -> Floats:
    """Equation 3.32 with momentum. Its sum over the records is S − ωS, so they are read once."""
    rate = 1.0 / (np.linalg.eigvalsh(scatter).max(initial=0.0) + tau)
    ahead = weights
    run = 0
    for _ in range(MOST_STEPS):
        errors = scatter - ahead @ scatter
        moved: Floats = ahead + rate * (errors - tau * ahead)
        moved -= moved.clip(-rate * psi, rate * psi)  # ψ drags a weight to zero, never past it.
        np.fill_diagonal(moved, 0.0)  # 3.34
        step = moved - weights
        if np.abs(moved - ahead).max(initial=0.0) < STEP_TOLERANCE:
            return moved
        is_overshooting = np.vdot(moved - ahead, step) < 0
        run = 0 if is_overshooting else run + 1
        weights = moved
        ahead = moved + step * run / (run + 3)
    return weights


def _refilled(moments: Moments, weights: Floats, tau: float) -> Moments:
    """The moments once each missing value is replaced by the network's estimate of it.

    Estimates vary less than real values, which alone would inflate the weights round after round;
    so the variance that they lack is added back.
    """
    table, baseline = moments.table, moments.baseline
    scatter = moments.scatter()
    unexplained = (scatter.diagonal() - (weights * scatter).sum(axis=1) + tau) / moments.count
    rows = table.values.toarray()
    lacking = np.zeros_like(weights)
    patterns, pattern_of_row = np.unique(np.isnan(rows), axis=0, return_inverse=True)
    for number, is_missing in enumerate(patterns):
        records = np.flatnonzero(pattern_of_row == number)
        among_missing = np.ix_(is_missing, is_missing)
        response = np.linalg.inv(np.eye(is_missing.sum()) - weights[among_missing])
        inputs = np.nan_to_num(rows[records] - baseline) @ weights[is_missing].T
        rows[np.ix_(records, is_missing)] = baseline[is_missing] + inputs @ response.T
        lacking[among_missing] += table.repeats[records].sum() * response * unexplained[is_missing]
    products = (rows.T * table.repeats) @ rows + (lacking + lacking.T) / 2
    return Moments(table, table.repeats @ rows / moments.count, products, moments.centre)
