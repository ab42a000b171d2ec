"""Solves a large symmetric, positive definite system in little memory.

`numpy.linalg.solve` needs the whole matrix and a copy in double precision. This keeps only its lower
triangle, in single precision, and overwrites that with the Cholesky factor: a sixth of the memory.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
BLOCK_ROWS = 256


def solve(strip: Callable[[slice], Floats], targets: Floats) -> Floats:
    """The `x` of `matrix @ x = targets`, where `strip(rows)` gives `matrix[rows, : rows.stop]`."""
    size = len(targets)
    blocks = [slice(start, min(start + BLOCK_ROWS, size)) for start in range(0, size, BLOCK_ROWS)]
    # For each block of rows: the factor's part left of the diagonal, and the inverse of its part on it.
    factor: list[tuple[Floats, Floats]] = []
    for rows in blocks:
        part = strip(rows)
        for columns, (left, inverse) in zip(blocks, factor, strict=False):
            part[:, columns] = (part[:, columns] - part[:, : columns.start] @ left.T) @ inverse.T
        left = part[:, : rows.start]
        diagonal = np.linalg.cholesky(part[:, rows] - left @ left.T)
        part[:, rows] = np.linalg.inv(diagonal)
        factor.append((left, part[:, rows]))

    x = targets.copy()
    for rows, (left, inverse) in zip(blocks, factor, strict=True):
        x[rows] = inverse @ (x[rows] - left @ x[: rows.start])
    for rows, (left, inverse) in zip(blocks[::-1], factor[::-1], strict=True):
        x[rows] = inverse.T @ x[rows]
        x[: rows.start] -= left.T @ x[rows]
    return x
