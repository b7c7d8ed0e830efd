"""Who is calling, and what they may reach."""

from dataclasses import dataclass
from functools import cached_property

from domain.errors import Forbidden
from domain.tokens import INSTALLATION
from domain.values import Json
from domain.workspaces import Workspace, scope_key, workspace_of


@dataclass(frozen=True)
class Caller:
    """An authenticated credential, as it stood when the request arrived."""

    company_id: str
    credential_id: str
    revision: int
    is_master: bool
    spec: Json
    session_id: str | None = None
    version: str = ""
    """It changes whenever the stored credential does."""

    @property
    def is_global(self) -> bool:
        return self.company_id == INSTALLATION

    @cached_property
    def subject_id(self) -> str:
        return str(self.spec["subject_id"])

    @cached_property
    def capabilities(self) -> frozenset[str]:
        return frozenset(self.spec["capabilities"])

    @cached_property
    def author(self) -> Json:
        return {"credential_id": self.credential_id, "subject_id": self.subject_id}

    def require(self, *capabilities: str) -> None:
        if not self.capabilities.issuperset(capabilities):
            raise Forbidden

    def workspace(self, scope: Json) -> Workspace:
        """The workspace that `scope` names for this caller, if its grants or policy cover the scope."""
        policy = self.spec.get("scope_policy")
        if not (_covers(policy, scope) if policy else scope_key(scope) in self._grants):
            raise Forbidden
        return workspace_of(self.company_id, scope, self.subject_id)

    @cached_property
    def _grants(self) -> frozenset[tuple[str | None, ...]]:
        return frozenset(map(scope_key, self.spec["grants"]))


def _covers(policy: Json, scope: Json) -> bool:
    project, mission, agent, visibility = scope_key(scope)
    return (
        visibility in policy["visibilities"]
        and _selects(policy["projects"], project)
        and _selects(policy["agents"], agent)
        and (policy["allow_unassigned_mission"] if mission is None else _selects(policy["missions"], mission))
    )


def _selects(selector: Json, name: str) -> bool:
    return selector["mode"] == "all" or name in selector["ids"]
