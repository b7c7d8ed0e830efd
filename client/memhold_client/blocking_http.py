"""Blocking HTTP, on urllib3. It sends each request once and follows no redirect."""

import os

import urllib3

from memhold_client.endpoint import MAX_CONNECTIONS, Endpoint, Reply


class BlockingHttp:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._open()

    def _open(self) -> None:
        self._process = os.getpid()
        self._pool = urllib3.connection_from_url(
            self._endpoint.origin,
            headers=self._endpoint.headers,
            timeout=self._endpoint.timeout,
            maxsize=MAX_CONNECTIONS,
            retries=False,
            **({"ssl_context": self._endpoint.tls} if self._endpoint.tls else {}),
        )

    def send(self, method: str, target: str, body: bytes | None) -> Reply | Exception:
        if self._process != os.getpid():  # On a connection shared by a fork, each could read the other's replies.
            self._open()
        try:
            response = self._pool.urlopen(method, target, body, redirect=False, assert_same_host=False)
        except urllib3.exceptions.HTTPError as error:
            return error
        return Reply(response.status, response.headers, response.data)

    def close(self) -> None:
        self._pool.close()
        self._open()  # A pool connects only when it is used.
