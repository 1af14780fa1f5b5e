"""The Inverse Probability Method (3.1)."""

import numpy as np

from urqe_gallery.urqe.fitted.linear import conjugate_gradient
from urqe_gallery.urqe.fitted.moments import Moments, dense
from urqe_gallery.urqe.growing.lists import Floats, Integers

# With more evidence functions than this, a sparse block is cheaper to iterate on than to factorise.
DIRECT_EVIDENCE = 400


class Ipm:
    """Equation 3.12 for one set E of evidence functions, with the confidence r of 3.57:

    y = μ + S[:,E] · (S[E,E] + r·I)⁻¹ · (x_E − μ_E)
    """

    def __init__(self, moments: Moments, ridge: float, known: Integers) -> None:
        self._moments = moments
        self._ridge = ridge
        self._known = known
        self._means = moments.baseline[known]
        self._columns = moments.columns(known)
        self._block = self._columns[known]

    def __call__(self, values: Floats) -> tuple[Floats, Floats]:
        """All the estimates, and how hard each evidence function is being held up."""
        moments = self._moments
        support = self._solve(values - self._means)
        centring = moments.count * (self._means @ support)
        estimates = moments.baseline * (1.0 - centring) + self._columns @ support
        estimates[self._known] = values
        return estimates, support

    def coefficients(self, hidden: int) -> Floats:
        """One row of Λ (3.11)."""
        moments = self._moments
        products = dense(self._columns[[hidden]])[0]
        return self._solve(products - moments.count * moments.baseline[hidden] * self._means)

    def _solve(self, target: Floats) -> Floats:
        block, means, ridge = self._block, self._means, self._ridge
        totals = self._moments.count * means
        if isinstance(block, np.ndarray) or len(means) <= DIRECT_EVIDENCE:
            scatter = dense(block) - np.outer(totals, means)
            return np.linalg.solve(scatter + ridge * np.eye(len(means)), target)
        return conjugate_gradient(
            lambda vector: block @ vector - totals * (means @ vector) + ridge * vector,
            block.diagonal() - totals * means + ridge,
            target,
        )
