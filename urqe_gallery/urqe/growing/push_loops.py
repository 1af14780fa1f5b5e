"""The compiled thresholded push (3.2.6), run on the factor G so that Q = GᵀG is never formed."""

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.jit import compiled

UNREACHED, FREE, HELD = 0, 1, 2


@compiled
def direct_column(
    source: int,
    member_spans: Integers,
    members: Integers,
    slots: Integers,
    ridge: float,
    states: Integers,
    reached: Integers,
    values: Floats,
) -> int:
    """Hold the source at 1, and whatever shares a record with it at C_ij / (C_jj + r).

    That is the IPM's answer (3.12), which no push can improve on. Returns the number reached.
    """
    count = 0
    for slot in slots:
        for position in range(member_spans[slot, 0], member_spans[slot, 1]):
            node = members[position]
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
    sending: int,
    senders: Integers,
    threshold: float,
    changes: Floats,
    states: Integers,
    residuals: Floats,
) -> tuple[int, float]:
    """Keep the senders whose change exceeds a raised threshold; return their number and slope."""
    kept = 0
    slope = 0.0
    for index in range(sending):
        node = senders[index]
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
    nodes: Integers,
    entries: Floats,
    diagonal: Floats,
    reader_spans: Integers,
    readers: Integers,
    weakest: float,
    threshold: float,
    floor: float,
    budget: int,
    states: Integers,
    reached: Integers,
    values: Floats,
    residuals: Floats,
    changes: Floats,
    row_changes: Floats,
    senders: Integers,
    rows: Integers,
    listed: Integers,
) -> int:
    """Spread the `count` held values by equation 3.49, a round at a time.

    A free node is owed `residual / diagonal`, and sends that when it exceeds the threshold. All
    that are due send together, with the σ that lowers yᵀQy most. So the rounds come to an end,
    and the answer does not depend on how the nodes are numbered. A round that would read more than
    `budget` rows is tried again at twice the threshold.

    Returns how many nodes are held or come to `floor`; they are left first in `reached`, with
    their answers in `values`. All else is left zero for the next call.
    """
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
            sending, slope = _still_due(sending, senders, threshold, changes, states, residuals)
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
