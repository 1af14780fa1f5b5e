"""The Recurrent Linear Network (3.2): its weights, and its stable state found directly (3.24).

With Q = (S + r·I)⁻¹, equation 3.19 becomes ω_ij = −Q_ij / Q_ii for every node at once.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.urqe.fitted.linear import conjugate_gradient
from urqe_gallery.urqe.fitted.moments import Moments
from urqe_gallery.urqe.fitted.table import Sparse, SparseColumns
from urqe_gallery.urqe.growing.factor import Factor

# Multiplying out GᵀG links every two parents of a node, mostly by next to nothing. Beyond this many
# weights, those below SMALLEST_WEIGHT are left out of ω (3.2.6).
WEIGHT_BUDGET = 4_000_000
SMALLEST_WEIGHT = 0.01
# Rows of ω multiplied out in one go, to bound memory.
BLOCK_ROWS = 4096


@dataclass(frozen=True)
class DenseNetwork:
    weights: Floats
    baseline: Floats

    @classmethod
    def exact(cls, moments: Moments, ridge: float) -> "DenseNetwork":
        identity = np.eye(moments.table.size)
        precision = np.linalg.inv(moments.scatter() + ridge * identity)
        return cls(identity - precision / precision.diagonal()[:, None], moments.baseline)

    def stable_state(self, known: Integers, values: Floats) -> tuple[Floats, Floats]:
        """All the estimates, and by how much each evidence value exceeds its input."""
        hidden = np.setdiff1d(np.arange(len(self.baseline)), known)
        shifts = np.zeros(len(self.baseline))
        shifts[known] = values - self.baseline[known]
        system = np.eye(len(hidden)) - self.weights[np.ix_(hidden, hidden)]
        shifts[hidden] = np.linalg.solve(system, self.weights[hidden] @ shifts)
        return self.baseline + shifts, shifts[known] - self.weights[known] @ shifts


class SparseNetwork:
    """The network of Q = GᵀG, indexed by variable."""

    def __init__(self, factor: Factor, baseline: Floats) -> None:
        entries, rows, columns = factor.triplets()
        shape = (len(baseline), len(baseline))
        self.baseline = baseline
        self.factor = sparse.csr_array((entries.astype(float), (rows, columns)), shape=shape)
        self._diagonal = self.factor.power(2).sum(axis=0)
        self._diagonal[self._diagonal == 0] = 1.0  # A variable in no record has no links.

    @cached_property
    def _scaled(self) -> Sparse:
        """Times G, this is ω with −1 on the diagonal."""
        return sparse.csr_array(sparse.diags_array(-1.0 / self._diagonal) @ self.factor.T)

    def weight_columns(self, variables: Integers) -> SparseColumns:
        """ω[:, variables], in full and without computing the rest."""
        links = (self._scaled @ self.factor[:, variables]).tocoo()
        apart = links.row != variables[links.col]
        triplets = (links.data[apart], (links.row[apart], links.col[apart]))
        return sparse.csc_array(triplets, shape=links.shape)

    @cached_property
    def weights(self) -> Sparse:
        in_use = np.flatnonzero(np.diff(self.factor.indptr))
        blocks = []
        multiplied = 0
        for rows in np.array_split(in_use, len(in_use) // BLOCK_ROWS + 1):
            blocks.append(self._scaled[rows] @ self.factor)
            multiplied += blocks[-1].nnz
            if multiplied > WEIGHT_BUDGET:
                _drop_small(blocks[-1])
        stacked = sparse.csr_array(sparse.vstack(blocks, format="csr"))
        if multiplied > WEIGHT_BUDGET:
            _drop_small(stacked)
        links = stacked.tocoo()
        rows = in_use[links.row]
        apart = rows != links.col
        triplets = (links.data[apart], (rows[apart], links.col[apart]))
        return sparse.csr_array(triplets, shape=self.factor.shape)

    def stable_state(self, known: Integers, values: Floats) -> tuple[Floats, Floats]:
        """All the estimates, and by how much each evidence value exceeds its input."""
        is_hidden = np.ones(len(self.baseline))
        is_hidden[known] = 0.0
        shifts: Floats = np.zeros(len(self.baseline))
        shifts[known] = values - self.baseline[known]
        shifts = shifts + conjugate_gradient(
            lambda vector: is_hidden * self._times_precision(vector),
            self._diagonal,
            -is_hidden * self._times_precision(shifts),
        )
        return self.baseline + shifts, (self._times_precision(shifts) / self._diagonal)[known]

    def _times_precision(self, vector: Floats) -> Floats:
        product: Floats = self.factor.T @ (self.factor @ vector)
        return product


Network = DenseNetwork | SparseNetwork


def similar_pairs(
    network: Network, variables: Integers, threshold: float, fewest_weights: int
) -> list[tuple[int, int, float]]:
    """Pairs whose outgoing weights have a cosine (4.8) of at least `threshold`, closest first.

    The two weights between a pair are left out of its cosine. Each would face the other's
    self-weight of zero, and so make two variables look less alike the more they go together.
    """
    if isinstance(network, SparseNetwork):
        columns = network.weight_columns(variables)
    else:
        columns = sparse.csc_array(network.weights[:, variables])
    has_enough = np.diff(columns.indptr) >= fewest_weights
    variables = variables[has_enough]
    columns = columns[:, np.flatnonzero(has_enough)]

    products = sparse.coo_array(sparse.triu(columns.T @ columns, k=1))
    if products.nnz == 0:
        return []
    first, second = products.row, products.col
    squares = columns.power(2).sum(axis=0)
    between = sparse.csr_array(columns)[variables]
    first_squares = squares[first] - between[second, first] ** 2
    second_squares = squares[second] - between[first, second] ** 2
    lengths = np.sqrt(np.maximum(first_squares * second_squares, np.finfo(float).eps ** 2))
    cosines = np.minimum(products.data / lengths, 1.0)

    close = np.flatnonzero(cosines >= threshold)
    close = close[np.lexsort((second[close], first[close], -cosines[close]))]
    return [(int(variables[first[i]]), int(variables[second[i]]), float(cosines[i])) for i in close]


def _drop_small(weights: Sparse) -> None:
    weights.data[np.abs(weights.data) < SMALLEST_WEIGHT] = 0.0
    weights.eliminate_zeros()
