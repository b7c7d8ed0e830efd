"""The listings of credentials, accounts and companies, which all page alike."""

from collections.abc import Callable
from uuid import UUID

import orjson

from domain.cursors import BASE64URL, Cursors
from domain.errors import InvalidRequest
from domain.values import MIB, Json
from handlers.call import Call, reply
from persistence import Connection, accounts, companies, credentials
from persistence.sql import Page

_MAX_PAGE_BYTES = 4 * MIB


async def list_credentials(call: Call) -> Json:
    return await _list(call, "credentials", credentials.list_page, lambda raw: str(UUID(raw.decode())))


async def list_accounts(call: Call) -> Json:
    return await _list(call, "accounts", accounts.list_page, _name)


async def list_tenants(call: Call) -> Json:
    return await _list(call, "tenants", lambda conn, _, after, limit: companies.list_page(conn, after, limit), _name)


list_global_credentials = list_credentials
list_global_accounts = list_accounts


async def _list(
    call: Call,
    directory: str,
    read: Callable[[Connection, str, str | None, int], Page[Json]],
    parse: Callable[[bytes], str],
) -> Json:
    cursors = Cursors(directory, call.company_id, spelling=BASE64URL)
    after = cursors.read(call.input.get("cursor"), parse)
    items, last = await call.storage.run(read, call.company_id, after, call.input["limit"])
    page = orjson.dumps({"items": items, "next_cursor": last and cursors.write(last.encode())})
    if len(page) > _MAX_PAGE_BYTES:
        raise InvalidRequest("The page would be larger than 4 MiB. Lower the limit.")
    return reply(page=orjson.Fragment(page))


def _name(raw: bytes) -> str:
    if b"\0" in raw:
        raise ValueError("no name holds U+0000")
    return raw.decode()
