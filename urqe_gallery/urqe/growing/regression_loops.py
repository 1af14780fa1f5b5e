"""Compiled loops that compute rows of the sparse factor G from the records.

A row of `nodes` holds a node, then its parents, then zeros.
"""

import numpy as np

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.jit import compiled
from urqe_gallery.urqe.growing.lists import ListArrays

# A node in more records than this is a hub. Walking a hub's records for every row that has it as
# a parent would be quadratic, so its pair counts are looked up by bisection and remembered.
HUB_COUNT = 96
REMEMBERED_PAIRS = 65521  # A prime, so that pairs scatter over the table.

Order = tuple[Integers, Integers, Integers]  # Each node's count, tie-break key and variable.


@compiled
def _precedes(a: int, b: int, counts: Integers, ties: Integers, variables: Integers) -> bool:
    """The order of the nodes: most chosen first, then by tie-break key, then by number."""
    if counts[a] != counts[b]:
        return bool(counts[a] > counts[b])
    if ties[a] != ties[b]:
        return bool(ties[a] < ties[b])
    return bool(variables[a] < variables[b])


@compiled
def choose_parents(
    nodes: Integers, by_slot: ListArrays, by_node: ListArrays, order: Order, ridge: float
) -> None:
    """Fill each row with the earlier nodes j of highest C_ij / sqrt(C_jj + r), best first."""
    (member_spans, members), (holder_spans, holders) = by_slot, by_node
    counts, ties, variables = order
    width = nodes.shape[1]
    together = np.zeros(len(counts), np.int32)
    candidates = np.zeros(len(counts), np.int32)
    scores = np.zeros(width, np.float64)
    for row in range(len(nodes)):
        node = nodes[row, 0]
        found = 0
        for held in range(holder_spans[node, 0], holder_spans[node, 1]):
            slot = holders[held]
            for position in range(member_spans[slot, 0], member_spans[slot, 1]):
                other = members[position]
                if together[other] == 0:
                    candidates[found] = other
                    found += 1
                together[other] += 1
        filled = 1
        for index in range(found):
            other = candidates[index]
            score = float(together[other]) ** 2 / (counts[other] + ridge)
            together[other] = 0
            if not _precedes(other, node, counts, ties, variables):
                continue
            place = filled
            while place > 1 and score >= scores[place - 1]:
                rival = nodes[row, place - 1]
                if score == scores[place - 1] and _precedes(rival, other, counts, ties, variables):
                    break
                if place < width:
                    nodes[row, place] = rival
                    scores[place] = scores[place - 1]
                place -= 1
            if place < width:
                nodes[row, place] = other
                scores[place] = score
                filled = min(filled + 1, width)


@compiled
def _shared_records(rare: int, common: int, holder_spans: Integers, holders: Integers) -> int:
    """C for one pair: each record of the rarer node is sought among those of the other."""
    shared = 0
    low = holder_spans[common, 0]
    stop = holder_spans[common, 1]
    for held in range(holder_spans[rare, 0], holder_spans[rare, 1]):
        high = stop
        while low < high:
            middle = (low + high) // 2
            if holders[middle] < holders[held]:
                low = middle + 1
            else:
                high = middle
        if low < stop and holders[low] == holders[held]:
            shared += 1
    return shared


@compiled
def _regress(block: Floats, size: int, solution: Floats) -> None:
    """(e₀ − w) / sqrt(d), for node 0 on the rest, by elimination in the lower triangle."""
    for pivot in range(size - 1, 0, -1):
        for a in range(pivot):
            ratio = block[pivot, a] / block[pivot, pivot]
            if ratio != 0.0:
                for b in range(a + 1):
                    block[a, b] -= ratio * block[pivot, b]
    solution[0] = 1.0 / np.sqrt(block[0, 0])
    for pivot in range(1, size):
        total = 0.0
        for a in range(pivot):
            total += block[pivot, a] * solution[a]
        solution[pivot] = -total / block[pivot, pivot]


@compiled
def regress_on_parents(
    nodes: Integers, lists: ListArrays, counts: Integers, slots: int, ridge: float, centring: float
) -> Floats:
    """The rows of G, from so many `slots`. `centring` is 1/m, or 0 to leave C uncentred."""
    holder_spans, holders = lists
    entries = np.zeros(nodes.shape, np.float32)
    width = nodes.shape[1]
    block = np.zeros((width, width), np.float64)
    solution = np.zeros(width, np.float64)
    remembered = np.zeros((REMEMBERED_PAIRS, 2), np.int64)
    # For each record, a chain of the row's nodes met in it so far. Visit 0 ends a chain.
    last_visit = np.zeros(slots, np.int32)
    visits = np.zeros((width * HUB_COUNT + 1, 3), np.int64)  # slot, place, previous visit
    for row in range(len(nodes)):
        size = 0
        visited = 0
        while size < width and counts[nodes[row, size]] > 0:
            node = nodes[row, size]
            for place in range(size):
                rare, common = nodes[row, place], node
                block[size, place] = -centring * counts[rare] * counts[common]
                if counts[rare] > counts[common]:
                    rare, common = common, rare
                if counts[common] > HUB_COUNT:
                    pair = rare * len(counts) + common
                    line = pair % REMEMBERED_PAIRS
                    if remembered[line, 0] != pair:
                        remembered[line, 0] = pair
                        remembered[line, 1] = _shared_records(rare, common, holder_spans, holders)
                    block[size, place] += remembered[line, 1]
            block[size, size] = counts[node] * (1.0 - centring * counts[node]) + ridge
            if counts[node] <= HUB_COUNT:
                for held in range(holder_spans[node, 0], holder_spans[node, 1]):
                    slot = holders[held]
                    visit = last_visit[slot]
                    visited += 1
                    visits[visited, 0] = slot
                    visits[visited, 1] = size
                    visits[visited, 2] = visit
                    last_visit[slot] = visited
                    while visit:
                        block[size, visits[visit, 1]] += 1.0
                        visit = visits[visit, 2]
            size += 1
        for visit in range(1, visited + 1):
            last_visit[visits[visit, 0]] = 0
        _regress(block, size, solution)
        for place in range(size):
            entries[row, place] = solution[place]
    return entries
