"""Array types and small array tools that all packages share."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.signedinteger[Any]]
Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]
Scalar = TypeVar("Scalar", bound=np.generic)

# `best` estimates its threshold from every 17th value; a prime does not resonate with the data.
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
    shape = [have if have >= need else need + need // 8 + 2 for have, need in axes]
    larger = np.zeros((*shape, *array.shape[len(least) :]), array.dtype)
    larger[tuple(slice(length) for length in array.shape)] = array
    return larger


def unit(vectors: Floats) -> Floats:
    """The vectors of the last axis, scaled to length 1. One of length 0 stays so."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def sigmoid(values: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * values)
    return chances


def either(first: Floats, second: Floats | float) -> Floats:
    """The chance of at least one of two independent things."""
    return first + second * (1 - first)
