"""A changing set of 0/1 records: the matrix X, held both by row and by column."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np

from urqe_gallery.arrays import Integers, grown
from urqe_gallery.urqe.growing.lists import Lists, distinct, pack, unpack, without

# Two small arrays are indexed by variable number; this keeps a mistaken number from filling memory.
VARIABLE_LIMIT = 2**28


@dataclass
class Records:
    """Callers name variables and records as they like; here they are dense *nodes* and *slots*.

    Node 0 stands for every variable not met yet, and is in no record.
    """

    variables: Integers = field(default_factory=lambda: np.full(1, -1, np.int64))  # by node
    ties: Integers = field(default_factory=lambda: np.zeros(1, np.int64))  # by node
    keys: Integers = field(default_factory=lambda: np.zeros(0, np.int64))  # by slot
    members: Lists = field(default_factory=Lists)  # slot -> nodes
    holders: Lists = field(default_factory=Lists)  # node -> slots

    def __post_init__(self) -> None:
        self.size = int(self.variables.max()) + 1
        self._nodes: Integers = grown(np.zeros(0, np.int32), self.size)
        self._counts: Integers = grown(np.zeros(0, np.int32), self.size)
        nodes = np.arange(1, len(self.variables))
        self._nodes[self.variables[nodes]] = nodes
        self._recount(nodes)

    @cached_property
    def _slots(self) -> dict[int, int]:
        return {key: slot for slot, key in enumerate(self.keys.tolist())}

    @property
    def counts(self) -> Integers:
        """How many records hold each variable."""
        return self._counts[: self.size]

    def node(self, variable: int) -> int:
        return int(self._nodes[variable]) if 0 <= variable < self.size else 0

    def nodes(self, variables: Integers) -> Integers:
        """Those of the variables that are known, as nodes."""
        return self._nodes[variables[variables < self.size]]

    def keys_of(self, variable: int) -> Integers:
        return np.sort(self.keys[self.slots_of(variable)])

    def variables_of(self, key: int) -> Integers:
        if key not in self._slots:
            return np.zeros(0, np.int64)
        return np.sort(self.variables[self.members[self._slots[key]]])

    def entries(self) -> tuple[Integers, Integers]:
        """The slot and the variable of every 1 in X."""
        slots, nodes = self.members.gather(np.arange(len(self.keys)))
        return slots, self.variables[nodes]

    def slots_of(self, variable: int) -> Integers:
        return self.holders[self.node(variable)]

    def change(
        self, records: Mapping[int, Sequence[int]], ties: Mapping[int, int]
    ) -> tuple[Integers, Integers, Integers]:
        """Apply the changes. Returns the nodes that moved, their old counts, and edited slots."""
        keys = _integers(records, "record keys")
        listed = _variables(chain.from_iterable(records.values()))
        tied = _variables(ties)
        tie_values = _integers(ties.values(), "ties")
        self._admit(np.concatenate([listed, tied]))
        slots = self._slots_for(keys)

        sizes = np.fromiter(map(len, records.values()), np.int64)
        before = pack(*self.members.gather(slots))
        after = distinct(pack(np.repeat(slots, sizes), self._nodes[listed]))
        removed = without(before, after)
        added = without(after, before)
        removed_slots, leaving = unpack(removed)
        added_slots, joining = unpack(added)
        tied_nodes = self._nodes[tied]
        retied = tied_nodes[self.ties[tied_nodes] != tie_values]
        self.ties[tied_nodes] = tie_values

        moved = distinct(np.concatenate([leaving, joining, retied]))
        old_counts = self.holders.sizes(moved)
        self.members.edit(removed, added)
        self.holders.edit(pack(leaving, removed_slots), pack(joining, added_slots))
        self._recount(moved)
        return moved, old_counts, distinct(np.concatenate([removed_slots, added_slots]))

    def companions(self, nodes: Integers, counts: Integers) -> Integers:
        """Whatever shares a record with one of `nodes` and has at most that one's count."""
        slots = self.holders.gather(nodes)[1]
        ceilings = np.zeros(len(self.keys), counts.dtype)
        np.maximum.at(ceilings, slots, np.repeat(counts, self.holders.sizes(nodes)))
        shared_slots, companions = self.members.gather(distinct(slots))
        return companions[self.holders.sizes(companions) <= ceilings[shared_slots]]

    def _admit(self, variables: Integers) -> None:
        self.size = max(self.size, int(variables.max(initial=-1)) + 1)
        self._nodes = grown(self._nodes, self.size)
        self._counts = grown(self._counts, self.size)
        new = distinct(variables[self._nodes[variables] == 0])
        self._nodes[new] = len(self.variables) + np.arange(len(new))
        self.variables = np.concatenate([self.variables, new])
        self.ties = grown(self.ties, len(self.variables))
        self.holders.reserve(len(self.variables))

    def _slots_for(self, keys: Integers) -> Integers:
        known = self._slots
        slots = np.array([known.setdefault(key, len(known)) for key in keys.tolist()], np.int64)
        self.keys = np.concatenate([self.keys, keys[slots >= len(self.keys)]])
        self.members.reserve(len(self.keys))
        return slots

    def _recount(self, nodes: Integers) -> None:
        self._counts[self.variables[nodes]] = self.holders.sizes(nodes)


def _integers(values: Iterable[int], what: str) -> Integers:
    array = np.array(list(values))
    if array.size and (array.ndim != 1 or not np.can_cast(array.dtype, np.int64)):
        raise ValueError(f"{what} must be integers that fit in 64 signed bits")
    return array.astype(np.int64)


def _variables(values: Iterable[int]) -> Integers:
    variables = _integers(values, "variables")
    if np.any((variables < 0) | (variables >= VARIABLE_LIMIT)):
        raise ValueError(f"variables must lie between 0 and {VARIABLE_LIMIT - 1}")
    return variables
