"""The IPM on a table's moments, for one set of evidence functions."""

from functools import cached_property

import numpy as np

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.urqe.fitted.linear import conjugate_gradient
from urqe_gallery.urqe.fitted.moments import Moments, dense
from urqe_gallery.urqe.ipm import Ipm

# With more evidence functions than this, a sparse block is cheaper to iterate on than to factorise.
DIRECT_EVIDENCE = 400


class Conditional:
    def __init__(self, moments: Moments, ridge: float, known: Integers) -> None:
        self._moments = moments
        self._ridge = ridge
        self._known = known
        self.means = moments.baseline[known]
        self._columns = moments.columns(known)
        self._block = self._columns[known]

    def __call__(self, values: Floats) -> tuple[Floats, Floats]:
        """All the estimates, and the weight of each evidence function."""
        moments = self._moments
        weights = self._solve(values - self.means)
        centring = moments.count * (self.means @ weights)
        estimates = moments.baseline * (1.0 - centring) + self._columns @ weights
        estimates[self._known] = values
        return estimates, weights

    @cached_property
    def ipm(self) -> Ipm:
        ipm = Ipm()
        ipm.extend(self.covariances(self._known), self._ridge)
        return ipm

    def covariances(self, functions: Integers) -> Floats:
        """S[functions, E]."""
        totals = self._moments.count * self._moments.baseline[functions]
        return dense(self._columns[functions]) - np.outer(totals, self.means)

    def _solve(self, surprises: Floats) -> Floats:
        block, means, ridge = self._block, self.means, self._ridge
        if isinstance(block, np.ndarray) or len(means) <= DIRECT_EVIDENCE:
            return self.ipm.solve(surprises)
        totals = self._moments.count * means
        return conjugate_gradient(
            lambda vector: block @ vector - totals * (means @ vector) + ridge * vector,
            block.diagonal() - totals * means + ridge,
            surprises,
        )
