"""Async HTTP, on aiohttp. It sends each POST once and follows no redirect."""

try:
    import aiohttp
    import yarl
except ModuleNotFoundError as error:
    error.add_note("AsyncMemhold needs memhold-client's extra `async`, which is aiohttp.")
    raise

from memhold_client.endpoint import MAX_CONNECTIONS, Endpoint, Reply


class AsyncHttp:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._origin = str(yarl.URL(endpoint.origin))
        self._session: aiohttp.ClientSession | None = None

    def _open(self) -> aiohttp.ClientSession:
        """A session belongs to the running loop, so it waits for the first request."""
        seconds = self._endpoint.timeout
        return aiohttp.ClientSession(
            headers=self._endpoint.headers,
            connector=aiohttp.TCPConnector(limit=MAX_CONNECTIONS, ssl=self._endpoint.tls or True),
            # No total, which would count the wait for a free connection against the server.
            timeout=aiohttp.ClientTimeout(sock_connect=seconds, sock_read=seconds),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def send(self, method: str, target: str, body: bytes | None) -> Reply | Exception:
        self._session = self._session or self._open()
        url = yarl.URL(self._origin + target, encoded=True)
        try:
            async with self._session.request(method, url, data=body, allow_redirects=False) as response:
                return Reply(response.status, response.headers, await response.read())
        except (aiohttp.ClientError, TimeoutError) as error:
            return error

    async def close(self) -> None:
        session, self._session = self._session, None
        if session is not None:
            await session.close()
