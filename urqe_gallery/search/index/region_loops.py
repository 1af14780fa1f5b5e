"""The compiled loops of regions and things. Importing this loads numba, so import it late."""

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.arrays import Floats, Ids
from urqe_gallery.jit import compiled


@compiled
def look_up(rows: NDArray[np.uint8], table: Floats) -> Floats:
    """For each row, its first byte times the sum of the others' entries in the table."""
    sums = np.empty(rows.shape[:2], np.float32)
    for picture in range(rows.shape[0]):
        for row in range(rows.shape[1]):
            total = np.float32(0)
            for i in range(len(table)):
                total += table[i, rows[picture, row, i + 1]]
            sums[picture, row] = total * rows[picture, row, 0]
    return sums


@compiled
def add_things(
    entries: NDArray[np.uint16], starts: NDArray[np.int32], things: Ids, table: Floats, out: Floats
) -> None:
    """Add `table[i, level]` to each picture that lists `things[i]`. `out` has a row a block."""
    for block in range(len(entries)):
        for i, thing in enumerate(things):
            for entry in range(starts[block, thing], starts[block, thing + 1]):
                out[block, entries[block, entry] >> 4] += table[i, entries[block, entry] & 15]


def warm_up() -> None:
    """Compile both loops, or load them from the cache, for the types that searches use."""
    table = np.zeros((0, 0), np.float32)
    look_up(np.frombuffer(b"", np.uint8).reshape(0, 0, 0), table)
    add_things(table.astype(np.uint16), table.astype(np.int32), np.zeros(0, np.int64), table, table)
