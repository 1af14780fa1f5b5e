"""The training data as one sparse table: records × (variables, then complex features)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.urqe.features import Feature
from urqe_gallery.urqe.growing.records import Records

Sparse: TypeAlias = "sparse.csr_array[np.float64, tuple[int, int]]"
SparseColumns: TypeAlias = "sparse.csc_array[Any]"


@dataclass(frozen=True)
class Table:
    values: SparseColumns  # between 0 and 1, or NaN where missing
    repeats: Floats  # how many times each record occurred

    @classmethod
    def from_rows(cls, rows: Any, repeats: Any, features: Sequence[Feature]) -> "Table":
        if not sparse.issparse(rows):
            rows = np.asarray(rows, float)
        if rows.ndim != 2:
            raise ValueError("rows must be a table of records × variables")
        values = sparse.csc_array(rows, dtype=float, copy=True)
        values.sum_duplicates()
        values.eliminate_zeros()
        if np.any((values.data < 0) | (values.data > 1)):
            raise ValueError("rows must hold values between 0 and 1, or NaN where one is missing")
        record_count = values.shape[0]
        repeats = np.ones(record_count) if repeats is None else np.asarray(repeats, float)
        if repeats.shape != (record_count,) or not np.all(np.isfinite(repeats) & (repeats >= 0)):
            raise ValueError("repeats must give each record a number that is not negative")
        return cls(_with_features(values, features), repeats)

    @classmethod
    def from_records(cls, records: Records) -> "Table":
        slots, variables = records.entries()
        in_use, rows = np.unique(slots, return_inverse=True)
        shape = (len(in_use), records.size)
        values = sparse.csc_array((np.ones(len(rows)), (rows, variables)), shape=shape)
        return cls(values, np.ones(len(in_use)))

    @property
    def size(self) -> int:
        return int(self.values.shape[1])

    @property
    def is_plain(self) -> bool:
        """Whether it holds only 0 and 1, each record once."""
        return bool(np.all(self.values.data == 1) and np.all(self.repeats == 1))

    def pair_sums(self, amounts: Floats) -> Sparse:
        """For each two functions, the sum of `amounts` over the records in which both hold."""
        known = self.values.copy()
        known.data = np.nan_to_num(known.data)
        return sparse.csr_array(known.T @ (sparse.diags_array(amounts) @ known))

    def pairs(self, size: int) -> tuple[Integers, Integers, Floats]:
        """The pairs of the first `size` functions that ever hold together, and how often."""
        upper = sparse.coo_array(sparse.triu(self.pair_sums(self.repeats)[:size, :size], k=1))
        return upper.row, upper.col, upper.data

    def records(self) -> dict[int, list[int]]:
        by_row = self.values.tocsr()
        members = np.split(by_row.indices, by_row.indptr[1:-1])
        return {row: variables.tolist() for row, variables in enumerate(members)}


def _with_features(values: SparseColumns, features: Sequence[Feature]) -> SparseColumns:
    columns = [values]
    for feature in features:
        if not isinstance(feature, Feature):
            raise ValueError(f"{feature!r} is not a feature; build one from And, Or and Not")
        if max(feature.variables) >= values.shape[1]:
            raise ValueError(f"{feature} names a variable that the rows do not have")
        column = feature.evaluate(partial(_column, values))
        columns.append(sparse.csc_array(column[:, None]))
    return sparse.csc_array(sparse.hstack(columns, format="csc"))


def _column(values: SparseColumns, variable: int) -> Floats:
    span = slice(values.indptr[variable], values.indptr[variable + 1])
    column = np.zeros(values.shape[0])
    column[values.indices[span]] = values.data[span]
    return column
