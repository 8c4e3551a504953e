"""Assigning blocks of rows to folds."""

import hashlib
import heapq

import numpy as np

from frpbench.core.arrays import Array


def shuffled(labels: Array, seed: int, repeat: int) -> list[int]:
    """Positions in the order of a hash, which no library's random generator can change."""
    return sorted(range(len(labels)), key=lambda i: hashlib.sha256(f"{seed},{repeat},{labels[i]}".encode()).digest())


def assign_folds(blocks: Array, folds: int, seed: int, repeat: int = 1) -> Array:
    """Each row's fold, from 1. Blocks are taken in hash order, and each goes whole to the lightest fold so far."""
    labels, block_of_row, sizes = np.unique(blocks, return_inverse=True, return_counts=True)
    loads = [(0, fold) for fold in range(1, min(folds, len(labels)) + 1)]
    fold_of_block = np.empty(len(labels), dtype=int)
    for block in shuffled(labels, seed, repeat):
        load, fold_of_block[block] = lightest = loads[0]
        heapq.heapreplace(loads, (load + int(sizes[block]), lightest[1]))
    return fold_of_block[block_of_row]
