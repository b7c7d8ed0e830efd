"""One way to drive all three feeds, so that a test of their common rules is written once."""

from conformance.client import new_key
from conformance.relating import memories, relate

LEGACY, MEMORY, RELATIONS = "memory_v1", "memory_v2", "relations_v1"

DAMAGED = (500, "storage_inconsistency")
NO_RECORD = (404, "record_not_found")
OUT_OF_TURN = (409, "revision_conflict")
KEY_IN_USE = (409, "idempotency_conflict")


class Follower:
    """A client on one feed, as one consumer."""

    def __init__(self, client, kind, consumer_id="mirror"):
        self.client, self.kind, self.consumer_id = client, kind, consumer_id
        self.version = 2 if kind == MEMORY else 1
        self.stream = "relations" if kind == RELATIONS else "memory"
        self.refusal = KEY_IN_USE if kind == LEGACY else (409, "journal_history_conflict")
        self.word = {LEGACY: "legacy", MEMORY: "memory", RELATIONS: "relation"}[kind]

    @property
    def reference(self):
        """How an administrator names this consumer."""
        subject_id, scope = self.client.author["subject_id"], self.client.scope
        return {
            "kind": self.kind,
            "scope": scope,
            "private_subject_id": subject_id if scope["visibility"] == "private" else None,
            "subject_id": subject_id,
            "consumer_id": self.consumer_id,
        }

    def emit(self, count=1):
        """Make this many events, and return their cursors."""
        before = self.page(limit=1)["high_watermark"]
        if self.kind == RELATIONS:
            pair = memories(self.client, 2)
            for _ in range(count):
                relate(self.client, *pair)
        else:
            memories(self.client, count)
        return [item["cursor"] for item in self.page(after=before)["changes"]]

    def page(self, limit=256, **query):
        return self.client.call(f"read_{self.word}_changes", query={"limit": limit} | query)

    def activate(self):
        return self.client.call(f"activate_{self.word}_feed")

    def command(self, cursor, over=None, *, evidence=None, key=None, **fields):
        """A write that expects the checkpoint `over`, or none. With evidence it is a replacement."""
        command = {"contract_version": self.version, "idempotency_key": key or new_key()}
        command |= {"consumer_id": self.consumer_id, "expected_revision": over["revision"] if over else 0}
        if over and self.kind != LEGACY:
            command["expected_checkpoint_digest"] = over["checkpoint_digest"]
        target = {"cursor": cursor} | ({"evidence_ref": evidence} if evidence else {})
        if self.kind == RELATIONS:
            target = {"operation": {"type": "reconcile" if evidence else "advance"} | target}
        return command | target | fields

    def send(self, command):
        verb = "recover" if "evidence_ref" in command else "commit"
        return self.client.call(f"{verb}_{self.word}_checkpoint", command=command)

    def commit(self, cursor, over=None, **options):
        """Return the new checkpoint."""
        return self.send(self.command(cursor, over, **options))["checkpoint"]

    def read(self):
        return self.client.call(f"read_{self.word}_checkpoint", consumer_id=self.consumer_id)

    def receipt(self, revision):
        name = "read_recovery" if self.kind == MEMORY else "read_relation_checkpoint_revision"
        return self.client.call(name, consumer_id=self.consumer_id, revision=revision)

    def diagnose(self, witness=None):
        return self.client.call(f"diagnose_{self.word}_consumer", consumer_id=self.consumer_id, witness=witness)


def tamper(sql, company, statement, condition="true", *values):
    """Run an UPDATE or DELETE on those of the company's rows that meet the condition. Some must."""
    assert sql.execute(f"{statement} WHERE company_id = %s AND {condition}", [company.id, *values]).rowcount


def cut_journal(sql, company, stream, length):
    """Lose a journal's newer events, or with None all of it, and keep its checkpoints, as a partial restore would."""
    tamper(
        sql, company, "DELETE FROM events", "stream = %s AND sequence > %s", stream, -1 if length is None else length
    )
    tamper(sql, company, f"UPDATE workspace_heads SET {stream}_sequence = {'NULL' if length is None else length}")
