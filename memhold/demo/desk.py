"""The things that one key does in one workspace.

Every idempotency key follows from what is written, so a second run replays the first and adds no memory.
"""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime

from domain.values import Json
from memhold.demo.api import Api

_MEMORY, _LEGACY, _RELATIONS = "/api/v2/memory", "/api/v1/memory", "/api/v1/memory/relations"


@dataclass(frozen=True)
class Desk:
    api: Api
    project: str
    agent: str
    visibility: str = "shared"
    mission: str | None = None

    @property
    def scope(self) -> Json:
        return {
            "project_id": self.project,
            "agent_id": self.agent,
            "mission_id": self.mission,
            "visibility": self.visibility,
        }

    def remember(self, payload: Json) -> Json:
        return self._command({"type": "create", "record": payload})

    def derive(self, payload: Json, method: str, *sources: Json) -> Json:
        derivation = {"sources": sources, "method": method, "method_revision": "v2", "evidence_ref": "weekly run"}
        return self._command({"type": "derive", "record": payload, "derivation": derivation})

    def update(self, record: Json, payload: Json) -> Json:
        return self._command({"type": "update", **_expecting(record), "record": payload})

    def delete(self, record: Json) -> None:
        self._command({"type": "delete", **_expecting(record)})

    def review(self, record: Json, disposition: str, evidence: str) -> Json:
        command = _keyed(contract_version=1, disposition=disposition, evidence_ref=evidence, **_expecting(record))
        return _reference(self.api.call(f"{_LEGACY}/reviews", {"scope": self.scope, "command": command}))

    def relate(self, source: Json, kind: str, target: Json, evidence: str) -> None:
        provenance = {"origin": "tool_observation", "method": "linker", "method_revision": "v1"}
        relation = {"source": source, "target": target, "kind": kind}
        operation = {"type": "assert", "relation": relation | {"provenance": provenance | {"evidence_ref": evidence}}}
        self.api.post(f"{_RELATIONS}/commands", scope=self.scope, **_keyed(operation=operation))

    def follow_memory(self, consumer: str, position: int) -> None:
        self._save(_MEMORY, 2, consumer, cursor=self._cursor(_MEMORY, 2, position))

    def follow_legacy(self, consumer: str, position: int) -> None:
        self._save(_LEGACY, 1, consumer, cursor=self._cursor(_LEGACY, 1, position))

    def follow_relations(self, consumer: str, position: int) -> None:
        operation = {"type": "advance", "cursor": self._cursor(_RELATIONS, 1, position)}
        self._save(_RELATIONS, 1, consumer, operation=operation)

    def _command(self, operation: Json) -> Json:
        return _reference(self.api.post(f"{_LEGACY}/commands", scope=self.scope, **_keyed(operation=operation)))

    def _cursor(self, feed: str, version: int, position: int) -> object:
        reply = self.api.post(f"{feed}/changes", contract_version=version, scope=self.scope, query={"limit": position})
        return reply["page"]["next_cursor"]

    def _save(self, feed: str, version: int, consumer: str, **target: object) -> None:
        command = _keyed(contract_version=version, consumer_id=consumer, expected_revision=0, **target)
        self.api.call(f"{feed}/checkpoints", {"scope": self.scope, "command": command})


def payload(kind: str, day: str, text: str, *tags: str, until: str | None = None, context: str | None = None) -> Json:
    return {
        "episode_type": kind,
        "content": {"primary": text, "context": context},
        "event_time_millis": _millis(day),
        "valid_until_millis": until and _millis(until),
        "tags": tags,
    }


def _millis(day: str) -> int:
    return int(datetime.fromisoformat(day).replace(hour=9, tzinfo=UTC).timestamp() * 1000)


def _keyed(**command: object) -> Json:
    return {"idempotency_key": "demo-" + hashlib.sha256(json.dumps(command).encode()).hexdigest(), **command}


def _expecting(record: Json) -> Json:
    return {"record_id": record["record_id"], "expected_revision": record["revision"]}


def _reference(reply: Json) -> Json:
    return {name: reply["receipt"][name] for name in ("record_id", "revision")}
