"""The pairwise statistics that are all the IPM and the RLN know of the data (chapter 3)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.urqe.fitted.table import Sparse, Table


@dataclass(frozen=True)
class Moments:
    """C = XᵀX and the means μ. With the unit feature eliminated, P becomes S = C − m·μμᵀ."""

    table: Table
    frequencies: Floats  # μ
    products: Floats | None  # C, or None if its columns are to come from the table on demand
    centre: bool

    @classmethod
    def of(cls, table: Table, centre: bool, on_demand: bool) -> "Moments":
        if np.isnan(table.values.data).any():
            return cls(table, *_pairwise_complete(table), centre)
        frequencies = _ratio(table.repeats @ table.values, table.repeats.sum())
        products = None if on_demand else _products(table)
        return cls(table, frequencies, products, centre)

    @cached_property
    def count(self) -> float:
        return float(self.table.repeats.sum())

    @cached_property
    def baseline(self) -> Floats:
        """The estimates when there is no evidence."""
        return self.frequencies if self.centre else np.zeros_like(self.frequencies)

    def columns(self, chosen: Integers) -> "Floats | Sparse":
        """C[:, chosen]."""
        if self.products is not None:
            return self.products[:, chosen]
        values = self.table.values
        return sparse.csr_array(values.T @ values[:, chosen])

    def scatter(self) -> Floats:
        """The whole of S, dense."""
        products = dense(self.columns(np.arange(self.table.size)))
        return products - self.count * np.outer(self.baseline, self.baseline)


def dense(matrix: "Floats | Sparse") -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _ratio(totals: Floats, counts: Any) -> Floats:
    """totals / counts, and 0 where nothing was counted."""
    ratio: Floats = np.divide(totals, counts, out=np.zeros(totals.shape), where=counts > 1e-9)
    return ratio


def _products(table: Table) -> Floats:
    """Σ min(f_i, f_j) over the records (5.5), which for 0/1 values is XᵀX."""
    values, repeats = table.values, table.repeats
    if np.all(values.data == 1):
        return dense(table.pair_sums(repeats))
    size = values.shape[1]
    by_row = values.tocsr()
    products = np.zeros((size, size))
    for variable in range(size):
        span = slice(values.indptr[variable], values.indptr[variable + 1])
        records = values.indices[span]
        others = by_row[records].tocoo()
        lesser = np.minimum(others.data, values.data[span][others.row])
        products[variable] = np.bincount(others.col, lesser * repeats[records][others.row], size)
    return products


def _pairwise_complete(table: Table) -> tuple[Floats, Floats]:
    """μ and C when values are missing: each pair is measured on the records that have both (5.2.2).

    Pairs measured on different records can contradict each other, so S is replaced by the nearest
    matrix without negative eigenvalues.
    """
    repeats = table.repeats
    count = repeats.sum()
    is_missing = np.isnan(table.values.data)
    known, missing = table.values.copy(), table.values.copy()
    known.data[is_missing] = 0.0
    missing.data = is_missing.astype(float)
    known.eliminate_zeros()
    missing.eliminate_zeros()

    gaps = repeats @ missing
    pair_counts = count - gaps[:, None] - gaps[None, :] + _products(Table(missing, repeats))
    lost = dense(known.T @ (sparse.diags_array(repeats) @ missing))
    pair_means = _ratio((repeats @ known)[:, None] - lost, pair_counts)
    pair_products = _ratio(_products(Table(known, repeats)), pair_counts)
    covariance = pair_products - pair_means * pair_means.T

    eigenvalues, axes = np.linalg.eigh(covariance)
    covariance = (axes * np.maximum(eigenvalues, 0.0)) @ axes.T
    frequencies = pair_means.diagonal().copy()
    return frequencies, count * (covariance + np.outer(frequencies, frequencies))
