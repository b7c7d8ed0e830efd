"""The installation's administration of companies."""

from domain.errors import TenantNotFound
from domain.values import Json
from handlers.call import Call, reply
from persistence import companies, credentials


async def register_tenant(call: Call) -> Json:
    company_id, subject_id, name = (
        call.input["tenant_id"],
        call.input["subject_id"],
        call.input["display_name"],
    )
    registration, admin = await call.storage.transaction(
        credentials.register_company, call.caller, company_id, subject_id, name
    )
    return admin.reply() | {"tenant": registration}


async def get_tenant(call: Call) -> Json:
    entry = await call.storage.run(companies.get, call.input["tenant"])
    if entry is None:
        raise TenantNotFound
    return reply(**entry)


async def appoint_tenant_admin(call: Call) -> Json:
    company_id, subject_id = call.input["tenant"], call.input["subject_id"]
    admin = await call.storage.transaction(credentials.appoint, call.caller, company_id, subject_id)
    return admin.reply()
