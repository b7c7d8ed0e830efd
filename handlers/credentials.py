"""Keys. The same handlers serve a company's and the installation's: the caller decides whose they are."""

from domain import credentials as rules
from domain.values import Json
from handlers.call import Call, reply
from persistence import credentials


async def get_identity(call: Call) -> Json:
    return await _show(call, call.caller.credential_id)


async def get_credential(call: Call) -> Json:
    return await _show(call, call.input["id"])


async def issue_credential(call: Call) -> Json:
    issued = await call.storage.transaction(credentials.issue, call.caller, call.input["spec"])
    return issued.reply()


async def rotate_credential(call: Call) -> Json:
    issued = await call.storage.transaction(
        credentials.change,
        call.caller,
        call.input["id"],
        lambda target, now: rules.rotate(call.caller, target, call.input["expected_revision"], now),
    )
    return issued.reply()


async def revoke_credential(call: Call) -> Json:
    revoked = await call.storage.transaction(
        credentials.change,
        call.caller,
        call.input["id"],
        lambda target, now: rules.revoke(call.caller, target, call.input["expected_revision"], now),
    )
    return reply(credential=revoked.json())


async def set_scope_authority(call: Call) -> Json:
    expected_revision, authority = call.input["expected_revision"], call.input["authority"]
    changed = await call.storage.transaction(
        credentials.change,
        call.caller,
        call.input["id"],
        lambda target, now: rules.rescope(call.caller, target, expected_revision, authority, now),
    )
    return reply(credential=changed.json())


get_global_identity = get_identity
get_global_credential = get_credential
issue_global_credential = issue_credential
rotate_global_credential = rotate_credential
revoke_global_credential = revoke_credential


async def _show(call: Call, credential_id: str) -> Json:
    found = await call.storage.run(credentials.get, call.company_id, credential_id)
    return reply(credential=rules.visible_to(call.caller, found).json())
