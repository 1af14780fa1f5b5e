"""Array types and small array tools that the package shares."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]
Scalar = TypeVar("Scalar", bound=np.generic)

# Where the best of a long array begin is guessed from every so many. A prime meets no pattern.
_STRIDE = 17


def best(values: Floats, count: int) -> Ids:
    """The positions of the `count` highest finite values, in no order."""
    floor = -np.inf
    if count >= _STRIDE and len(values) > 2 * _STRIDE * count:
        rank = 2 * count // _STRIDE + 8
        floor = np.partition(values[::_STRIDE], -rank)[-rank]
    above = np.flatnonzero(values > floor)
    if len(above) < count:
        above = np.flatnonzero(values > -np.inf)
    if len(above) <= count:
        return above
    return above[np.argpartition(values[above], -count)[len(above) - count :]]


def grown(array: NDArray[Scalar], *least: int) -> NDArray[Scalar]:
    """The array, or a copy padded with zeros, whose first axes are at least so long."""
    if all(have >= need for have, need in zip(array.shape, least, strict=False)):
        return array
    # Room to spare, so that growing one step at a time copies seldom.
    axes = zip(array.shape, least, strict=False)
    shape = [have if have >= need else need + need // 8 + 32 for have, need in axes]
    larger = np.zeros((*shape, *array.shape[len(least) :]), array.dtype)
    larger[tuple(slice(length) for length in array.shape)] = array
    return larger


def parse_ids(joined: str | None) -> Ids:
    """Read SQL's `group_concat`, which is many times faster than a row for each id."""
    return np.fromstring(joined or "", np.int64, sep=",")


def sigmoid(values: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * values)
    return chances


def either(first: Floats, second: Floats | float) -> Floats:
    """The chance of at least one of two independent things."""
    return first + second * (1 - first)
