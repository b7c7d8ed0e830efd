"""A client for Memhold. `errors` has its exceptions, and `types` the shape of everything sent and received."""

from memhold_client.client import AsyncMemhold, Memhold
from memhold_client.errors import MemholdError
from memhold_client.flows import Awaiting, Blocking
from memhold_client.memory import ScopedMemory

Memory = ScopedMemory[Blocking]
AsyncMemory = ScopedMemory[Awaiting]

__all__ = ["AsyncMemhold", "AsyncMemory", "Memhold", "MemholdError", "Memory"]
