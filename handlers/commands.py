"""Writes to memory. A command registers its agent in its own transaction, so these are not `scoped`."""

from domain.commands import Batch, MemoryCommand
from domain.errors import Forbidden
from domain.values import Json
from domain.workspaces import Workspace
from handlers.call import Call, presuming, reply


@presuming
async def execute_memory_command(call: Call) -> Json:
    workspace = call.caller.workspace(call.input["scope"])
    receipt = await call.commit(workspace, _command(call, call.input))
    _embed_soon(call, workspace)
    return reply(receipt=receipt.json())


async def execute_memory_batch(call: Call) -> Json:
    workspace = call.caller.workspace(call.input["scope"])
    commands: list[MemoryCommand] = []
    try:
        for request in call.input["commands"]:
            commands.append(_command(call, request))
    except Forbidden as refusal:
        raise refusal.in_batch_at(len(commands)) from None
    receipts = await call.storage.commit(workspace, Batch(commands), weight=len(commands))
    _embed_soon(call, workspace)
    return reply(receipts=[receipt.json() for receipt in receipts])


def _embed_soon(call: Call, workspace: Workspace) -> None:
    if call.services.embedding:
        call.services.embedding.notice(workspace)


def _command(call: Call, request: Json) -> MemoryCommand:
    if request["operation"]["type"] == "derive":
        call.caller.require("memory_read")
    return MemoryCommand(call.caller.author, request["idempotency_key"], request["operation"])
