"""The wire contract: the OpenAPI document and the numbered rules."""

from spec.document import Operation, load, operations, resolve

__all__ = ["Operation", "load", "operations", "resolve"]
