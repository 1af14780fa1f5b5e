"""Sparse RLN weights that are sure to converge, kept up to date as records come and go.

The exact Q = (C + rI)⁻¹ is dense. Here each node is regressed on a few *parents* that come before
it in a fixed order, giving weights w and a residual d. Its row of G is (e − w) / sqrt(d), and
Q = GᵀG (a factorised sparse approximate inverse). Whatever the rows hold, yᵀQy cannot be negative,
so an iteration that lowers it comes to rest even while some rows are out of date.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from urqe_gallery.arrays import Floats, Integers, Mask, grown
from urqe_gallery.urqe.growing.lists import Lists, distinct, pack, without
from urqe_gallery.urqe.growing.records import Records

# Enough to hold a typical search whole; the cost of a row grows with the cube of this.
PARENTS = 32
# The push treats a smaller regression weight as zero (3.2.6). Otherwise every click would walk
# through all the pictures of a common keyword, to move each by next to nothing.
WEAKEST_WEIGHT = 1e-3
# The push reports an indirect value only from this share of the threshold; less is noise
# beside what the threshold leaves unsent.
REPORTED_SHARE = 0.1
# Rows refreshed at once beyond those of a changed record's members: about 15 ms of work.
PROMPT_ROWS = 1500
# In a hurry, more members' rows than this wait too. The direct column needs none of them.
HURRIED_ROWS = 2500
# Rows refreshed in one go, to bound the memory that a bulk load takes.
BATCH_ROWS = 32768


@dataclass
class Factor:
    """The records, and the rows of G that follow from them. All arrays are indexed by node."""

    ridge: float
    centring: float = 0.0  # 1/m to work on S = C − m·μμᵀ, 0 to work on C
    records: Records = field(default_factory=Records)
    nodes: Integers = field(default_factory=lambda: np.zeros((1, PARENTS + 1), np.int32))
    entries: Floats = field(default_factory=lambda: np.zeros((1, PARENTS + 1), np.float32))
    stale: Mask = field(default_factory=lambda: np.zeros(1, bool))
    # These two serve the push, and so leave out weak entries.
    diagonal: Floats = field(default_factory=lambda: np.zeros(1))  # of Q
    readers: Lists = field(default_factory=Lists)  # node -> the rows it has an entry in

    def __post_init__(self) -> None:
        self._scratch = _Scratch(0)

    def change(
        self, records: Mapping[int, Sequence[int]], ties: Mapping[int, int], hurry: bool = False
    ) -> None:
        """Change the records, and refresh their members' rows; the others' too if they are few."""
        moved, old_counts, edited = self.records.change(records, ties)
        touched = distinct(np.concatenate([moved, self.records.members.gather(edited)[1]]))
        # A node chosen more often than one that moved comes earlier, so its row cannot change.
        counts = np.maximum(old_counts, self.records.holders.sizes(moved))
        companions = self.records.companions(moved, counts)
        node_count = len(self.records.variables)
        self.nodes = grown(self.nodes, node_count)
        self.entries = grown(self.entries, node_count)
        self.stale = grown(self.stale, node_count)
        self.diagonal = grown(self.diagonal, node_count)
        self.readers.reserve(node_count)

        self.stale[companions] = True
        if hurry and len(touched) > HURRIED_ROWS:
            self.stale[touched] = True
            return
        self.stale[touched] = False
        waiting = np.flatnonzero(self.stale)
        if len(waiting) <= max(PROMPT_ROWS, len(touched)):
            touched = np.concatenate([touched, waiting])
        self._refresh(touched)

    def settle(self, limit: int | None = None) -> None:
        self._refresh(np.flatnonzero(self.stale)[:limit])

    def spread(self, variable: int, threshold: float, budget: int) -> tuple[Integers, Floats]:
        """Clamp one variable to 1 and push; the variables reached, in order, and their values."""
        records = self.records
        source = records.node(variable)
        slots = records.holders[source]
        if len(slots) == 0:
            return np.zeros(0, np.int64), np.zeros(0)
        from urqe_gallery.urqe.growing.push_loops import direct_column, push

        if len(self._scratch.reach[0]) <= len(self.nodes):
            self._scratch = _Scratch(len(self.nodes) + 1)
        _, nodes, values = reach = self._scratch.reach
        factor = (self.nodes, self.entries, self.diagonal, self.readers.arrays)
        limits = (WEAKEST_WEIGHT, threshold, REPORTED_SHARE * threshold, budget)
        count = direct_column(source, records.members.arrays, slots, self.ridge, reach)
        count = push(count, factor, limits, reach, self._scratch.workings)

        reached = nodes[:count]
        others = reached[reached != source]
        others = others[np.argsort(records.variables[others])]
        answers = values[others]
        values[reached] = 0.0
        return records.variables[others], answers

    def triplets(self) -> tuple[Floats, Integers, Integers]:
        """The entries of G, with the variable of each one's row and column."""
        rows, places = np.nonzero(self.entries)
        variables = self.records.variables
        return self.entries[rows, places], variables[rows], variables[self.nodes[rows, places]]

    def _refresh(self, rows: Integers) -> None:
        for start in range(0, len(rows), BATCH_ROWS):
            batch = rows[start : start + BATCH_ROWS]
            nodes, entries = self._regressions(batch)
            before = self._count_in_diagonal(batch, -1.0)
            self.nodes[batch] = nodes
            self.entries[batch] = entries
            after = self._count_in_diagonal(batch, 1.0)
            self.readers.edit(without(before, after), without(after, before))
            self.stale[batch] = False

    def _regressions(self, rows: Integers) -> tuple[Integers, Floats]:
        from urqe_gallery.urqe.growing.regression_loops import choose_parents, regress_on_parents

        records = self.records
        holders = records.holders.arrays
        counts = records.holders.spans[:, 1] - records.holders.spans[:, 0]
        nodes = np.zeros((len(rows), PARENTS + 1), np.int32)
        nodes[:, 0] = rows
        order = (counts, records.ties, records.variables)
        choose_parents(nodes, records.members.arrays, holders, order, self.ridge)
        slots = len(records.keys)
        return nodes, regress_on_parents(nodes, holders, counts, slots, self.ridge, self.centring)

    def _count_in_diagonal(self, rows: Integers, sign: float) -> Integers:
        """Add or subtract these rows' share of `diagonal`; return their links for `readers`."""
        entries = self.entries[rows].astype(np.float64)
        is_strong = (np.abs(entries) >= WEAKEST_WEIGHT * entries[:, :1]) & (entries != 0)
        columns = self.nodes[rows][is_strong]
        np.add.at(self.diagonal, columns, sign * entries[is_strong] ** 2)
        return pack(columns, np.repeat(rows, is_strong.sum(axis=1)))


class _Scratch:
    """The push's arrays. It cleans up after itself, so a call costs only what it reaches."""

    def __init__(self, size: int) -> None:
        self.reach = (np.zeros(size, np.int8), np.zeros(size, np.int32), np.zeros(size))
        residuals, changes, row_changes = (np.zeros(size) for _ in range(3))
        senders, rows = (np.zeros(size, np.int32) for _ in range(2))
        listed = np.zeros(size, np.int8)
        self.workings = (residuals, changes, row_changes, senders, rows, listed)
