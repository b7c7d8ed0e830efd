"""Erasure and the access log."""

from domain.cursors import Cursors
from domain.values import Json
from handlers.call import Call
from persistence import access_log, erasure


async def erase_memory(call: Call) -> Json:
    selection, erased = call.input["selection"], 0
    if not call.input["dry_run"]:
        erased = await call.storage.locking(erasure.erase, call.caller, call.route, selection, call.input["reason"])
    remaining = await call.storage.snapshot(erasure.count_remaining, call.company_id, selection)
    return call.company_reply(erased_records=erased, remaining_records=remaining)


async def query_access_log(call: Call) -> Json:
    cursors = Cursors("access_log", call.company_id)
    before = cursors.read(call.input["cursor"], access_log.Position.unpack)
    entries, last = await call.storage.run(access_log.list_page, call.company_id, before, call.input["limit"])
    return call.company_reply(page={"entries": entries, "next_cursor": cursors.write(last.pack()) if last else None})
