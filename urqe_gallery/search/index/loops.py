"""The compiled inner loops of ranking. Importing this loads numba, so import it late."""

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.arrays import Floats, Ids
from urqe_gallery.jit import compiled
from urqe_gallery.search.index.sizes import CODE_SIZE, PALETTE_SIZE
from urqe_gallery.urqe import Ipm, varied_order

Bytes = NDArray[np.int8]
# Queries come widened, which saves the loop from doing it for every picture.
Shorts = NDArray[np.int16]
Queries = tuple[Shorts, Floats, float]  # Their values and scales, and the first one's offset.
Library = tuple[Bytes, Floats, Floats]  # The fields of its `Codes`.


@compiled
def dot(codes: Bytes, row: int, others: Bytes | Shorts, other: int) -> np.float32:
    """Takes whole arrays, since threads would contend for the reference count of a row's view."""
    # Held to 32 bits at each step, so that the compiler uses the CPU's byte instructions.
    total = np.int32(0)
    for i in range(CODE_SIZE):
        total = np.int32(total + np.int32(codes[row, i]) * np.int32(others[other, i]))
    return np.float32(total)


@compiled
def products(
    queries: Shorts, query_scale: Floats, codes: Bytes, scale: Floats, rows: Ids
) -> Floats:
    result = np.empty((len(queries), len(rows)), np.float32)
    for position, row in enumerate(rows):
        for query in range(len(queries)):
            result[query, position] = (
                dot(codes, row, queries, query) * scale[row] * query_scale[query]
            )
    return result


@compiled
def lengths(codes: Bytes, scale: Floats, rows: Ids) -> Floats:
    """Never quite 0."""
    result = np.empty(len(rows), np.float32)
    for position, row in enumerate(rows):
        result[position] = np.sqrt(dot(codes, row, codes, row)) * scale[row] + 1e-12
    return result


@compiled
def sum_directions(codes: Bytes, rows: Ids, groups: Ids, count: int) -> Floats:
    sums = np.zeros((count, CODE_SIZE), np.float32)
    for position, row in enumerate(rows):
        scale, group = 1 / np.sqrt(dot(codes, row, codes, row)), groups[position]
        for i in range(CODE_SIZE):
            sums[group, i] += scale * codes[row, i]
    return sums


@compiled
def scan(sums: Queries, library: Library, known: Floats, out: Floats, start: int, end: int) -> None:
    """One pass over some rows, for all queries. A picture known to be -inf is not read."""
    (queries, query_scale, offset), (codes, scale, fade) = sums, library
    for row in range(start, end):
        if known[row] == -np.inf:
            out[:, row] = -np.inf
            continue
        product = dot(codes, row, queries, 0) * scale[row] * query_scale[0]
        out[0, row] = known[row] + fade[row] * (offset + product)
        for query in range(1, len(queries)):
            out[query, row] = dot(codes, row, queries, query) * scale[row] * query_scale[query]


@compiled
def add_links(starts: Ids, targets: Ids, strengths: Floats, weights: Floats, out: Floats) -> None:
    """Add each mark's links, times its weight, to the entries of their pictures."""
    for mark, weight in enumerate(weights):
        for link in range(starts[mark], starts[mark + 1]):
            out[targets[link]] += weight * strengths[link]


@compiled
def links_to(starts: Ids, targets: Ids, strengths: Floats, pictures: Ids) -> Floats:
    """Marks × pictures of the links' strengths. Each mark's targets are in ascending order."""
    result = np.zeros((len(starts) - 1, len(pictures)))
    for mark in range(len(starts) - 1):
        for column, picture in enumerate(pictures):
            low, high = starts[mark], starts[mark + 1]
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if targets[middle] < picture else (low, middle)
            if low < starts[mark + 1] and targets[low] == picture:
                result[mark, column] = strengths[low]
    return result


@compiled
def stack_leaders(
    codes: Bytes, palettes: Bytes, least_cosine: float, most_distance: float, reach: int, most: int
) -> Ids:
    """For each row, the first of the last `reach` leaders that it nearly equals, or itself.

    Stops at the row that makes `most` leaders.
    """
    leader_of = np.arange(len(codes))
    leaders = np.zeros(most, np.int64)
    count = 0
    for row in range(len(codes)):
        for leader in leaders[max(0, count - reach) : count]:
            apart = np.int32(0)
            for i in range(PALETTE_SIZE):
                step = np.int32(np.int32(palettes[row, i]) - np.int32(palettes[leader, i]))
                apart = np.int32(apart + step * step)
            if apart > most_distance**2:
                continue
            squares = dot(codes, row, codes, row) * dot(codes, leader, codes, leader)
            if dot(codes, row, codes, leader) > least_cosine * np.sqrt(squares):
                leader_of[row] = leader
                break
        if leader_of[row] == row:
            leaders[count] = row
            count += 1
            if count == most:
                return leader_of[: row + 1]
    return leader_of


def warm_up() -> None:
    """Compile every loop, or load it from the cache, for the types that searches use."""
    code, query = np.ones((1, CODE_SIZE), np.int8), np.ones((1, CODE_SIZE), np.int16)
    one, row = np.ones(1, np.float32), np.zeros(1, np.int64)
    products(query, one, code, one, row)
    lengths(code, one, row)
    sum_directions(code, row, row, 1)
    scan((query, one, 1.0), (code, one, one), one, one[None], 0, 1)
    add_links(np.zeros(2, np.int64), row, one, one, one)
    links_to(row, row, one, row)
    Ipm().extend(np.ones((1, 1)), 1.0)
    varied_order(one, one, one[None], 1, 1.0)
    stack_leaders(code, code, 1.0, 1.0, 1, 1)
