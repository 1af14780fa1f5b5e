"""A graph's matrix products, in float32 or in int8. Each takes and gives float32."""

import platform
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.models.runtime import BF16, F32, Node, compile_graph, constant, has_bf16, ops

Matrix = NDArray[np.float32]

_BLOCK = 64
# Weights are quantised so many rows at a time, which stay in the processor's cache.
_CACHED_ROWS = 64
_LIMIT = np.float32(127)
# GELU's gate, less a half, as an odd polynomial that ends at 0 and 1. This minimax fit is within
# .001 of GELU, far below a quantisation step, and takes a third of the time.
_GELU_REACH = 3.375
_GELU_TERMS = np.array([0.39425228, -5.9951355e-2, 6.7811357e-3, -4.2454914e-4, 1.0953324e-5], "f")


class Product(Protocol):
    @property
    def between(self) -> Node:
        """The type of the small products of attention."""

    def __call__(self, tokens: Node, *, is_rotated: bool = False) -> Callable[[Matrix], Node]:
        """A function that multiplies the tokens by a matrix's transpose.

        It comes in two steps so that several matrices share the work of quantising the tokens.
        Tokens that come from `rotated` weights say so.
        """

    def rotated(self, weights: Matrix) -> Matrix:
        """The weights or bias of a layer, changed so that its output needs no rotation."""

    def gelu(self, tokens: Node) -> Node: ...


class InFloat32:
    between = F32

    def __call__(self, tokens: Node, *, is_rotated: bool = False) -> Callable[[Matrix], Node]:
        return lambda matrix: ops.matmul(tokens, constant(matrix), False, True)

    def rotated(self, weights: Matrix) -> Matrix:
        return weights

    def gelu(self, tokens: Node) -> Node:
        return ops.gelu(tokens, "TANH")


@dataclass(frozen=True)
class InInt8:
    """Scales are per token and per matrix row, with no calibration.

    A few outlier channels would leave the others only a few quantisation levels. So both operands
    get the same Hadamard rotation, which spreads the outliers and leaves the product unchanged.

    Without the VNNI instructions, two neighbouring products are summed in 16 bits. So that they
    cannot overflow, the sum of each pair of weights must then fit in eight bits too.
    """

    between: Node
    has_vnni: bool

    @cached_property
    def _rotation(self) -> Node:
        return ops.constant(_hadamard(), self.between)

    def __call__(self, tokens: Node, *, is_rotated: bool = False) -> Callable[[Matrix], Node]:
        rotated = ops.convert(tokens, self.between)
        if not is_rotated:
            blocks = ops.reshape(rotated, np.array([1, -1, _BLOCK]), False)
            rotated = ops.matmul(blocks, self._rotation, False, True)
            rotated = ops.reshape(rotated, np.array(tokens.shape), False)
        peaks = ops.convert(ops.reduce_max(ops.abs(rotated), np.array([2]), True), F32)
        levels = _levels(ops.multiply(ops.convert(rotated, F32), ops.divide(_LIMIT, peaks)))

        def times(matrix: Matrix) -> Node:
            whole, steps = _quantised(matrix, self.has_vnni)
            return ops.multiply(_integer_product(levels, whole, steps / _LIMIT), peaks)

        return times

    def rotated(self, weights: Matrix) -> Matrix:
        blocks = weights.reshape(len(weights) // _BLOCK, _BLOCK, -1)
        return (_hadamard() @ blocks).reshape(weights.shape)

    def gelu(self, tokens: Node) -> Node:
        near = ops.clamp(tokens, -_GELU_REACH, _GELU_REACH)
        square, (*lower, gate) = ops.multiply(near, near), _GELU_TERMS
        for term in reversed(lower):
            gate = ops.add(ops.multiply(square, gate), term)
        return ops.multiply(tokens, ops.add(ops.multiply(near, gate), np.float32(0.5)))


def int8_here() -> InInt8 | None:
    """None for a processor on which whole numbers are no faster than float32, or not exact.

    OpenVINO does not say whether it uses VNNI, so the largest weights of either kind are tried.
    """
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return None
    first = np.random.default_rng(0).integers(1, 128, (_BLOCK, _BLOCK // 2, 1), np.int8)
    pairs = np.dstack([first, 127 - first + 1]).reshape(_BLOCK, _BLOCK)
    has_vnni = _is_exact(np.full_like(pairs, 127))
    return InInt8(BF16 if has_bf16() else F32, has_vnni) if has_vnni or _is_exact(pairs) else None


def _is_exact(whole: NDArray[np.int8]) -> bool:
    ones = np.ones(whole.shape, np.float32)

    def build() -> tuple[Node, Node]:
        source = ops.parameter([1, *ones.shape], F32)
        return source, _integer_product(_levels(source), whole, 2 * ones[:, :1])

    sums = compile_graph(build, 1, "dynamic").infer([_LIMIT * ones[None]])[0]
    return np.allclose(sums, 2 * _LIMIT * whole.sum(axis=1), rtol=1e-5)


def _levels(scaled: Node) -> Node:
    """The tokens as whole numbers, laid out as a picture that is one row high."""
    levels = ops.fake_quantize(scaled, -_LIMIT - 1, _LIMIT, -_LIMIT - 1, _LIMIT, 256)
    row = ops.reshape(levels, np.array([1, *scaled.shape]), False)
    return ops.transpose(row, np.array([0, 3, 1, 2]))


def _integer_product(levels: Node, whole: NDArray[np.int8], steps: Matrix) -> Node:
    """OpenVINO multiplies in integers when it finds `_levels` and converted int8 constants.

    It is a 1 × 1 convolution, since a matrix product takes twice as long without VNNI.
    """
    rows = ops.multiply(ops.convert(constant(whole[..., None, None]), F32), steps[..., None, None])
    sums = ops.convolution(levels, rows, [1, 1], [0, 0], [0, 0], [1, 1])
    sums = ops.transpose(sums, np.array([0, 2, 3, 1]))
    return ops.reshape(sums, np.array([1, -1, len(whole)]), False)


def _quantised(matrix: Matrix, has_vnni: bool) -> tuple[NDArray[np.int8], Matrix]:
    """The rotated rows as integers, and the step of each."""
    whole, steps = np.empty(matrix.shape, np.int8), np.empty((len(matrix), 1), np.float32)
    for first in range(0, len(matrix), _CACHED_ROWS):
        some = slice(first, first + _CACHED_ROWS)
        rows = (matrix[some].reshape(-1, _BLOCK) @ _hadamard().T).reshape(-1, matrix.shape[1])
        bounded = rows if has_vnni else np.hstack([rows, rows[:, ::2] + rows[:, 1::2]])
        steps[some] = np.abs(bounded).max(axis=1, keepdims=True) / _LIMIT
        whole[some] = np.rint(rows / steps[some])
    return whole, steps


@cache
def _hadamard() -> Matrix:
    """An orthogonal matrix of ±1/8, which bfloat16 holds exactly.

    Its columns' signs are scrambled. Else the all-ones row turns a block's mean into an outlier.
    """
    index = np.arange(_BLOCK)
    # A bent Boolean function: its signs correlate equally little with every Hadamard row.
    scramble = np.bitwise_count(index & (index >> 3))
    parity = (np.bitwise_count(index[:, None] & index) + scramble) % 2
    return np.asarray(np.where(parity, -1, 1) / _BLOCK**0.5, np.float32)
