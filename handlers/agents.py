"""The company's agents and their display names."""

from domain.errors import InvalidRequest
from domain.scan import scan
from domain.values import Json, digest, now_millis
from handlers.call import Call
from persistence import agents


async def list_agents(call: Call) -> Json:
    after, limit = call.input.get("after_agent_id"), call.input["limit"]
    page = await call.storage.run(agents.list_page, call.company_id, after, limit)
    return call.company_reply(
        page={"agents": [agent.json() for agent in page.items], "next_after_agent_id": page.next_after}
    )


async def query_agents(call: Call) -> Json:
    query = call.input["query"]
    text, cursor, most = (query["text"] or "").lower(), query["cursor"], query["max_scanned_agents"]
    listing = {"version": 1, "company_id": call.company_id, "filter_digest": digest(query["text"])}
    if cursor and cursor | listing != cursor:
        raise InvalidRequest("The cursor belongs to another company or text.")

    await call.take_slot()
    wanted = (most if text else min(most, query["limit"])) + 1
    named = await call.storage.run(agents.list_named, call.company_id, cursor and cursor["after_agent_id"], wanted)
    page = scan(named, lambda agent: agent if agent.mentions(text) else None, limit=query["limit"], scan_limit=most)
    last = page.resume_after
    return call.company_reply(
        page={
            "agents": [agent.json() for agent in page.results],
            "next_cursor": listing | {"after_agent_id": last.registration.agent_id} if last else None,
            "scanned_agents": page.examined,
            "observed_at_millis": now_millis(),
        }
    )


async def read_agent(call: Call) -> Json:
    await call.take_slot()
    agent = await call.storage.run(agents.get, call.company_id, call.input["agent_id"])
    return call.company_reply(agent=agent.json())


async def name_agent(call: Call) -> Json:
    receipt, replayed = await call.storage.transaction(agents.rename, call.caller, call.input["command"])
    return call.company_reply(result={"receipt": receipt.json(), "replayed": replayed})


async def read_agent_history(call: Call) -> Json:
    await call.take_slot()
    agent_id, after, limit = call.input["agent_id"], call.input["after_revision"], call.input["limit"]
    page, revision = await call.storage.snapshot(agents.history, call.company_id, agent_id, after, limit)
    return call.company_reply(
        agent_id=agent_id,
        page={
            "receipts": [receipt.json() for receipt in page.items],
            "next_after_revision": page.next_after,
            "current_revision": revision,
        },
    )
