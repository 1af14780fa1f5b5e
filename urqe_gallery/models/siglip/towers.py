"""SigLIP 2's two transformers as OpenVINO graphs, built straight from the weights."""

from collections.abc import Callable

import numpy as np

from urqe_gallery.models.runtime import Node, ops
from urqe_gallery.models.siglip.products import InFloat32, Matrix, Product
from urqe_gallery.models.siglip.release import GRID, HEADS, LAYERS, NORM_EPSILON, PATCH, SIDE, WIDTH
from urqe_gallery.models.siglip.weights import Weights

_HEAD = "vision_model.head"
_HEAD_WIDTH = WIDTH // HEADS
_EXACT = InFloat32()


def picture_tower(weights: Weights, product: Product) -> tuple[Node, Node]:
    """The graph's input, a picture's patches, and its output: its embedding, then its regions'.

    The layers multiply by `product`. The patch embedding, the residual stream and the pooling
    stay float32: they cost little time, and rounding them costs accuracy.
    """
    patches = ops.parameter([1, (SIDE // PATCH) ** 2, 3 * PATCH**2], np.float32)
    # The patch convolution has no overlap, so it is one matrix product.
    filters = weights["vision_model.embeddings.patch_embedding.weight"].reshape(WIDTH, -1)
    bias = weights["vision_model.embeddings.patch_embedding.bias"]
    positions = weights["vision_model.embeddings.position_embedding.weight"]
    tokens = ops.add(_EXACT(patches)(filters), (positions + bias)[None])
    for number in range(LAYERS):
        tokens = _layer(tokens, weights, f"vision_model.encoder.layers.{number}", product)
    tokens = _norm(tokens, weights, "vision_model.post_layernorm")
    whole = _head(_pool(tokens, weights), weights, _EXACT)
    regions = _head(_pool_regions(tokens, weights, product), weights, product)
    return patches, ops.concat([whole, regions], 1)


def text_tower(weights: Weights, product: Product) -> tuple[Node, Node]:
    """The graph's input, a phrase's rows of the token table, and its output, the embedding."""
    positions = weights["text_model.embeddings.position_embedding.weight"]
    rows = ops.parameter([1, *positions.shape], np.float32)
    tokens = ops.add(rows, positions[None])
    for number in range(LAYERS):
        tokens = _layer(tokens, weights, f"text_model.encoder.layers.{number}", product)
    last = ops.gather(tokens, np.array([len(positions) - 1]), np.array(1))
    last = _norm(last, weights, "text_model.final_layer_norm")
    return rows, _linear(last, weights, "text_model.head")


def _layer(tokens: Node, weights: Weights, name: str, product: Product) -> Node:
    normed = _norm(tokens, weights, f"{name}.layer_norm1")
    tokens = ops.add(tokens, _attention(normed, weights, f"{name}.self_attn", product))
    normed = _norm(tokens, weights, f"{name}.layer_norm2")
    return ops.add(tokens, _mlp(normed, weights, f"{name}.mlp", product))


def _attention(tokens: Node, weights: Weights, name: str, product: Product) -> Node:
    times = product(tokens)

    def heads(part: str, changed: Callable[[Matrix], Matrix] = lambda same: same) -> Node:
        matrix, bias = (changed(weights[f"{name}.{part}.{each}"]) for each in ("weight", "bias"))
        projected = ops.convert(ops.add(times(matrix), bias[None, None]), product.between)
        return ops.transpose(_reshape(projected, 1, -1, HEADS, _HEAD_WIDTH), np.array([0, 2, 1, 3]))

    queries = heads("q_proj", lambda own: own * np.float32(_HEAD_WIDTH**-0.5))
    # Not OpenVINO's fused attention node, which transposes the keys in a slow extra pass.
    logits = ops.matmul(queries, heads("k_proj"), False, True)
    # A block of the rotation is one head, so averaging over tokens commutes with it.
    mixed = ops.matmul(ops.softmax(logits, 3), heads("v_proj", product.rotated), False, False)
    mixed = _reshape(ops.transpose(mixed, np.array([0, 2, 1, 3])), 1, -1, WIDTH)
    projected = product(mixed, is_rotated=True)(weights[f"{name}.out_proj.weight"])
    return ops.add(projected, weights[f"{name}.out_proj.bias"][None, None])


def _pool(tokens: Node, weights: Weights) -> Node:
    """Attention pooling, with one learned query (the probe).

    The query is constant, so it is folded into the key matrix, and the value matrix is applied
    after the averaging: to 12 heads, not 196 tokens. The key bias cancels in softmax.
    """
    to_query, to_key, to_value = np.split(weights[f"{_HEAD}.attention.in_proj_weight"], 3)
    query_bias, _, value_bias = np.split(weights[f"{_HEAD}.attention.in_proj_bias"], 3)
    query = to_query @ weights[f"{_HEAD}.probe"].ravel() + query_bias
    query = query.reshape(HEADS, 1, _HEAD_WIDTH) / np.float32(_HEAD_WIDTH**0.5)
    probes = query @ to_key.reshape(HEADS, _HEAD_WIDTH, WIDTH)
    logits = ops.matmul(probes.reshape(1, HEADS, WIDTH), tokens, False, True)
    averages = ops.matmul(ops.softmax(logits, 2), tokens, False, False)
    to_value = to_value.reshape(HEADS, _HEAD_WIDTH, WIDTH)
    values = ops.matmul(_reshape(averages, HEADS, 1, WIDTH), to_value, False, True)
    return ops.add(_reshape(values, 1, 1, WIDTH), value_bias)


def _pool_regions(tokens: Node, weights: Weights, product: Product) -> Node:
    """The same for each region's own tokens, with even attention, which finds as much."""
    span = SIDE // PATCH // GRID
    squares = _reshape(tokens, GRID, span, GRID, span, WIDTH)
    means = _reshape(ops.reduce_mean(squares, np.array([1, 3]), False), 1, GRID**2, WIDTH)
    to_value = np.split(weights[f"{_HEAD}.attention.in_proj_weight"], 3)[2]
    value_bias = np.split(weights[f"{_HEAD}.attention.in_proj_bias"], 3)[2]
    return ops.add(product(means)(to_value), value_bias[None, None])


def _head(values: Node, weights: Weights, product: Product) -> Node:
    pooled = _linear(values, weights, f"{_HEAD}.attention.out_proj", product)
    normed = _norm(pooled, weights, f"{_HEAD}.layernorm")
    return ops.add(pooled, _mlp(normed, weights, f"{_HEAD}.mlp", product))


def _mlp(tokens: Node, weights: Weights, name: str, product: Product) -> Node:
    hidden = product.gelu(_linear(tokens, weights, f"{name}.fc1", product))
    return _linear(hidden, weights, f"{name}.fc2", product)


def _norm(tokens: Node, weights: Weights, name: str) -> Node:
    standard = ops.mvn(tokens, np.array([2]), True, NORM_EPSILON, "inside_sqrt")
    scaled = ops.multiply(standard, weights[f"{name}.weight"][None, None])
    return ops.add(scaled, weights[f"{name}.bias"][None, None])


def _linear(tokens: Node, weights: Weights, name: str, product: Product = _EXACT) -> Node:
    return ops.add(product(tokens)(weights[f"{name}.weight"]), weights[f"{name}.bias"][None, None])


def _reshape(node: Node, *shape: int) -> Node:
    return ops.reshape(node, np.array(shape), False)
