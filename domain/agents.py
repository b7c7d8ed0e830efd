"""An agent's registration, which records its first successful request, and its display profile."""

from dataclasses import dataclass
from typing import NamedTuple

from domain.authority import Caller
from domain.errors import IdempotencyConflict, RevisionConflict
from domain.stored import Document, Key
from domain.values import Json
from domain.workspaces import Workspace


@dataclass(slots=True)
class Registration(Document):
    agent_id: str

    @classmethod
    def by_command(cls, workspace: Workspace, author: Json, receipt: Json, now: int) -> "Registration":
        trigger = {"kind": "memory_command"} | {key: receipt[key] for key in ("record_id", "revision", "action")}
        return cls._first_seen(workspace, author, trigger, now)

    @classmethod
    def by_request(cls, workspace: Workspace, author: Json, now: int) -> "Registration":
        return cls._first_seen(workspace, author, {"kind": "successful_resource_request"}, now)

    @property
    def key(self) -> Key:
        return (self.agent_id,)

    @classmethod
    def _first_seen(cls, workspace: Workspace, author: Json, trigger: Json, now: int) -> "Registration":
        fields = {
            "agent_id": workspace.agent_id,
            "registered_at_millis": now,
            "registered_by": author,
            "first_scope": workspace.scope,
            "private_subject_id": workspace.private_subject_id,
            "trigger": trigger,
        }
        return cls.of(fields, agent_id=workspace.agent_id)


@dataclass(slots=True)
class ProfileReceipt(Document):
    """One accepted naming command, with the profile that it made. The newest is the current profile."""

    agent_id: str
    revision: int
    idempotency_key: str

    def check_replay(self, caller: Caller, command: Json) -> None:
        same_credential = self.fields["profile"]["updated_by"]["credential_id"] == caller.credential_id
        if not same_credential or self.fields["command"] != command:
            raise IdempotencyConflict


class NamedAgent(NamedTuple):
    registration: Registration
    profile: Json | None

    @property
    def revision(self) -> int:
        return int(self.profile["revision"]) if self.profile else 0

    def mentions(self, lowercase_text: str) -> bool:
        name = (self.profile and self.profile["display_name"]) or ""
        return lowercase_text in self.registration.agent_id.lower() or lowercase_text in name.lower()

    def renamed(self, caller: Caller, command: Json, now: int) -> ProfileReceipt:
        if command["expected_revision"] != self.revision:
            raise RevisionConflict(f"The profile is at revision {self.revision}.")
        place = {"agent_id": command["agent_id"], "revision": self.revision + 1}
        profile = {
            "schema_version": 1,
            "company_id": caller.company_id,
            **place,
            "display_name": command["display_name"],
            "updated_at_millis": now,
            "updated_by": caller.author,
        }
        fields = {"command": command, "profile": profile}
        return ProfileReceipt.of(fields, **place, idempotency_key=command["idempotency_key"])

    def json(self) -> Json:
        return self.registration.fields | {"profile": self.profile}
