"""A convolution that needs one multiplication for each sample of a block, after Toom, Cook and Winograd.

The block and the kernel are evaluated as polynomials at some points, the values are multiplied, and the products are
turned back into outputs. A longer block saves more multiplications, and has larger rounding errors.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

_BLOCKS = {3: 8, 7: 16, 11: 20}  # samples, by the size of the kernel


class Transforms(NamedTuple):
    of_block: np.ndarray  # [products, block]
    of_kernel: np.ndarray  # [products, kernel]
    back: np.ndarray  # [products, outputs of a block]


@cache
def transforms(kernel: int) -> Transforms:
    block = _BLOCKS[kernel]
    of_block = np.linalg.inv(_evaluation(block, block)).T
    matrices = of_block, _evaluation(kernel, block), _evaluation(block - kernel + 1, block)
    return Transforms(*(matrix.astype(np.float32) for matrix in matrices))


def _evaluation(terms: int, points: int) -> np.ndarray:
    """[points, terms]. The points are the tangents of evenly spaced angles, which keeps the errors small."""
    angles, powers = np.pi / points * np.arange(points)[:, None], np.arange(terms)
    return np.sin(angles) ** powers * np.cos(angles) ** powers[::-1]
