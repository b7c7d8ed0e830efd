"""An administrator's view of the company's checkpoints."""

from collections.abc import Iterable
from typing import NamedTuple

from domain import checkpoints
from domain.changes import Journal
from domain.checkpoints import Checkpoint, Consumer
from domain.cursors import Cursors
from domain.errors import InvalidRequest, RecordNotFound, StorageInconsistency
from domain.feeds import FEEDS
from domain.scan import scan
from domain.stored import Store
from domain.values import MIB, Json, digest
from domain.workspaces import workspace_of

MAX_PAGE_BYTES = 4 * MIB


class Listed(NamedTuple):
    """A checkpoint as the directory finds it, unverified."""

    workspace_id: str
    checkpoint: Checkpoint


class Discovery:
    """One page of the directory."""

    def __init__(self, company_id: str, query: Json) -> None:
        self.feed = FEEDS[query["kind"]]
        self._company_id = company_id
        self._query = query
        self._text = (query["text"] or "").lower()
        self._positions = Cursors("consumers", company_id, self.feed.name)
        self._listing = {
            "version": 1,
            "company_id": company_id,
            "filter_digest": digest([self.feed.name, query["text"]]),
        }
        cursor = query["cursor"]
        if cursor and cursor | self._listing != cursor:
            raise InvalidRequest("The cursor belongs to another company, kind or text.")
        self.after = self._positions.read(cursor and cursor["position"], self._parse) or ""

    @property
    def most_needed(self) -> int:
        """One more than it can examine, which shows whether any remain."""
        most: int = self._query["max_scanned_records"]
        return 1 + (most if self._text else min(most, self._query["limit"]))

    def page(self, rows: Iterable[Listed], now: int) -> Json:
        found = scan(
            rows,
            self._entry,
            limit=self._query["limit"],
            scan_limit=self._query["max_scanned_records"],
            byte_limit=MAX_PAGE_BYTES,
            size=lambda row: len(row.checkpoint.position.encode()) + row.checkpoint.size,
        )
        last = found.resume_after
        position = self._positions.write(last.checkpoint.position.encode()) if last else None
        return {
            "entries": found.results,
            "next_cursor": position and self._listing | {"position": position},
            "stop_reason": "entry_limit" if found.stop_reason == "record_limit" else found.stop_reason,
            "scanned_records": found.examined,
            "scanned_record_bytes": found.examined_bytes,
            "observed_at_millis": now,
        }

    def _parse(self, raw: bytes) -> str:
        return Consumer.at(self.feed, self._company_id, raw.decode()).position

    def _entry(self, row: Listed) -> Json | None:
        try:
            consumer = Consumer.at(self.feed, self._company_id, row.checkpoint.position)
        except ValueError:
            consumer = None
        if consumer is None or consumer.workspace.workspace_id != row.workspace_id:
            raise StorageInconsistency("A checkpoint is listed under another workspace.")
        workspace = consumer.workspace
        checkpoint = row.checkpoint.verified(workspace)
        # A private workspace's owner is also the owner of its checkpoints, so that name is among these.
        names = (*consumer.key[1:], workspace.project_id, workspace.agent_id, workspace.mission_id or "")
        if not any(self._text in name.lower() for name in names):
            return None
        return {
            "consumer": reference_to(consumer),
            "revision": checkpoint.revision,
            "sequence": checkpoint.cursor["sequence"],
            "updated_at_millis": checkpoint.fields["updated_at_millis"],
        }


def reference_to(consumer: Consumer) -> Json:
    return {
        "kind": consumer.feed.name,
        "scope": consumer.workspace.scope,
        "private_subject_id": consumer.workspace.private_subject_id,
        "subject_id": consumer.subject_id,
        "consumer_id": consumer.consumer_id,
    }


def named_by(company_id: str, reference: Json) -> Consumer:
    workspace = workspace_of(company_id, reference["scope"], reference["private_subject_id"])
    return Consumer(FEEDS[reference["kind"]], workspace, reference["subject_id"], reference["consumer_id"])


def observe(store: Store, consumer: Consumer, witness: Json | None) -> Json:
    if witness and witness["kind"] != consumer.feed.name:
        raise InvalidRequest("witness.kind must be the consumer's kind, and a memory_v1 consumer takes no witness.")
    checkpoint = checkpoints.load(store, consumer)
    if checkpoint is None:
        raise RecordNotFound("There is no such consumer.")
    if consumer.feed.is_verified:
        return checkpoints.diagnose(store, consumer, witness and witness["cursor"])
    journal = Journal.open(consumer.feed, consumer.workspace, store)
    distance = journal.distance_from(checkpoint.cursor)
    return {
        "checkpoint": checkpoint.json(),
        "high_watermark": journal.high_watermark,
        "position_in_range": distance is not None,
        "sequence_distance_estimate": distance,
    }
