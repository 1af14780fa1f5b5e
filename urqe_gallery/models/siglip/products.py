"""A graph's matrix products at three precisions. Each takes and gives float32.

bfloat16 and int8 are only for processors with native bfloat16. Those also have the VNNI
instructions, without which sums of int8 products saturate.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.models.runtime import BF16, Node, ops

Matrix = NDArray[np.float32]
# Given the tokens, a function that multiplies them by a matrix's transpose. It comes in two steps
# so that the query, key and value matrices share the work of quantising the tokens.
Product = Callable[[Node], Callable[[Matrix], Node]]

_BLOCK = 64
_LIMIT = np.float32(127)


def in_float32(tokens: Node) -> Callable[[Matrix], Node]:
    return lambda matrix: ops.matmul(tokens, matrix, False, True)


def in_bf16(tokens: Node) -> Callable[[Matrix], Node]:
    narrow = ops.convert(tokens, BF16)
    return lambda matrix: ops.convert(ops.matmul(narrow, _bf16(matrix), False, True), np.float32)


def in_int8(tokens: Node) -> Callable[[Matrix], Node]:
    """Twice as fast as bfloat16. Scales are per token and per matrix row, with no calibration.

    A few outlier channels would leave the others only a few quantisation levels. So both operands
    get the same Hadamard rotation, which spreads the outliers and leaves the product unchanged.
    """
    rotation = _hadamard()
    blocks = ops.reshape(tokens, np.array([1, -1, _BLOCK]), False)
    rotated = ops.matmul(ops.convert(blocks, BF16), _bf16(rotation), False, True)
    rotated = ops.reshape(rotated, np.array(tokens.shape), False)
    peaks = ops.convert(ops.reduce_max(ops.abs(rotated), np.array([2]), True), np.float32)
    scaled = ops.multiply(ops.convert(rotated, np.float32), ops.divide(_LIMIT, peaks))
    # OpenVINO multiplies in integers when it finds this node and converted int8 constants.
    levels = ops.fake_quantize(scaled, -_LIMIT - 1, _LIMIT, -_LIMIT - 1, _LIMIT, 256)

    def times(matrix: Matrix) -> Node:
        matrix = (matrix.reshape(-1, _BLOCK) @ rotation.T).reshape(matrix.shape)
        steps = np.abs(matrix).max(axis=1, keepdims=True) / _LIMIT
        whole = ops.convert(ops.constant(np.rint(matrix / steps).astype(np.int8)), np.float32)
        rows = ops.multiply(whole, steps / _LIMIT)
        return ops.multiply(ops.matmul(levels, rows, False, True), peaks)

    return times


def _bf16(matrix: Matrix) -> Node:
    """Rounded to nearest here, since OpenVINO's own conversion is biased towards zero."""
    bits = (matrix.view(np.uint32) + 0x8000) & 0xFFFF0000
    return ops.constant(bits.view(np.float32), BF16)


def _hadamard() -> Matrix:
    """An orthogonal matrix of ±1/8, which bfloat16 holds exactly.

    Its columns' signs are scrambled. Else the all-ones row turns a block's mean into an outlier.
    """
    index = np.arange(_BLOCK)
    # A bent Boolean function: its signs correlate equally little with every Hadamard row.
    scramble = np.bitwise_count(index & (index >> 3))
    parity = (np.bitwise_count(index[:, None] & index) + scramble) % 2
    return np.asarray(np.where(parity, -1, 1) / _BLOCK**0.5, np.float32)
