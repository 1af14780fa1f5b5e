"""Keeping a direct solver's estimates between 0 and 1 (3.3.1)."""

from collections.abc import Callable

import numpy as np

from urqe_gallery.arrays import Floats, Integers

Solve = Callable[[Integers, Floats], tuple[Floats, Floats]]

# Oversteps this small are rounding error.
SLACK = 1e-9
# Exchanging all wrong nodes at once takes a few rounds but can cycle; one at a time cannot.
BOLD_ROUNDS = 20
MOST_ROUNDS = 2000


def solve_bounded(solve: Solve, known: Integers, values: Floats) -> Floats:
    """Make evidence of each estimate that leaves [0, 1], and solve again.

    A node is let go once the others would draw it back inside. That makes the answer the very one
    that bounding at every iteration (3.50) converges to.
    """
    estimates, _ = solve(known, values)
    is_held = np.zeros(len(estimates), bool)
    is_wrong = np.abs(estimates - 0.5) > 0.5 + SLACK
    for attempt in range(MOST_ROUNDS):
        wrong = np.flatnonzero(is_wrong)
        if len(wrong) == 0:
            break
        is_held[wrong if attempt < BOLD_ROUNDS else wrong[:1]] ^= True
        held = np.flatnonzero(is_held)
        limits = np.round(estimates[held].clip(0.0, 1.0))
        estimates, support = solve(np.concatenate([known, held]), np.concatenate([values, limits]))
        is_wrong = np.abs(estimates - 0.5) > 0.5 + SLACK
        is_wrong[held] = support[len(known) :] * (limits - 0.5) > SLACK * np.abs(support).max()
    return estimates.clip(0.0, 1.0)
