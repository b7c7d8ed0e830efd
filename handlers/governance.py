"""Reviews, and explanations of what a record rests on."""

from domain import evidence_graph, reviews
from domain.eligibility import Judge
from domain.errors import ReviewNotFound
from domain.records import Record
from domain.reviews import Decision, ReviewCommand
from domain.stored import S
from domain.values import Json
from domain.workspaces import Workspace
from handlers.call import Call, reply, scoped, scoped_reply
from persistence import Connection


@scoped
async def review_memory(call: Call, workspace: Workspace) -> Json:
    command = call.input["command"]
    receipt = await call.storage.commit(
        workspace, ReviewCommand(call.caller.author, command["idempotency_key"], command)
    )
    return reply(receipt=receipt.json())


@scoped
async def get_review_state(call: Call, workspace: Workspace) -> Json:
    def read(conn: Connection, judge: Judge) -> Json:
        return reviews.state_of(_found(judge.store.get(Record, workspace, call.input["record_id"])), judge.now)

    return scoped_reply(workspace, state=await call.read(read))


@scoped
async def read_review(call: Call, workspace: Workspace) -> Json:
    key = call.input["record_id"], call.input["revision"]
    decision = await call.read(lambda conn, judge: judge.store.get(Decision, workspace, *key))
    return reply(receipt=_found(decision).json())


@scoped
async def explain_eligibility(call: Call, workspace: Workspace) -> Json:
    def read(conn: Connection, judge: Judge) -> Json:
        return judge.explain(workspace, _found(judge.store.get(Record, workspace, call.input["record_id"])))

    return scoped_reply(workspace, eligibility=await call.read(read))


@scoped
async def read_evidence_graph(call: Call, workspace: Workspace) -> Json:
    graph = await call.retrieve(lambda conn, judge: evidence_graph.traverse(judge, workspace, call.input["query"]))
    return scoped_reply(workspace, graph=graph)


def _found(item: S | None) -> S:
    if item is None:
        raise ReviewNotFound
    return item
