"""Lays token sequences out as one tree, so that there is no padding and a shared start is computed once."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

# The CPU's matrix kernels are compiled and kept for each shape, so shapes should be few.
_LENGTH_MULTIPLE = 16


@dataclass(frozen=True)
class Pack:
    tokens: torch.Tensor
    positions: torch.Tensor
    visible: torch.Tensor  # [node, node]: a node sees itself and its ancestors
    paths: list[torch.Tensor]  # each sequence's nodes


def pack(sequences: Sequence[Sequence[int]]) -> Pack:
    nodes: dict[tuple[int, int], int] = {}
    paths = []
    for sequence in sequences:
        path = [-1]
        for token in sequence:
            path.append(nodes.setdefault((path[-1], token), len(nodes)))
        paths.append(torch.tensor(path[1:]))
    size = len(nodes) + -len(nodes) % _LENGTH_MULTIPLE
    tokens, positions = torch.zeros(2, size, dtype=torch.long)
    visible = torch.eye(size, dtype=torch.bool)
    for sequence, nodes_of in zip(sequences, paths, strict=True):
        tokens[nodes_of] = torch.tensor(sequence)
        positions[nodes_of] = torch.arange(len(sequence))
        visible[nodes_of[:, None], nodes_of] = torch.ones(len(sequence), len(sequence)).tril().bool()
    return Pack(tokens, positions, visible, paths)
