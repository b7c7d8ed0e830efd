"""What turns texts into vectors: a model in a process of its own, or an OpenAI-style endpoint."""

import asyncio
import os
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any

import numpy as np
import orjson

from domain.vectors import Vector

_ENDPOINT_SECONDS = 60
_TOO_LONG = (400, 413, 422)
_LONGEST_REPLY = 2**26


class EmbedderFailed(Exception):
    """Its message is fit for the log: it quotes no text and no secret."""


class Embedder(ABC):
    model: str
    batches_at_once = 1

    async def embed(self, texts: list[str], *, in_background: bool) -> list[Vector]:
        """Return a vector of length 1 for each text."""
        rows = await self._call(texts, in_background)
        try:
            matrix = np.array(rows, np.float64)
            lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
        except (ValueError, TypeError):
            raise EmbedderFailed("Its reply does not hold vectors of one size.") from None
        if matrix.ndim != 2 or len(matrix) != len(texts) or not (np.isfinite(lengths) & (lengths > 0)).all():
            raise EmbedderFailed("Its reply does not hold one usable vector for each text.")
        return list((matrix / lengths).astype(np.float32))

    @abstractmethod
    async def start(self) -> None:
        """Get ready, however long that takes."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def _call(self, texts: list[str], in_background: bool) -> list[Any]: ...


class Local(Embedder):
    """Queries and the backlog each have a process, so that the backlog's can run at the lowest priority."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._processes = {False: _ModelProcess(model, niceness=0), True: _ModelProcess(model, niceness=19)}

    async def start(self) -> None:
        await self._call([], in_background=False)

    async def close(self) -> None:
        for process in self._processes.values():
            await process.close()

    async def _call(self, texts: list[str], in_background: bool) -> list[Any]:
        return await self._processes[in_background].ask(texts)


class _ModelProcess:
    def __init__(self, model: str, niceness: int) -> None:
        self._command = [sys.executable, "-P", "-m", "search.local_model", model, str(niceness)]
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._unread = 0

    async def ask(self, texts: list[str]) -> list[Any]:
        async with self._turn:
            if self._process is None or self._process.returncode is not None:
                await self.close()
                self._process = await self._start()
            assert self._process.stdin
            assert self._process.stdout
            self._process.stdin.write(orjson.dumps(texts) + b"\n")
            self._unread += 1
            while self._unread:  # Those who gave up waiting have left their replies behind.
                line = await self._process.stdout.readline()
                self._unread -= 1
                reply = orjson.loads(line or b'"The model\'s process ended."')
                if isinstance(reply, str):
                    await self.close()
                    raise EmbedderFailed(reply)
            return list(reply)

    async def close(self) -> None:
        process, self._process, self._unread = self._process, None, 0
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def _start(self) -> asyncio.subprocess.Process:
        # It has no use for the database's password or any other setting.
        env = {name: value for name, value in os.environ.items() if not name.startswith("MEMHOLD_")}
        pipe = asyncio.subprocess.PIPE
        return await asyncio.create_subprocess_exec(
            *self._command, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL, env=env, limit=_LONGEST_REPLY
        )


class Endpoint(Embedder):
    batches_at_once = 4

    def __init__(self, url: str, model: str, key: str | None) -> None:
        import httpx  # Most servers name no endpoint, and need not wait for this.

        self.model = model
        self._url = url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._http = httpx.AsyncClient(headers={"Authorization": f"Bearer {key}"} if key else {}, timeout=None)
        self._failures = httpx.HTTPError, TimeoutError

    async def start(self) -> None:
        return

    async def close(self) -> None:
        await self._http.aclose()

    async def _call(self, texts: list[str], in_background: bool) -> list[Any]:
        try:
            async with asyncio.timeout(_ENDPOINT_SECONDS):
                reply = await self._http.post(self._url, json={"model": self.model, "input": texts})
        except self._failures as error:
            raise EmbedderFailed(f"The endpoint did not answer ({type(error).__name__}).") from None
        # One text that is too long for the model must not hold up its workspace for good.
        if reply.status_code in _TOO_LONG and len(texts) > 1:
            return [row for text in texts for row in await self._call([text], in_background)]
        if reply.status_code in _TOO_LONG and len(texts[0]) > 1:
            return await self._call([texts[0][: len(texts[0]) // 2]], in_background)
        if reply.status_code != 200:
            raise EmbedderFailed(f"The endpoint answered {reply.status_code}.")
        try:
            items = sorted(orjson.loads(reply.content)["data"], key=lambda item: item.get("index", 0))
            return [item["embedding"] for item in items]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise EmbedderFailed("The endpoint's reply is not in OpenAI's format.") from None
