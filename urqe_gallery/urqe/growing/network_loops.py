"""The compiled push of `network.py`: from variables to their records, and on to the members."""

import numpy as np

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.jit import compiled
from urqe_gallery.urqe.growing.lists import ListArrays


@compiled
def _degree(node: int, spans: Integers, holders: Integers, weights: Floats) -> float:
    total = 0.0
    for position in range(spans[node, 0], spans[node, 1]):
        total += weights[holders[position]]
    return total


@compiled
def spread(
    source: int,
    by_node: ListArrays,
    by_slot: ListArrays,
    weights: Floats,
    limits: tuple[float, float, float],
) -> tuple[Integers, Floats]:
    """All that are due send in the same round, so the answer does not depend on the numbering.

    The first round has no threshold. The work of the rest is bounded by `limits` alone.
    """
    (holder_spans, holders), (member_spans, members) = by_node, by_slot
    damping, least_to_record, least_to_node = limits
    # Each node's and slot's place in the lists below, from 1. Only what is reached is touched.
    place_of_node = np.zeros(len(holder_spans), np.int32)
    place_of_slot = np.zeros(len(member_spans), np.int32)
    nodes, values, unsent = [source], [0.0], [1.0]
    slots, received = [0][:0], [0.0][:0]
    place_of_node[source] = 1
    is_first, has_sent = True, True
    while has_sent:
        has_sent = False
        for place, node in enumerate(nodes):
            start, stop = holder_spans[node]
            if is_first or unsent[place] > least_to_record * (stop - start):
                share = unsent[place] / _degree(node, holder_spans, holders, weights)
                unsent[place], has_sent = 0.0, True
                for slot in holders[start:stop]:
                    if not place_of_slot[slot]:
                        slots.append(slot)
                        received.append(0.0)
                        place_of_slot[slot] = len(slots)
                    received[place_of_slot[slot] - 1] += share * weights[slot]
        for place, slot in enumerate(slots):
            start, stop = member_spans[slot]
            share = received[place] / (stop - start)
            if share > (0.0 if is_first else least_to_node):
                received[place] = 0.0
                for node in members[start:stop]:
                    if not place_of_node[node]:
                        nodes.append(node)
                        values.append(0.0)
                        unsent.append(0.0)
                        place_of_node[node] = len(nodes)
                    values[place_of_node[node] - 1] += share
                    unsent[place_of_node[node] - 1] += damping * share
        is_first = False
    degrees = np.array([_degree(node, holder_spans, holders, weights) for node in nodes])
    return np.array(nodes), np.array(values) * np.sqrt(degrees[0] / degrees)
