"""Accounts and sessions, a company's or the installation's."""

from domain import accounts as rules
from domain import passwords
from domain.errors import InvalidLogin
from domain.tokens import INSTALLATION
from domain.values import Json
from handlers.call import Call, reply
from persistence import accounts


async def login(call: Call) -> Json:
    company_id, username = call.input.get("tenant_id", INSTALLATION), call.input["username"]
    guard = call.services.logins
    guard.count_attempt(call.address, company_id, username)

    # No connection is held while hashing, so the account is read again afterwards.
    account = await call.storage.run(accounts.named, company_id, username)
    stored_hash = account.password_hash if account else None
    is_right = await guard.hash(call.address, passwords.is_right, call.input["password"], stored_hash)
    session = await call.storage.transaction(accounts.log_in, company_id, username, stored_hash, is_right)
    if session is None:
        raise InvalidLogin
    return reply(session=session)


async def logout(call: Call) -> Json:
    await call.storage.transaction(accounts.log_out, call.caller)
    return reply(logged_out=True)


async def create_account(call: Call) -> Json:
    username, credential_id = call.input["username"], call.input["credential_id"]
    password_hash = await _hash_password(call)
    account = await call.storage.transaction(accounts.create, call.caller, username, password_hash, credential_id)
    return reply(account=account.json())


async def get_account(call: Call) -> Json:
    account = await call.storage.run(accounts.get, call.company_id, call.input["id"])
    return reply(account=account.json())


async def set_account_password(call: Call) -> Json:
    expected_revision, password_hash = call.input["expected_revision"], await _hash_password(call)
    account = await call.storage.transaction(
        accounts.change,
        call.caller,
        call.input["id"],
        lambda account, now: rules.set_password(call.caller, account, expected_revision, password_hash, now),
    )
    return reply(account=account.json())


async def disable_account(call: Call) -> Json:
    account = await call.storage.transaction(
        accounts.change,
        call.caller,
        call.input["id"],
        lambda account, now: rules.disable(call.caller, account, call.input["expected_revision"], now),
    )
    return reply(account=account.json())


global_login = login
create_global_account = create_account
get_global_account = get_account
set_global_account_password = set_account_password
disable_global_account = disable_account


async def _hash_password(call: Call) -> str:
    return await call.services.logins.hash(call.address, passwords.hash_password, call.input["password"])
