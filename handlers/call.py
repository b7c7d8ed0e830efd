"""What a handler is given, and the steps that many handlers share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

from domain.agents import Registration
from domain.authority import Caller
from domain.draft import Command
from domain.eligibility import Judge
from domain.errors import Unauthorized
from domain.stored import Place, Stored
from domain.values import Json, now_millis
from domain.workspaces import Workspace
from handlers.admission import Pool
from handlers.login_guard import LoginGuard
from persistence import Connection, access_log, agents
from persistence.presumption import Presumption, checking, require_checked
from persistence.storage import Storage
from persistence.store import Store
from search.embedding import Embedding
from search.library import Library

R = TypeVar("R")
H = TypeVar("H")

PRESUMING: set[object] = set()


@dataclass(frozen=True)
class Services:
    """What lives as long as the server process."""

    storage: Storage
    retrieval: Pool
    logins: LoginGuard
    library: Library
    embedding: Embedding | None
    max_embedding_dimensions: int
    max_scan_bytes: int


@dataclass(slots=True)
class Call:
    """One request. Its token, capabilities and input have passed the document's checks."""

    services: Services
    route: str
    address: str
    authenticated: Caller | None
    input: Json
    """The body's fields and the parameters, with defaults filled in."""
    presumption: Presumption | None
    """If the caller is only presumed. `look_up`, `commit`, `read` and `glance` check it."""
    reply_headers: dict[str, str] = field(default_factory=dict)
    holds_slot: bool = False

    @property
    def storage(self) -> Storage:
        require_checked(self.presumption)
        return self.services.storage

    @property
    def caller(self) -> Caller:
        if self.authenticated is None:
            raise Unauthorized
        return self.authenticated

    @property
    def company_id(self) -> str:
        return self.caller.company_id

    async def take_slot(self) -> None:
        """Wait for a place in the retrieval pool. It is held until the reply has been serialised."""
        await self.services.retrieval.take(self.company_id)
        self.holds_slot = True

    def look_up(self, place: Place) -> Awaitable[list[Stored | None]]:
        return self.services.storage.look_up(place, presumption=self.presumption)

    def commit(self, workspace: Workspace, command: Command[R]) -> Awaitable[R]:
        return self.services.storage.commit(workspace, command, self.presumption)

    async def read(self, work: Callable[[Connection, Judge], R]) -> R:
        """Run `work` with one snapshot and one clock value."""
        return await self.services.storage.snapshot(self._with_judge(work))

    async def glance(self, work: Callable[[Connection, Judge], R]) -> R:
        """Like `read`, and quicker if `work` takes one statement. If it takes more, it runs twice."""
        return await self.services.storage.glance(self._with_judge(work))

    async def retrieve(self, work: Callable[[Connection, Judge], R]) -> R:
        await self.take_slot()
        return await self.read(work)

    async def register_agent(self, workspace: Workspace) -> None:
        if not await self.storage.is_registered(workspace):
            first = Registration.by_request(workspace, self.caller.author, now_millis())
            await self.storage.run(agents.register, workspace.company_id, first)

    async def log_access(self, shown: list[Workspace]) -> None:
        """Record that an administrator is about to see content. `shown` has the workspace of each record."""
        if private := [workspace for workspace in shown if workspace.private_subject_id]:
            await self.storage.transaction(access_log.add, self.caller, self.route, private, len(private))

    def company_reply(self, **fields: Any) -> Json:
        return {"contract_version": 1, "company_id": self.company_id, **fields}

    def _with_judge(self, work: Callable[[Connection, Judge], R]) -> Callable[[Connection], R]:
        def run(conn: Connection) -> R:
            conn = checking(conn, [self.presumption])
            return work(conn, Judge(Store(conn), now_millis()))

        return run


def presuming(handler: H) -> H:
    """Let a handler start with a presumed caller. It must do nothing outside the process before its first statement."""
    PRESUMING.add(handler)
    return handler


def scoped(handler: Callable[[Call, Workspace], Awaitable[Json]]) -> Callable[[Call], Awaitable[Json]]:
    """Authorize the request's scope first, and register its agent if the handler succeeds."""

    @wraps(handler)
    async def run(call: Call) -> Json:
        workspace = call.caller.workspace(call.input["scope"])
        result = await handler(call, workspace)
        await call.register_agent(workspace)
        return result

    return run


def reply(**fields: Any) -> Json:
    return {"contract_version": 1, **fields}


def scoped_reply(workspace: Workspace, **fields: Any) -> Json:
    return {"contract_version": 1, "scope": workspace.scope, **fields}
