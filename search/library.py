"""Keeps the indexes of recently searched workspaces within a memory budget, and runs searches on them."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol
from weakref import WeakValueDictionary

import numpy as np

from domain.errors import InvalidRequest, StorageInconsistency
from domain.records import Record
from domain.stored import Place, Stored
from domain.values import MIB, Json, now_millis
from domain.workspaces import Workspace
from persistence import Connection, store
from persistence.database import off_the_loop
from persistence.presumption import Presumption, checking
from persistence.storage import Storage
from search import following
from search.index import Focus, Index, Recipe
from search.roster import Entry

# Ranking less than this takes a millisecond or two, and runs on the event loop.
_LIGHT_BYTES, _LIGHT_TERMS, _LIGHT_DERIVED = 32 * MIB, 16, 200


class Hit(NamedTuple):
    workspace: Workspace
    entry: Entry
    fields: Json


class Ranking(NamedTuple):
    hits: list[Hit]
    report: Json


class Search(Protocol):
    recipe: Recipe
    focus: Focus

    def rank(self, indexes: dict[Workspace, Index], now: int) -> Ranking: ...


@dataclass
class Answer:
    hits: list[Json]
    report: Json


_Key = tuple[Workspace, Recipe]
_Found = dict[Place, Stored | None]


class Library:
    def __init__(self, storage: Storage, budget_bytes: int) -> None:
        self._storage = storage
        self._budget = budget_bytes
        self._kept: OrderedDict[_Key, tuple[Index, int]] = OrderedDict()
        self._kept_bytes = 0
        self._locks: WeakValueDictionary[_Key, asyncio.Lock] = WeakValueDictionary()

    async def search(self, workspaces: Sequence[Workspace], search: Search, presumption: Presumption | None) -> Answer:
        """Answer as of one instant after the call. Hits come from the database, so no index can show stale content."""
        keys = [(workspace, search.recipe) for workspace in sorted(workspaces)]
        if answer := await self._guess(keys, search, presumption):
            return answer
        # The locks come before the snapshot, so that no index can be ahead of it.
        async with self._locked(keys):
            return await self._storage.snapshot(
                lambda conn: self._catch_up_and_rank(checking(conn, [presumption]), keys, search)
            )

    async def _guess(self, keys: list[_Key], search: Search, presumption: Presumption | None) -> Answer | None:
        """Where nothing was changing, rank first. One statement then reads the hits and shows that nothing changed."""
        async with self._locked(keys):
            indexes = {key[0]: self._kept[key][0] for key in keys if key in self._kept}
            if len(indexes) < len(keys) or not all(index.was_current for index in indexes.values()):
                return None
            for key in keys:
                self._kept.move_to_end(key)
            marks, rank = [index.mark for index in indexes.values()], partial(search.rank, indexes, now_millis())
            try:
                ranking = rank() if _is_light(indexes, search) else await asyncio.to_thread(rank)
            except InvalidRequest:
                return None  # Only a current index can tell that a budget is exceeded.
        places = [place for key in keys for place in following.places_of_mark(*key)] + _places_of(ranking)
        found = dict(zip(places, await self._storage.look_up(*places, presumption=presumption), strict=True))
        return _answer(ranking, found) if marks == [following.mark_of(*key, found) for key in keys] else None

    def _catch_up_and_rank(self, conn: Connection, keys: list[_Key], search: Search) -> Answer:
        found = store.fetch_all(conn, [place for key in keys for place in following.places_of_mark(*key)])
        now, indexes, room = now_millis(), {}, self._budget
        for key in keys:
            # It is off the shelf while it changes, so a failure leaves no half-changed index behind.
            index = self._take(key) or Index(search.recipe)
            index = following.follow(conn, key[0], index, following.mark_of(*key, found), search.focus, room)
            if index.focus is None:
                room -= self._keep(key, index)
            indexes[key[0]] = index
        is_light = _is_light(indexes, search)
        ranking = search.rank(indexes, now) if is_light else off_the_loop(search.rank, indexes, now)
        found |= store.fetch_all(conn, _places_of(ranking))
        if answer := _answer(ranking, found):
            return answer
        for key in keys:
            self._take(key)
        raise StorageInconsistency("A record changed with no event in its journal.")

    def _take(self, key: _Key) -> Index | None:
        index, size = self._kept.pop(key, (None, 0))
        self._kept_bytes -= size
        return index

    def _keep(self, key: _Key, index: Index) -> int:
        size = index.nbytes
        self._kept[key] = index, size
        self._kept_bytes += size
        while self._kept_bytes > self._budget:
            self._take(next(iter(self._kept)))
        return size

    @asynccontextmanager
    async def _locked(self, keys: list[_Key]) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for key in keys:
                await stack.enter_async_context(self._locks.setdefault(key, asyncio.Lock()))
            yield


def _is_light(indexes: dict[Workspace, Index], search: Search) -> bool:
    return (
        len(search.focus.terms) <= _LIGHT_TERMS
        and sum(index.nbytes for index in indexes.values()) <= _LIGHT_BYTES
        and sum(int(np.count_nonzero(index.roster.is_derived.values)) for index in indexes.values()) <= _LIGHT_DERIVED
    )


def _places_of(ranking: Ranking) -> list[Place]:
    return [(Record, hit.workspace, (hit.entry.record_id,)) for hit in ranking.hits]


def _answer(ranking: Ranking, found: _Found) -> Answer | None:
    """It is None unless each hit is stored as the index knows it."""
    hits = []
    for hit, place in zip(ranking.hits, _places_of(ranking), strict=True):
        record = found[place]
        if not isinstance(record, Record) or record.verified().checksum != hit.entry.checksum:
            return None
        hits.append({"record": record.json(), **hit.fields})
    return Answer(hits, ranking.report)
