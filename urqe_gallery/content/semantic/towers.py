"""SigLIP 2's two transformers as OpenVINO graphs, built straight from the weights."""

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.content.semantic.release import (
    HEADS,
    LAYERS,
    NORM_EPSILON,
    PATCH,
    SIDE,
    TOKENS,
    WIDTH,
)
from urqe_gallery.content.semantic.runtime import Node, ops
from urqe_gallery.content.semantic.weights import Weights

_HEAD_WIDTH = WIDTH // HEADS


def picture_tower(weights: Weights) -> tuple[Node, Node]:
    """From a picture's patches to its meaning."""
    patches = ops.parameter([1, (SIDE // PATCH) ** 2, 3 * PATCH**2], np.float32)
    # The patch convolution has no overlap, so it is one matrix product.
    filters = weights["vision_model.embeddings.patch_embedding.weight"].reshape(WIDTH, -1)
    bias = weights["vision_model.embeddings.patch_embedding.bias"]
    positions = weights["vision_model.embeddings.position_embedding.weight"]
    tokens = ops.add(_affine(patches, filters, bias), positions[None])
    for number in range(LAYERS):
        tokens = _layer(tokens, weights, f"vision_model.encoder.layers.{number}")
    tokens = _norm(tokens, weights, "vision_model.post_layernorm")
    pooled = _pool(tokens, weights, "vision_model.head")
    normed = _norm(pooled, weights, "vision_model.head.layernorm")
    meaning = ops.add(pooled, _mlp(normed, weights, "vision_model.head.mlp"))
    return patches, meaning


def text_tower(weights: Weights) -> tuple[Node, Node]:
    """From a phrase's rows of the token table to its meaning."""
    rows = ops.parameter([1, TOKENS, WIDTH], np.float32)
    tokens = ops.add(rows, weights["text_model.embeddings.position_embedding.weight"][None])
    for number in range(LAYERS):
        tokens = _layer(tokens, weights, f"text_model.encoder.layers.{number}")
    last = ops.gather(tokens, np.array([TOKENS - 1]), np.array(1))
    last = _norm(last, weights, "text_model.final_layer_norm")
    return rows, _linear(last, weights, "text_model.head")


def _layer(tokens: Node, weights: Weights, name: str) -> Node:
    normed = _norm(tokens, weights, f"{name}.layer_norm1")
    tokens = ops.add(tokens, _attention(normed, weights, f"{name}.self_attn"))
    normed = _norm(tokens, weights, f"{name}.layer_norm2")
    return ops.add(tokens, _mlp(normed, weights, f"{name}.mlp"))


def _attention(tokens: Node, weights: Weights, name: str) -> Node:
    query, key, value = (
        _split_heads(_linear(tokens, weights, f"{name}.{part}_proj")) for part in "qkv"
    )
    mixed = ops.scaled_dot_product_attention(query, key, value)
    mixed = ops.transpose(mixed, np.array([0, 2, 1, 3]))
    return _linear(_reshape(mixed, 1, -1, WIDTH), weights, f"{name}.out_proj")


def _pool(tokens: Node, weights: Weights, name: str) -> Node:
    """Attention from one learned probe.

    The query is constant, so it is folded into the key matrix, and the value matrix is applied
    after the averaging: 12 rows go through it in place of 196. The key bias cancels in softmax.
    """
    to_query, to_key, to_value = np.split(weights[f"{name}.attention.in_proj_weight"], 3)
    query_bias, _, value_bias = np.split(weights[f"{name}.attention.in_proj_bias"], 3)
    query = to_query @ weights[f"{name}.probe"].ravel() + query_bias
    query = query.reshape(HEADS, 1, _HEAD_WIDTH) / np.float32(_HEAD_WIDTH**0.5)
    probes = query @ to_key.reshape(HEADS, _HEAD_WIDTH, WIDTH)
    logits = ops.matmul(probes.reshape(1, HEADS, WIDTH), tokens, False, True)
    averages = ops.matmul(ops.softmax(logits, 2), tokens, False, False)
    to_value = to_value.reshape(HEADS, _HEAD_WIDTH, WIDTH)
    values = ops.matmul(_reshape(averages, HEADS, 1, WIDTH), to_value, False, True)
    values = ops.add(_reshape(values, 1, 1, WIDTH), value_bias)
    return _linear(values, weights, f"{name}.attention.out_proj")


def _mlp(tokens: Node, weights: Weights, name: str) -> Node:
    hidden = ops.gelu(_linear(tokens, weights, f"{name}.fc1"), "TANH")
    return _linear(hidden, weights, f"{name}.fc2")


def _norm(tokens: Node, weights: Weights, name: str) -> Node:
    standard = ops.mvn(tokens, np.array([2]), True, NORM_EPSILON, "inside_sqrt")
    scaled = ops.multiply(standard, weights[f"{name}.weight"][None, None])
    return ops.add(scaled, weights[f"{name}.bias"][None, None])


def _linear(tokens: Node, weights: Weights, name: str) -> Node:
    return _affine(tokens, weights[f"{name}.weight"], weights[f"{name}.bias"])


def _affine(tokens: Node, matrix: NDArray[np.float32], bias: NDArray[np.float32]) -> Node:
    return ops.add(ops.matmul(tokens, matrix, False, True), bias[None, None])


def _split_heads(tokens: Node) -> Node:
    return ops.transpose(_reshape(tokens, 1, -1, HEADS, _HEAD_WIDTH), np.array([0, 2, 1, 3]))


def _reshape(node: Node, *shape: int) -> Node:
    return ops.reshape(node, np.array(shape), False)
