"""Typed relations and their graph, for a workspace's own agents and for the company's administrators."""

from functools import partial

from domain import relations, typed_graph
from domain.eligibility import Judge
from domain.relation_commands import RelationCommand
from domain.values import Json
from domain.workspaces import Workspace
from handlers.call import Call, reply, scoped, scoped_reply
from handlers.inventory import inspect
from persistence import Connection, adjacency


@scoped
async def execute_relation_command(call: Call, workspace: Workspace) -> Json:
    operation = call.input["operation"]
    call.caller.require("memory_review" if operation["type"] == "review" else "memory_write")
    await call.take_slot()
    command = RelationCommand(call.caller.author, call.input["idempotency_key"], operation)
    return reply(receipt=(await call.storage.commit(workspace, command)).json())


@scoped
async def read_relation(call: Call, workspace: Workspace) -> Json:
    relation = await call.retrieve(lambda conn, judge: relations.eligible(judge, workspace, call.input["relation_id"]))
    return scoped_reply(workspace, relation=relation.json())


@scoped
async def inspect_relation(call: Call, workspace: Workspace) -> Json:
    return scoped_reply(workspace, inspection=await call.retrieve(partial(_inspection, call, workspace=workspace)))


@scoped
async def read_relation_revision(call: Call, workspace: Workspace) -> Json:
    return scoped_reply(workspace, history=await call.retrieve(partial(_history, call, workspace=workspace)))


@scoped
async def read_typed_graph(call: Call, workspace: Workspace) -> Json:
    return scoped_reply(workspace, graph=await call.retrieve(partial(_graph, call, workspace=workspace)))


async def inspect_company_relation(call: Call) -> Json:
    workspace, inspection = await inspect(call, partial(_inspection, call))
    return call.company_reply(workspace=workspace.json(), inspection=inspection)


async def read_company_relation_revision(call: Call) -> Json:
    workspace, history = await inspect(call, partial(_history, call))
    return call.company_reply(workspace=workspace.json(), history=history)


async def read_company_typed_graph(call: Call) -> Json:
    workspace, graph = await inspect(call, partial(_graph, call))
    await call.log_access([workspace] * len(graph["nodes"]))
    return call.company_reply(workspace=workspace.json(), graph=graph)


def _inspection(call: Call, conn: Connection, judge: Judge, workspace: Workspace) -> Json:
    return relations.inspection(judge, workspace, call.input["relation_id"])


def _history(call: Call, conn: Connection, judge: Judge, workspace: Workspace) -> Json:
    return relations.history(judge.store, workspace, call.input["relation_id"], call.input["revision"]).fields


def _graph(call: Call, conn: Connection, judge: Judge, workspace: Workspace) -> Json:
    return typed_graph.traverse(judge, workspace, call.input["query"], partial(adjacency.entries, conn, workspace))
