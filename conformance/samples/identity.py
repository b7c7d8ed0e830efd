"""Company credentials and the installation's administration."""

from conformance.client import SCOPE, new_key


def _new_key_of_company(stage):
    return {"id": stage.company.issue().credential["id"], "expected_revision": 1}


def get_identity(stage):
    return stage.writer, {}


def list_credentials(stage):
    return stage.admin, {}


def issue_credential(stage):
    return stage.admin, {"spec": {"subject_id": "reader", "capabilities": ["memory_read"], "grants": [SCOPE]}}


def get_credential(stage):
    return stage.admin, {"id": stage.writer.credential["id"]}


def rotate_credential(stage):
    return stage.admin, _new_key_of_company(stage)


revoke_credential = rotate_credential


def set_scope_authority(stage):
    return stage.admin, _new_key_of_company(stage) | {"authority": {"grants": [SCOPE]}}


def get_global_identity(stage):
    return stage.master, {}


list_global_credentials = list_tenants = get_global_identity


def issue_global_credential(stage):
    return stage.master, {"spec": {"subject_id": "auditor", "capabilities": ["tenant_inspect"]}}


def get_global_credential(stage):
    return stage.master, {"id": stage.master.credential["id"]}


def rotate_global_credential(stage):
    issued = stage.master.issue_global_credential(**issue_global_credential(stage)[1])
    return stage.master, {"id": issued["credential"]["id"], "expected_revision": 1}


revoke_global_credential = rotate_global_credential


def register_tenant(stage):
    return stage.master, {"tenant_id": f"sample-{new_key()}", "subject_id": "admin"}


def get_tenant(stage):
    return stage.master, {"tenant": stage.company.id}


def appoint_tenant_admin(stage):
    return stage.master, {"tenant": stage.company.id, "subject_id": "deputy"}
