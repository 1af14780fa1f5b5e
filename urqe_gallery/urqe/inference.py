"""From evidence to estimates, by any of the methods. Everything that needs scipy is behind this."""

from functools import cached_property
from typing import cast

import numpy as np
from scipy import sparse

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.urqe.fitted.linear import conjugate_gradient
from urqe_gallery.urqe.fitted.moments import Moments, dense
from urqe_gallery.urqe.fitted.rln import DenseNetwork, Network, SparseNetwork
from urqe_gallery.urqe.fitted.table import Sparse, Table
from urqe_gallery.urqe.growing.factor import Factor
from urqe_gallery.urqe.ipm import Ipm
from urqe_gallery.urqe.reference import iteration
from urqe_gallery.urqe.reference.bounds import Solve, solve_bounded

ITERATIONS = {"pull": iteration.pull, "push": iteration.push}
METHODS = ("rln", "ipm", *ITERATIONS)
# With more evidence functions than this, a sparse block is cheaper to iterate on than to factorise.
DIRECT_EVIDENCE = 400


class Conditional:
    """The IPM on a table's moments, for one set of evidence functions."""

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


class Inference:
    """One state of the data, and what is derived from it when first asked for."""

    def __init__(self, moments: Moments, ridge: float, learned: DenseNetwork | None = None) -> None:
        self.moments = moments
        self.ridge = ridge
        self._learned = learned

    @cached_property
    def factor(self) -> Factor:
        moments = self.moments
        factor = Factor(self.ridge, 1.0 / max(moments.count, 1.0) if moments.centre else 0.0)
        factor.change(moments.table.records(), {})
        return factor

    @classmethod
    def from_factor(cls, factor: Factor) -> "Inference":
        table = Table.from_records(factor.records)
        inference = cls(Moments.of(table, centre=False, on_demand=True), factor.ridge)
        inference.factor = factor
        return inference

    @cached_property
    def network(self) -> Network:
        if self._learned is not None:
            return self._learned
        if self.moments.products is None:
            return SparseNetwork(self.factor, self.moments.baseline)
        return DenseNetwork.exact(self.moments, self.ridge)

    @cached_property
    def weights(self) -> Sparse:
        return cast(Sparse, sparse.csr_array(self.network.weights))

    @cached_property
    def bias(self) -> Floats:
        bias: Floats = self.moments.baseline - self.weights @ self.moments.baseline
        return bias

    def given(self, known: Integers) -> Conditional:
        return Conditional(self.moments, self.ridge, known)

    def estimate(
        self, known: Integers, values: Floats, method: str, bounded: bool, threshold: float
    ) -> Floats:
        """An estimate for every feature function."""
        if method not in METHODS:
            raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
        if method in ITERATIONS:
            start = self.moments.baseline.copy()
            start[known] = values
            hidden = np.setdiff1d(np.arange(len(start)), known)
            return ITERATIONS[method](self.weights, self.bias, start, hidden, bounded, threshold)
        solve: Solve = self._solve_by_ipm if method == "ipm" else self.network.stable_state
        estimates = solve_bounded(solve, known, values) if bounded else solve(known, values)[0]
        estimates[known] = values
        return estimates

    def _solve_by_ipm(self, known: Integers, values: Floats) -> tuple[Floats, Floats]:
        return self.given(known)(values)
