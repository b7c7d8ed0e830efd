"""The three feeds, their checkpoints and their consumers."""

from conformance.client import new_key
from conformance.following import LEGACY, MEMORY, RELATIONS, Follower
from conformance.samples import once


def _follower(stage, kind):
    return Follower(stage.writer, kind, f"consumer-{new_key()}")


@once
def _cursors(stage, kind):
    return _follower(stage, kind).emit(max(stage.count, 2))


@once
def _consumer(stage, kind):
    follower = _follower(stage, kind)
    follower.commit(_cursors(stage, kind)[0])
    return follower


@once
def _recovered(stage):
    writer, fields = recover_memory_checkpoint(stage)
    writer.recover_memory_checkpoint(**fields)
    return fields["command"]["consumer_id"]


def _changes(stage, kind):
    return stage.writer, {"query": {"limit": len(_cursors(stage, kind))}}


def _commit(stage, kind):
    return stage.writer, {"command": _follower(stage, kind).command(_cursors(stage, kind)[0])}


def _read(stage, kind, **fields):
    return stage.writer, {"consumer_id": _consumer(stage, kind).consumer_id} | fields


def read_legacy_changes(stage):
    return _changes(stage, LEGACY)


def read_memory_changes(stage):
    return _changes(stage, MEMORY)


audit_memory_feed = read_memory_changes


def read_relation_changes(stage):
    return _changes(stage, RELATIONS)


def activate_memory_feed(stage):
    _cursors(stage, MEMORY)
    return stage.writer, {}


def activate_relation_feed(stage):
    _cursors(stage, RELATIONS)
    return stage.writer, {}


def commit_legacy_checkpoint(stage):
    return _commit(stage, LEGACY)


def commit_memory_checkpoint(stage):
    return _commit(stage, MEMORY)


def commit_relation_checkpoint(stage):
    return _commit(stage, RELATIONS)


def read_legacy_checkpoint(stage):
    return _read(stage, LEGACY)


def read_memory_checkpoint(stage):
    return _read(stage, MEMORY)


def read_relation_checkpoint(stage):
    return _read(stage, RELATIONS)


diagnose_memory_consumer, diagnose_relation_consumer = read_memory_checkpoint, read_relation_checkpoint


def read_relation_checkpoint_revision(stage):
    return _read(stage, RELATIONS, revision=1)


def recover_memory_checkpoint(stage):
    follower, (earlier, later, *_) = _follower(stage, MEMORY), _cursors(stage, MEMORY)
    return stage.writer, {"command": follower.command(earlier, follower.commit(later), evidence="incident:1")}


def read_recovery(stage):
    return stage.writer, {"consumer_id": _recovered(stage), "revision": 2}


def query_consumers(stage):
    return stage.admin, {"query": {"kind": _consumer(stage, MEMORY).kind}}


def read_consumer(stage):
    return stage.admin, {"consumer": _consumer(stage, MEMORY).reference}
