"""Checks a request's token, and the capabilities that the document demands for its operation."""

from collections.abc import Awaitable, Callable

from connexion.lifecycle import ConnexionRequest

from domain import tokens
from domain.errors import Forbidden, Unauthorized
from domain.values import Json
from persistence.storage import Storage


class BearerSecurity:
    """A security handler, as Connexion's `security_map` takes them."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def get_fn(self, scheme: Json, capabilities: list[str]) -> Callable[[ConnexionRequest], Awaitable[Json]]:
        for_company = "platformCredential" in scheme["x-accepts"]
        for_installation = "globalCredential" in scheme["x-accepts"]
        only_sessions, only_master = not for_company and not for_installation, scheme["x-master"]

        async def verify(request: ConnexionRequest) -> Json:
            token = _bearer_token(request.scope["headers"])
            caller = await self._storage.identify(token)
            if (for_company and caller.is_global) or (only_sessions and not token.is_session):
                raise Unauthorized
            if (for_installation and not caller.is_global) or (only_master and not caller.is_master):
                raise Forbidden
            caller.require(*capabilities)
            return {"caller": caller}

        return verify


def _bearer_token(headers: list[tuple[bytes, bytes]]) -> tokens.Token:
    values = [value for name, value in headers if name == b"authorization"]
    if len(values) != 1 or values[0][:7].lower() != b"bearer ":
        raise Unauthorized
    return tokens.parse(values[0][7:].decode("latin-1"))
