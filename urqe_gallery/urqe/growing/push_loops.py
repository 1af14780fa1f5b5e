"""The compiled thresholded push (3.2.6), run on the factor G so that Q = GᵀG is never formed."""

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.jit import compiled
from urqe_gallery.urqe.growing.lists import ListArrays

UNREACHED, FREE, HELD = 0, 1, 2

Reach = tuple[Integers, Integers, Floats]  # Each node's state; the nodes reached; their values.


@compiled
def direct_column(
    source: int, members: ListArrays, slots: Integers, ridge: float, reach: Reach
) -> int:
    """Hold the source at 1, and whatever shares a record with it at C_ij / (C_jj + r).

    That is the IPM's answer (3.12), which no push can improve on. Returns the number reached.
    """
    (member_spans, member_nodes), (states, reached, values) = members, reach
    count = 0
    for slot in slots:
        for position in range(member_spans[slot, 0], member_spans[slot, 1]):
            node = member_nodes[position]
            if states[node] == UNREACHED:
                states[node] = HELD
                reached[count] = node
                count += 1
            values[node] += 1.0
    for index in range(count):
        values[reached[index]] /= len(slots) + ridge
    values[source] = 1.0
    return count


@compiled
def _still_due(
    senders: Integers, threshold: float, changes: Floats, states: Integers, residuals: Floats
) -> tuple[int, float]:
    """Keep the senders whose change exceeds a raised threshold; return their number and slope."""
    kept = 0
    slope = 0.0
    for node in senders:
        if abs(changes[node]) > threshold:
            senders[kept] = node
            kept += 1
            slope += (states[node] == FREE) * changes[node] * residuals[node]
        else:
            changes[node] = 0.0
    return kept, slope


@compiled
def push(
    count: int,
    factor: tuple[Integers, Floats, Floats, ListArrays],
    limits: tuple[float, float, float, int],
    reach: Reach,
    workings: tuple[Floats, Floats, Floats, Integers, Integers, Integers],
) -> int:
    """Spread the `count` held values by equation 3.49, a round at a time.

    A free node is owed `residual / diagonal`, and sends that when it exceeds the threshold. All
    that are due send together, with the σ that lowers yᵀQy most. So the rounds come to an end,
    and the answer does not depend on how the nodes are numbered. A round that would read more than
    `budget` rows is tried again at twice the threshold.

    Returns how many nodes are held or come to `floor`; they are left first in `reached`, with
    their answers in `values`. All else is left zero for the next call.
    """
    nodes, entries, diagonal, (reader_spans, readers) = factor
    weakest, threshold, floor, budget = limits
    states, reached, values = reach
    residuals, changes, row_changes, senders, rows, listed = workings
    held = count
    sending = 0
    for index in range(held):
        node = reached[index]
        if values[node] > threshold:
            changes[node] = values[node]
            senders[sending] = node
            sending += 1
    slope = 0.0
    while sending:
        row_count = 0
        for index in range(sending):
            node = senders[index]
            for position in range(reader_spans[node, 0], reader_spans[node, 1]):
                row = readers[position]
                rows[row_count] = row
                row_count += 1 - listed[row]
                listed[row] = 1
            if row_count > budget:
                break

        if row_count > budget:
            for index in range(row_count):
                listed[rows[index]] = 0
            threshold *= 2
            sending, slope = _still_due(senders[:sending], threshold, changes, states, residuals)
            continue

        curvature = 0.0
        for index in range(row_count):
            row = rows[index]
            listed[row] = 0
            least = weakest * entries[row, 0]
            total = 0.0
            for place in range(nodes.shape[1]):
                entry = entries[row, place]
                total += (abs(entry) >= least) * entry * changes[nodes[row, place]]
            row_changes[index] = total
            curvature += total * total
        sigma = slope / curvature if slope else 1.0

        for index in range(sending):
            node = senders[index]
            if states[node] == FREE:
                values[node] += sigma * changes[node]
            changes[node] = 0.0
        for index in range(row_count):
            row = rows[index]
            least = weakest * entries[row, 0]
            sent = sigma * row_changes[index]
            for place in range(nodes.shape[1]):
                entry = entries[row, place]
                if abs(entry) < least:
                    continue
                node = nodes[row, place]
                residuals[node] -= entry * sent
                reached[count] = node
                count += states[node] == UNREACHED
                states[node] = max(states[node], FREE)

        sending = 0
        slope = 0.0
        for index in range(held, count):
            node = reached[index]
            if abs(residuals[node]) > threshold * diagonal[node]:
                changes[node] = residuals[node] / diagonal[node]
                slope += changes[node] * residuals[node]
                senders[sending] = node
                sending += 1

    kept = 0
    for index in range(count):
        node = reached[index]
        if index >= held:
            values[node] += residuals[node] / diagonal[node]
        if index < held or abs(values[node]) >= floor:
            reached[kept] = node
            kept += 1
        else:
            values[node] = 0.0
        residuals[node] = 0.0
        states[node] = UNREACHED
    return kept
