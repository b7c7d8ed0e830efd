"""The 8-bit shortlist, on more vectors than the tests over HTTP can afford."""

import numpy as np
import pytest

from search.matrix import Matrix

SHAPES = {
    "spread": lambda noise: noise,
    "nearly_equal": lambda noise: noise[0] + noise * 0.01,
    "repeated": lambda noise: noise[np.arange(len(noise)) % 40],
    "one_large_value": lambda noise: noise + 30 * (np.arange(noise.shape[1]) == 0),
    "sparse": lambda noise: noise**9,
    "huge_and_tiny": lambda noise: noise * np.logspace(-40, 37, len(noise))[:, None],
}


@pytest.mark.parametrize("dimensions", [3, 384])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_contenders_hold_the_true_top_ten_and_its_ties(shape, dimensions):
    count = 2**21 // dimensions // 3
    vectors = SHAPES[shape](np.random.default_rng(1).normal(size=(count, dimensions))).astype(np.float32)
    vectors = vectors[vectors.any(axis=1)]
    matrix = Matrix(dimensions, sketched=True)
    for part in np.array_split(np.arange(len(vectors)), 3):
        matrix.put(part.tolist(), list(vectors[part]))
    slots = np.arange(20, len(vectors))[::-1]
    units = vectors / np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)

    for query in range(10):
        cosines = units[slots] @ units[query]
        found = matrix.contenders(vectors[query], slots, 10)

        assert np.isin(slots[cosines >= np.sort(cosines)[-10]], found).all()
        assert shape != "spread" or len(found) < len(slots) / 8
