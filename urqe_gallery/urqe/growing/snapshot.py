"""A `Factor`, or any such dataclass of arrays, as named plain arrays, and back."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.urqe.growing.factor import Factor

# Raise this whenever a field or a constant of the factor changes: old snapshots are then refused.
VERSION = 1


def to_arrays(factor: Factor) -> dict[str, NDArray[Any]]:
    return {"version": np.array(VERSION), **flatten(factor, "")}


def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> Factor:
    if "version" not in arrays or not np.array_equal(arrays["version"], VERSION):
        raise ValueError(f"these arrays are not a model snapshot of version {VERSION}")
    with suppress(IndexError):
        factor: Factor = restore(Factor(ridge=0.0), arrays, "")
        if _is_consistent(factor):
            return factor
    raise ValueError("the snapshot's arrays do not belong together")


def flatten(part: Any, name: str) -> dict[str, NDArray[Any]]:
    if not is_dataclass(part):
        return {name: np.array(part)}
    arrays: dict[str, NDArray[Any]] = {}
    for field in fields(part):
        arrays |= flatten(getattr(part, field.name), f"{name}.{field.name}".lstrip("."))
    return arrays


def restore(blank: Any, arrays: Mapping[str, NDArray[Any]], name: str) -> Any:
    """Something of the same make as `blank`, filled from the arrays."""
    if is_dataclass(blank) and not isinstance(blank, type):
        parts = [
            restore(getattr(blank, field.name), arrays, f"{name}.{field.name}".lstrip("."))
            for field in fields(blank)
        ]
        return type(blank)(*parts)
    if name not in arrays:
        raise ValueError(f"the snapshot lacks {name}")
    array = np.require(arrays[name], requirements=["C", "W", "E"])
    wanted = np.asarray(blank)
    if (array.dtype, array.ndim, array.shape[1:]) != (wanted.dtype, wanted.ndim, wanted.shape[1:]):
        raise ValueError(f"the snapshot's {name} has the wrong type or shape")
    return array if array.ndim else array.item()


def _is_consistent(factor: Factor) -> bool:
    """Whether every index is in range, since the compiled loops do not check."""
    records = factor.records
    node_count = len(records.variables)
    by_node = [factor.nodes, factor.entries, factor.stale, factor.diagonal, records.ties]
    by_node += [factor.readers.spans, records.holders.spans]
    indices = [(factor.nodes, node_count)]
    for lists, limit in [
        (factor.readers, node_count),
        (records.members, node_count),
        (records.holders, len(records.keys)),
    ]:
        indices += [(lists.items, max(limit, 1)), (lists.spans, len(lists.items) + 1)]
    return (
        min(map(len, by_node)) >= node_count
        and len(records.members.spans) >= len(records.keys)
        and all(array.view(np.uint32).max(initial=0) < limit for array, limit in indices)
    )
