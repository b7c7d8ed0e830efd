"""Fresh companies and their credentials, made over HTTP."""

import hashlib
import json
import uuid
from functools import cached_property

from conformance.client import SCOPE, new_key

MEMORY_CAPABILITIES = ["memory_read", "memory_write", "memory_review", "memory_checkpoint"]
EVERY_SCOPE = {
    "version": "company_scopes_v1",
    "projects": {"mode": "all"},
    "agents": {"mode": "all"},
    "missions": {"mode": "all"},
    "allow_unassigned_mission": True,
    "visibilities": ["private", "shared"],
}


class Company:
    """A newly registered company. Its ID is `name` and a random suffix, unless `id` is given."""

    def __init__(self, master, name="acme", *, id=None):
        self.api, self.id = master.api, id or f"{name}-{uuid.uuid4().hex}"
        self.admin = self.client_of(master.register_tenant(tenant_id=self.id, subject_id="admin"))

    @cached_property
    def writer(self):
        """The subject `writer`, with the four memory capabilities on every scope."""
        return self.issue("writer")

    def client_of(self, issued):
        """Return a client for a reply that holds a credential and its secret."""
        return self.api.client(issued["secret"], issued["credential"])

    def issue(self, subject="someone", capabilities=MEMORY_CAPABILITIES, **spec):
        """Issue a key. It covers every scope, unless `grants` or `scope_policy` is given."""
        authority = {} if "grants" in spec else {"grants": [], "scope_policy": EVERY_SCOPE}
        spec = {"subject_id": subject, "capabilities": capabilities} | authority | spec
        return self.client_of(self.admin.issue_credential(spec=spec))

    def revoke(self, client):
        current = self.admin.get_credential(id=client.credential["id"])
        return self.admin.revoke_credential(id=current["id"], expected_revision=current["revision"])

    def session(self, client):
        """Bind a new account to the client's key, log in, and return a client for the session."""
        login = {"username": new_key(), "password": new_key()}
        self.admin.create_account(credential_id=client.credential["id"], **login)
        return self.api.client(self.api.client().login(tenant_id=self.id, **login)["token"], client.credential)

    def workspace_id(self, client=None):
        """Work out the ID of the workspace that the client's scope names. The default is the writer's."""
        client = client or self.writer
        owner = client.author["subject_id"] if client.scope["visibility"] == "private" else None
        address = [self.id, {name: client.scope[name] for name in SCOPE}, owner]
        text = "qdb:scope:v1:" + json.dumps(address, ensure_ascii=False, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()
