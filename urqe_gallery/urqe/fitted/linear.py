"""The iterative linear solve that large problems share."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from urqe_gallery.arrays import Floats

# Relative residual at which to stop: far below any difference between probabilities that matters.
TOLERANCE = 1e-9


def conjugate_gradient(
    multiply: Callable[[Floats], Floats], diagonal: Floats, target: Floats
) -> Floats:
    """Solve A·x = target, for a positive definite A known by its products and its diagonal."""
    shape = (len(target), len(target))
    matrix = LinearOperator(shape, multiply, dtype=np.float64)
    scaling = LinearOperator(shape, lambda vector: vector / diagonal, dtype=np.float64)
    solution: Floats = cg(matrix, target, rtol=TOLERANCE, M=scaling)[0]
    return solution
