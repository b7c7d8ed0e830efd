"""Change feeds and checkpoints. Each step is written once, and an operation is a step on one of the feeds."""

from collections.abc import Awaitable, Callable
from functools import partial

from domain import checkpoints
from domain.changes import Activation, Journal, Page
from domain.checkpoints import CheckpointCommand, Consumer
from domain.eligibility import Judge
from domain.feeds import MEMORY_V1, MEMORY_V2, RELATIONS_V1, Feed
from domain.values import Json
from domain.workspaces import Workspace
from handlers.call import Call, scoped
from persistence import Connection, feeds

_Step = Callable[[Call, Feed, Workspace], Awaitable[Json]]


def _on(feed: Feed, step: _Step, *, echoes_scope: bool = True) -> Callable[[Call], Awaitable[Json]]:
    @scoped
    async def handle(call: Call, workspace: Workspace) -> Json:
        if feed.takes_slot:
            await call.take_slot()
        scope = {"scope": workspace.scope} if echoes_scope else {}
        return {"contract_version": feed.version, **scope, **await step(call, feed, workspace)}

    return handle


async def _changes(call: Call, feed: Feed, workspace: Workspace) -> Json:
    return {"page": await _page(call, feed, workspace, Journal.deliver)}


async def _audit(call: Call, feed: Feed, workspace: Workspace) -> Json:
    return {"audit": await _page(call, feed, workspace, lambda journal, page: page.audit())}


async def _page(call: Call, feed: Feed, workspace: Workspace, show: Callable[[Journal, Page], Json]) -> Json:
    query = call.input["query"]

    def read(conn: Connection, judge: Judge) -> Json:
        journal = Journal.open(feed, workspace, judge.store, query["after"], query["through"])
        return show(journal, journal.page(query, partial(feeds.events_between, conn, workspace, feed.stream)))

    return await call.read(read)


async def _activate(call: Call, feed: Feed, workspace: Workspace) -> Json:
    return {"baseline": await call.storage.commit(workspace, Activation(feed))}


async def _commit(call: Call, feed: Feed, workspace: Workspace) -> Json:
    command = call.input["command"]
    consumer = Consumer(feed, workspace, call.caller.subject_id, command["consumer_id"])
    receipt = await call.storage.commit(workspace, CheckpointCommand(consumer, call.caller.author, command))
    return {"receipt": receipt.json()}


async def _checkpoint(call: Call, feed: Feed, workspace: Workspace) -> Json:
    consumer = _consumer(call, feed, workspace)
    return {"checkpoint": await call.read(lambda conn, judge: checkpoints.read(judge.store, consumer).json())}


async def _receipt(call: Call, feed: Feed, workspace: Workspace) -> Json:
    consumer, revision = _consumer(call, feed, workspace), call.input["revision"]
    receipt = await call.read(lambda conn, judge: checkpoints.read_receipt(judge.store, consumer, revision))
    return {"receipt": receipt.json()}


async def _diagnose(call: Call, feed: Feed, workspace: Workspace) -> Json:
    consumer, witness = _consumer(call, feed, workspace), call.input["witness"]
    return {"diagnostics": await call.read(lambda conn, judge: checkpoints.diagnose(judge.store, consumer, witness))}


def _consumer(call: Call, feed: Feed, workspace: Workspace) -> Consumer:
    return Consumer(feed, workspace, call.caller.subject_id, call.input["consumer_id"])


read_legacy_changes = _on(MEMORY_V1, _changes)
commit_legacy_checkpoint = _on(MEMORY_V1, _commit, echoes_scope=False)
read_legacy_checkpoint = _on(MEMORY_V1, _checkpoint)

read_memory_changes = _on(MEMORY_V2, _changes)
activate_memory_feed = _on(MEMORY_V2, _activate)
audit_memory_feed = _on(MEMORY_V2, _audit)
commit_memory_checkpoint = recover_memory_checkpoint = _on(MEMORY_V2, _commit, echoes_scope=False)
read_memory_checkpoint = _on(MEMORY_V2, _checkpoint)
read_recovery = _on(MEMORY_V2, _receipt, echoes_scope=False)
diagnose_memory_consumer = _on(MEMORY_V2, _diagnose)

read_relation_changes = _on(RELATIONS_V1, _changes)
activate_relation_feed = _on(RELATIONS_V1, _activate)
commit_relation_checkpoint = _on(RELATIONS_V1, _commit, echoes_scope=False)
read_relation_checkpoint = _on(RELATIONS_V1, _checkpoint)
read_relation_checkpoint_revision = _on(RELATIONS_V1, _receipt)
diagnose_relation_consumer = _on(RELATIONS_V1, _diagnose)
