"""Makes the server's own vectors: for records in the background, and for queries while the embedder is well."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple

from domain.embedding_progress import LEASE_MILLIS, Claim, Delivery
from domain.embeddings import RECALL, Binding, text_to_embed
from domain.errors import Busy, StorageInconsistency
from domain.journal import MEMORY, Event, Head
from domain.records import Record
from domain.values import new_id
from domain.vectors import Vector, pack
from domain.workspaces import Workspace
from persistence import Connection, backlog
from persistence.storage import Storage
from persistence.store import Store
from search import following
from search.embedders import Embedder, EmbedderFailed

_log = logging.getLogger(__name__)

_EVENTS_A_BATCH = 32
_QUERY_SECONDS = 2
_GATHER_SECONDS = 0.02
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 60
_SWEEP_SECONDS, _SWEEP_SHARE = 5, 0.01


class _Batch(NamedTuple):
    end: Event | None
    records: list[Record]


class Embedding:
    def __init__(self, storage: Storage, embedder: Embedder) -> None:
        self.model = embedder.model
        self._storage = storage
        self._embedder = embedder
        self._waiting: dict[Workspace, None] = {}
        self._has_work = asyncio.Event()
        self._is_well = False
        self._has_failed = asyncio.Event()

    def notice(self, workspace: Workspace) -> None:
        """Only a hint, which saves waiting for the sweep."""
        self._waiting[workspace] = None
        self._has_work.set()

    async def of_query(self, text: str) -> Vector | None:
        """After a failure no query waits for the embedder, until a probe has found it well again."""
        if not self._is_well:
            return None
        try:
            async with asyncio.timeout(_QUERY_SECONDS):
                return (await self._embedder.embed([text], in_background=False))[0]
        except (EmbedderFailed, TimeoutError) as error:
            _log.warning("Recall is ranking by words alone. %s", str(error) or "The embedder is too slow.")
            self._is_well = False
            self._has_failed.set()
            return None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        steps: list[Callable[[], Awaitable[None]]] = [self._watch, self._sweep]
        steps += [partial(self._work, Claim(self.model, new_id())) for _ in range(self._embedder.batches_at_once)]
        tasks = [asyncio.create_task(_for_ever(step)) for step in steps]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await self._embedder.close()

    async def _watch(self) -> None:
        await self._embedder.start()
        async with asyncio.timeout(_QUERY_SECONDS):
            await self._embedder.embed(["ready"], in_background=False)
        self._is_well = True
        self._has_failed.clear()
        self._has_work.set()
        await self._has_failed.wait()
        await asyncio.sleep(_FIRST_PAUSE_SECONDS)

    async def _sweep(self) -> None:
        """Finds the work that a killed server left, or that an import or a new model made."""
        after, started = ("", ""), time.monotonic()
        while after:
            found, after = await self._storage.run(backlog.behind, self.model, after)
            for workspace in found:
                self.notice(workspace)
        await asyncio.sleep(max(_SWEEP_SECONDS, (time.monotonic() - started) / _SWEEP_SHARE))

    async def _work(self, claim: Claim) -> None:
        """One batch. The workspace then goes to the back of the line, so that a large one holds up no other."""
        while not (self._waiting and self._is_well):
            self._has_work.clear()
            await self._has_work.wait()
            await asyncio.sleep(_GATHER_SECONDS)
        workspace = next(iter(self._waiting))
        del self._waiting[workspace]
        try:
            start = await self._storage.commit(workspace, claim)
            end, records = await self._storage.snapshot(_read_batch, workspace, self.model, start)
            vectors = await self._embed_holding(workspace, claim, records) if records else []
            pairs = zip(records, vectors, strict=True)
            bindings = [Binding.for_recall(record, self.model, pack(vector, RECALL)) for record, vector in pairs]
            if await self._storage.commit(workspace, Delivery(claim, start, end, bindings)):
                self.notice(workspace)
        except Busy:
            pass  # Someone else has it. If they die, the sweep brings it back.
        except StorageInconsistency as error:
            _log.warning("Workspace %s cannot be embedded. %s", workspace.workspace_id, error.message)

    async def _embed_holding(self, workspace: Workspace, claim: Claim, records: list[Record]) -> list[Vector]:
        call = asyncio.create_task(self._embedder.embed(list(map(text_to_embed, records)), in_background=True))
        try:
            while not (await asyncio.wait([call], timeout=LEASE_MILLIS / 3000))[0]:
                await self._storage.commit(workspace, claim)
            return call.result()
        finally:
            call.cancel()


def _read_batch(conn: Connection, workspace: Workspace, model: str, start: int) -> _Batch:
    head = Store(conn).get(Head, workspace)
    through = min(start + _EVENTS_A_BATCH, (head and head.sequences[MEMORY]) or 0)
    if through <= start:
        return _Batch(None, [])
    events = following.events_between(conn, workspace, start, through)
    (records,) = following.read_records(conn, workspace, following.record_ids(events))
    made = {each.record_id: each for each in following.read_bindings(conn, workspace, records, RECALL)}

    def needs_vector(record: Record) -> bool:
        binding = made.get(record.record_id)
        return bool(text_to_embed(record)) and not (binding and binding.is_current(record, model))

    return _Batch(events[-1], list(filter(needs_vector, records)))


async def _for_ever(step: Callable[[], Awaitable[None]]) -> None:
    pause = _FIRST_PAUSE_SECONDS
    while True:
        try:
            await step()
            pause = _FIRST_PAUSE_SECONDS
        except Exception as error:
            reason = str(error) if isinstance(error, EmbedderFailed) else f"It met a {type(error).__name__}."
            _log.warning("Embedding pauses for %d s. %s", pause, reason)
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
