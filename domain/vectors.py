"""Vectors as they arrive, and as they are spelt and stored."""

from base64 import b64decode, b64encode

import numpy as np
import orjson
from numpy.typing import NDArray

from domain.embeddings import RECALL, Binding
from domain.errors import InvalidRequest

Vector = NDArray[np.float32]


def checked(values: list[float], dimensions: int) -> Vector:
    if len(values) != dimensions:
        raise InvalidRequest(f"The vector has {len(values)} values, and its space has {dimensions} dimensions.")
    vector = np.array(values, dtype=np.float32)
    if not vector.any():
        raise InvalidRequest("The vector is all zeros as 32-bit floats, so it has no direction.")
    return vector


def spelt(vector: Vector) -> bytes:
    """A JSON array that has, for each value, the fewest digits that keep its 32 bits."""
    return orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY).replace(b"+", b"")


def rounded(values: list[float]) -> list[float]:
    shortest: list[float] = orjson.loads(spelt(np.array(values, dtype=np.float32)))
    return shortest


def pack(vector: Vector, space_id: str) -> str:
    return b64encode(vector.astype(_precision(space_id)).tobytes()).decode()


def unpack(binding: Binding) -> Vector:
    return np.frombuffer(b64decode(binding.fields["vector"]), _precision(binding.space_id)).astype(np.float32)


def _precision(space_id: str) -> str:
    """An attached vector is kept as given. Recall ranks as well on half the bits."""
    return "<f2" if space_id == RECALL else "<f4"
