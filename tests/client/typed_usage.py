"""Checked by mypy and never run: one definition must give blocking and async callers their own types."""

from collections.abc import AsyncIterator, Iterator
from typing import assert_type

from memhold_client import AsyncMemhold, AsyncMemory, Memhold, Memory, types


def blocking(memhold: Memhold) -> None:
    memory = assert_type(memhold.scope("support", "helpdesk"), Memory)
    receipt = assert_type(memory.remember("text", tags=["tag"]), types.Receipt)
    memory.forget(memory.update(memory.get(receipt["record_id"]), "other text"))
    assert_type(memory.records(), Iterator[types.MemoryRecord])
    assert_type(memhold.admin.credentials(), Iterator[types.Credential])
    # Strict mypy fails on an ignore that nothing needs.
    memory.remember("text", tags="tag")  # type: ignore[arg-type]
    memory.remember("text", tag=["tag"])  # type: ignore[call-arg]


async def awaiting(memhold: AsyncMemhold) -> None:
    memory = assert_type(memhold.scope("support", "helpdesk"), AsyncMemory)
    assert_type(await memory.remember("text"), types.Receipt)
    assert_type(memory.records(), AsyncIterator[types.MemoryRecord])
    memory.remember("text")  # type: ignore[unused-coroutine]
