"""A workspace is the unit of isolation: a company, a scope and, when the scope is private, its owner."""

from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

import orjson

from domain.errors import StorageInconsistency
from domain.values import Json

ADDRESS_PREFIX = "qdb:scope:v1:"


class Workspace(NamedTuple):
    company_id: str
    workspace_id: str
    project_id: str
    mission_id: str | None
    agent_id: str
    visibility: str
    private_subject_id: str | None

    @property
    def scope(self) -> Json:
        return {
            "project_id": self.project_id,
            "mission_id": self.mission_id,
            "agent_id": self.agent_id,
            "visibility": self.visibility,
        }

    @property
    def address(self) -> str:
        return ADDRESS_PREFIX + orjson.dumps([self.company_id, self.scope, self.private_subject_id]).decode()

    def verified(self) -> "Workspace":
        """Return a workspace that was read from storage, if its ID is still the digest of its address."""
        if self != _named(self.company_id, *self[2:]):
            raise StorageInconsistency("A workspace's catalog entry is damaged.")
        return self

    def json(self) -> Json:
        return {
            "workspace_id": self.workspace_id,
            "company_id": self.company_id,
            "scope": self.scope,
            "private_subject_id": self.private_subject_id,
        }


def workspace_of(company_id: str, scope: Json, subject_id: str | None) -> Workspace:
    """The workspace that `scope` names for this subject. It says nothing of authority."""
    owner = subject_id if scope["visibility"] == "private" else None
    return _named(company_id, *scope_key(scope), owner)


def workspace_at(address: str) -> Workspace:
    try:
        company_id, scope, owner = orjson.loads(address.removeprefix(ADDRESS_PREFIX))
        return workspace_of(company_id, scope, owner)
    except (ValueError, TypeError, KeyError):
        raise StorageInconsistency("A workspace's address is damaged.") from None


def scope_key(scope: Json) -> tuple[str, str | None, str, str]:
    return scope["project_id"], scope.get("mission_id"), scope["agent_id"], scope["visibility"]


@lru_cache(maxsize=16_384)
def _named(
    company_id: str,
    project_id: str,
    mission_id: str | None,
    agent_id: str,
    visibility: str,
    owner: str | None,
) -> Workspace:
    unnamed = Workspace(company_id, "", project_id, mission_id, agent_id, visibility, owner)
    return unnamed._replace(workspace_id=sha256(unnamed.address.encode()).hexdigest())
