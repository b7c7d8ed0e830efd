"""Accounts and sessions. A server admits 120 logins a minute from one address, and building `logout` takes one."""

from conformance.client import new_key
from conformance.samples import once


def _new_account(stage, kind):
    """Return the account's ID, and what logs in to it."""
    owner, fields = create_global_account(stage) if kind == "global" else create_account(stage)
    account = owner.call("create_global_account" if kind == "global" else "create_account", **fields)
    return account["id"], {"username": fields["username"], "password": fields["password"]}


@once
def _account_id(stage, kind):
    return _new_account(stage, kind)[0]


def _target(stage, kind):
    return {"id": _new_account(stage, kind)[0], "expected_revision": 1}


def login(stage):
    return stage.anonymous, {"tenant_id": stage.company.id} | _new_account(stage, "company")[1]


def global_login(stage):
    return stage.anonymous, _new_account(stage, "global")[1]


def logout(stage):
    return stage.company.session(stage.writer), {}


def list_accounts(stage):
    _account_id(stage, "company")
    return stage.admin, {}


def create_account(stage):
    return stage.admin, {"username": new_key(), "password": new_key(), "credential_id": stage.writer.credential["id"]}


def get_account(stage):
    return stage.admin, {"id": _account_id(stage, "company")}


def set_account_password(stage):
    return stage.admin, _target(stage, "company") | {"password": new_key()}


def disable_account(stage):
    return stage.admin, _target(stage, "company")


def list_global_accounts(stage):
    _account_id(stage, "global")
    return stage.master, {}


@once
def _auditor_id(stage):
    spec = {"subject_id": "auditor", "capabilities": ["tenant_inspect"]}
    return stage.master.issue_global_credential(spec=spec)["credential"]["id"]


def create_global_account(stage):
    return stage.master, {"username": new_key(), "password": new_key(), "credential_id": _auditor_id(stage)}


def get_global_account(stage):
    return stage.master, {"id": _account_id(stage, "global")}


def set_global_account_password(stage):
    return stage.master, _target(stage, "global") | {"password": new_key()}


def disable_global_account(stage):
    return stage.master, _target(stage, "global")
