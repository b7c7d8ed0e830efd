"""The synthetic memories that every system is given. The peers import this too, from their own environments."""

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 384
STORED = 10_000
_MEMORIES, _QUERIES, _TEXT_BYTES = 30_000, 200, 300

_random = np.random.default_rng(7)
_centres = _random.normal(size=(100, DIMENSIONS))


def _vectors(count: int) -> NDArray[np.float32]:
    points = _centres[_random.integers(len(_centres), size=count)] + _random.normal(size=(count, DIMENSIONS))
    unit: NDArray[np.float32] = (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)
    return unit


def _texts() -> list[str]:
    letters = _random.integers(ord("a"), ord("z") + 1, size=(_MEMORIES, _TEXT_BYTES), dtype=np.uint8)
    letters[:, ::7] = ord(" ")
    return [f"m{number}{row.tobytes().decode()}"[:_TEXT_BYTES] for number, row in enumerate(letters)]


VECTORS = _vectors(_MEMORIES)
QUERIES = _vectors(_QUERIES)
TEXTS = _texts()


def embed(text: str) -> list[float]:
    """Stands in for a model, at no cost: a text's first word is its vector's number."""
    word = text.split(" ", 1)[0]
    vector: list[float] = (QUERIES if word[0] == "q" else VECTORS)[int(word[1:])].tolist()
    return vector


def nearest(query: int) -> set[str]:
    """The texts of the ten stored memories nearest to a query, by brute force."""
    return {TEXTS[number] for number in np.argsort(VECTORS[:STORED] @ QUERIES[query])[-10:]}
