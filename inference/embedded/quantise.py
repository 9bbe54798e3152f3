"""8-bit weights for 8-bit activations.

A few activation channels are hundreds of times larger than the rest, and rounding a token to 8 bits
would erase the rest. So both sides of each product are first turned by the same block Hadamard
rotation, which leaves the product unchanged and spreads those channels over their block.
"""

import math

import numpy as np

ROTATION_BLOCK = 64


def rotation(width: int) -> np.ndarray:
    block = math.gcd(width, ROTATION_BLOCK)
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < block:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return matrix / np.float32(math.sqrt(block))


def quantise(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From [outputs, inputs]: rotated int8 [inputs, outputs], and a scale for each output."""
    turn = rotation(weight.shape[1])
    turned = (weight.astype(np.float32).reshape(-1, len(turn)) @ turn).reshape(weight.shape)
    scale = np.maximum(np.maximum(turned.max(axis=1), -turned.min(axis=1)), 1e-12) / 127
    turned /= scale[:, None]
    return np.ascontiguousarray(np.rint(turned, out=turned).astype(np.int8).T), scale
