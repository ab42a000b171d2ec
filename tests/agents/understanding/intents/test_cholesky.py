import numpy as np
import pytest

from huoji.agents.understanding.intents.cholesky import BLOCK_ROWS, solve


@pytest.mark.parametrize("size", [1, 7, BLOCK_ROWS, BLOCK_ROWS + 1, 3 * BLOCK_ROWS - 5])
def test_it_agrees_with_numpy(size):
    random = np.random.default_rng(size)
    points = random.normal(size=(size, 20))
    matrix = (points @ points.T + np.eye(size)).astype(np.float32)
    targets = random.normal(size=(size, 3)).astype(np.float32)

    found = solve(lambda rows: matrix[rows, : rows.stop].copy(), targets)

    assert found == pytest.approx(np.linalg.solve(matrix, targets), abs=1e-3)
