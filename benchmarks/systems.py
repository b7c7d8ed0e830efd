"""The jobs that are compared, as each system is asked to do them. Every job checks its answer."""

import re
from abc import ABC, abstractmethod
from collections.abc import Generator
from itertools import count
from typing import Any
from urllib.parse import urlencode

from benchmarks import corpus
from benchmarks.corpus import QUERIES, STORED, TEXTS, VECTORS
from benchmarks.load import Exchange, drive, fetch, request
from benchmarks.stage import Server

SPREAD = 1000
BULK = 100
_PAGES = 64
_UUID = re.compile(rb'id":"([0-9a-f-]{36})"')
_TEXT = re.compile(rb'"(m\d+ [a-z ]+)"')
_NEAREST = [corpus.nearest(query) for query in range(len(QUERIES))]


def expect(condition: object, body: bytes) -> None:
    if not condition:
        raise RuntimeError(f"A wrong answer: {body[:300]!r}")


class System(ABC):
    def __init__(self, name: str, server: Server) -> None:
        self.name = name
        self.url, self.pid = server
        self.ids = [""] * STORED
        self.neighbours_found = self.neighbours_sought = 0
        self._fresh = count()

    @abstractmethod
    def store(self, space: str, number: int, *, with_vector: bool) -> Generator[bytes, bytes, str]: ...

    @abstractmethod
    def read_request(self, number: int) -> bytes: ...

    @abstractmethod
    def page_request(self, number: int) -> bytes: ...

    @abstractmethod
    def search_request(self, query: int) -> bytes: ...

    @abstractmethod
    def bulk_request(self, space: str, numbers: list[int]) -> bytes: ...

    def does(self, job: str) -> bool:
        return True

    def fill(self, *, with_vectors: bool) -> None:
        def job(number: int) -> Exchange:
            self.ids[number] = yield from self.store("stored", number, with_vector=with_vectors)

        drive(self.url, job, connections=16, operations=STORED)

    def prepare(self, job: str) -> None:
        """Only now are the other workspaces made. In its statistics they would give LangGraph a bad plan for reads."""
        if job == "create_spread" and self.does(job):
            drive(self.url, self.create_spread, connections=16, operations=5 * SPREAD)

    def create_spread(self, number: int) -> Exchange:
        yield from self.store(f"spread{number % SPREAD}", self._unstored(), with_vector=False)

    def create_hot(self, number: int) -> Exchange:
        yield from self.store("hot", self._unstored(), with_vector=False)

    def create_with_vector(self, number: int) -> Exchange:
        yield from self.store("vectors", self._unstored(), with_vector=True)

    def read(self, number: int) -> Exchange:
        number = number * 7919 % STORED
        body = yield self.read_request(number)
        expect(TEXTS[number].encode() in body, body)

    def page(self, number: int) -> Exchange:
        body = yield self.page_request(number % _PAGES)
        expect(len(_TEXT.findall(body)) == 25, body)

    def top_ten(self, number: int) -> Exchange:
        query = number % len(QUERIES)
        body = yield self.search_request(query)
        found = {text.decode() for text in _TEXT.findall(body)}
        expect(found, body)
        self.neighbours_found += len(found & _NEAREST[query])
        self.neighbours_sought += 10

    def bulk(self, number: int) -> Exchange:
        body = yield self.bulk_request(f"bulk{number % 32}", [self._unstored() for _ in range(BULK)])
        expect(body.count(b"-4") >= BULK, body)

    def _unstored(self) -> int:
        return STORED + next(self._fresh) % (len(TEXTS) - STORED)

    @staticmethod
    def _id_in(body: bytes) -> str:
        found = _UUID.search(body)
        expect(found, body)
        return found[1].decode() if found else ""


class Peer(System):
    def does(self, job: str) -> bool:
        """mem0 embeds every memory, so it has no write without a vector."""
        return self.name != "mem0" or job not in ("create_spread", "create_hot", "bulk")

    def store(self, space: str, number: int, *, with_vector: bool) -> Generator[bytes, bytes, str]:
        return self._id_in((yield request("/add", {"space": space, "text": TEXTS[number], "embed": with_vector})))

    def read_request(self, number: int) -> bytes:
        return request(f"/get/stored/{self.ids[number]}")

    def page_request(self, number: int) -> bytes:
        # LangGraph answers identical concurrent calls once, so the pages differ.
        return request("/page", {"space": "stored", "offset": number})

    def search_request(self, query: int) -> bytes:
        return request("/search", {"space": "stored", "text": f"q{query} zzz"})

    def bulk_request(self, space: str, numbers: list[int]) -> bytes:
        return request("/bulk", {"space": space, "texts": [TEXTS[number] for number in numbers]})


class Memhold(System):
    _SPACE: Any = {"provider": "bench", "model": "stub", "revision": "1", "dimensions": corpus.DIMENSIONS}  # noqa: RUF012

    def __init__(self, server: Server, token: str) -> None:
        super().__init__("Memhold", server)
        self._token = token
        self._keys = count()
        self._cursors: list[str | None] = [None]
        self._read_query = urlencode({"contract_version": 1, **self._scope("stored")})

    def fill(self, *, with_vectors: bool) -> None:
        super().fill(with_vectors=with_vectors)
        while len(self._cursors) < _PAGES:
            self._cursors.append(fetch(self.url, self.page_request(-1))["page"]["next_cursor"])

    def store(self, space: str, number: int, *, with_vector: bool) -> Generator[bytes, bytes, str]:
        record_id = self._id_in((yield self._post("commands", space, **self._create(number))))
        if with_vector:
            binding = {"record_id": record_id, "record_revision": 1, "space": self._SPACE, "vector": VECTORS[number]}
            body = yield self._post("embeddings", space, idempotency_key=record_id, **binding)
            expect(b"vector_digest" in body, body)
        return record_id

    def read_request(self, number: int) -> bytes:
        return request(f"/api/v1/memory/records/{self.ids[number]}?{self._read_query}", token=self._token)

    def page_request(self, number: int) -> bytes:
        return self._post("query/ordered", "stored", query={"limit": 25, "cursor": self._cursors[number]})

    def search_request(self, query: int) -> bytes:
        return self._post("search", "stored", query={"space": self._SPACE, "vector": QUERIES[query], "limit": 10})

    def bulk_request(self, space: str, numbers: list[int]) -> bytes:
        return self._post("commands/batch", space, commands=[self._create(number) for number in numbers])

    def _create(self, number: int) -> dict[str, Any]:
        record = {"episode_type": "Observation", "event_time_millis": number, "content": {"primary": TEXTS[number]}}
        return {"idempotency_key": f"key-{next(self._keys)}", "operation": {"type": "create", "record": record}}

    def _post(self, route: str, space: str, /, **fields: Any) -> bytes:
        body = {"contract_version": 1, "scope": self._scope(space), **fields}
        return request(f"/api/v1/memory/{route}", body, self._token)

    @staticmethod
    def _scope(space: str) -> dict[str, str]:
        return {"project_id": "bench", "agent_id": space, "visibility": "shared"}
