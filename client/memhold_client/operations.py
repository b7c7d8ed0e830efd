# Generated from the OpenAPI document by `make client`. Do not edit.
"""Every JSON operation, by its ID."""

from typing import NamedTuple


class Paging(NamedTuple):
    items: str
    cursor: str  # A page gives it as `next_<cursor>`.
    cursor_in: str


class Operation(NamedTuple):
    """Each `_in` is "url", "body", or a key of the body."""

    method: str
    path: str
    takes_body: bool = False
    repeatable: bool = True
    version: int = 1
    version_in: str | None = None
    key_in: str | None = None
    paging: Paging | None = None


OPERATIONS = {
    "activateMemoryFeed": Operation(
        "POST", "/api/v2/memory/changes/activate", takes_body=True, version=2, version_in="body"
    ),
    "activateRelationFeed": Operation(
        "POST", "/api/v1/memory/relations/changes/activate", takes_body=True, version_in="body"
    ),
    "appointTenantAdmin": Operation(
        "POST", "/api/v1/admin/tenants/{tenant}/admin-credentials", takes_body=True, repeatable=False, version_in="body"
    ),
    "attachMemoryEmbedding": Operation(
        "POST", "/api/v1/memory/embeddings", takes_body=True, version_in="body", key_in="body"
    ),
    "auditMemoryFeed": Operation("POST", "/api/v2/memory/changes/audit", takes_body=True, version=2, version_in="body"),
    "commitLegacyCheckpoint": Operation(
        "POST", "/api/v1/memory/checkpoints", takes_body=True, version_in="command", key_in="command"
    ),
    "commitMemoryCheckpoint": Operation(
        "POST", "/api/v2/memory/checkpoints", takes_body=True, version=2, version_in="command", key_in="command"
    ),
    "commitRelationCheckpoint": Operation(
        "POST", "/api/v1/memory/relations/checkpoints", takes_body=True, version_in="command", key_in="command"
    ),
    "createAccount": Operation("POST", "/api/v1/login-accounts", takes_body=True, repeatable=False, version_in="body"),
    "createGlobalAccount": Operation(
        "POST", "/api/v1/admin/login-accounts", takes_body=True, repeatable=False, version_in="body"
    ),
    "diagnoseMemoryConsumer": Operation(
        "POST", "/api/v2/memory/consumers/diagnose", takes_body=True, version=2, version_in="body"
    ),
    "diagnoseRelationConsumer": Operation(
        "POST", "/api/v1/memory/relations/consumers/diagnose", takes_body=True, version_in="body"
    ),
    "disableAccount": Operation(
        "POST", "/api/v1/login-accounts/{id}/disable", takes_body=True, repeatable=False, version_in="body"
    ),
    "disableGlobalAccount": Operation(
        "POST", "/api/v1/admin/login-accounts/{id}/disable", takes_body=True, repeatable=False, version_in="body"
    ),
    "eraseMemory": Operation("POST", "/api/v1/company/memory/erase", takes_body=True, version_in="body"),
    "executeMemoryBatch": Operation(
        "POST", "/api/v1/memory/commands/batch", takes_body=True, version_in="body", key_in="commands"
    ),
    "executeMemoryCommand": Operation(
        "POST", "/api/v1/memory/commands", takes_body=True, version_in="body", key_in="body"
    ),
    "executeRelationCommand": Operation(
        "POST", "/api/v1/memory/relations/commands", takes_body=True, version_in="body", key_in="body"
    ),
    "explainEligibility": Operation("POST", "/api/v1/memory/eligibility", takes_body=True, version_in="body"),
    "getAccount": Operation("GET", "/api/v1/login-accounts/{id}"),
    "getCredential": Operation("GET", "/api/v1/credentials/{id}"),
    "getGlobalAccount": Operation("GET", "/api/v1/admin/login-accounts/{id}"),
    "getGlobalCredential": Operation("GET", "/api/v1/admin/credentials/{id}"),
    "getGlobalIdentity": Operation("GET", "/api/v1/admin/identity"),
    "getHealth": Operation("GET", "/health"),
    "getIdentity": Operation("GET", "/api/v1/identity"),
    "getOpenapi": Operation("GET", "/openapi.json"),
    "getReadiness": Operation("GET", "/ready"),
    "getReviewState": Operation("POST", "/api/v1/memory/reviews/state", takes_body=True, version_in="body"),
    "getTenant": Operation("GET", "/api/v1/admin/tenants/{tenant}"),
    "globalLogin": Operation("POST", "/api/v1/admin/login", takes_body=True, repeatable=False, version_in="body"),
    "inspectCompanyRelation": Operation(
        "POST", "/api/v1/company/memory/relations/inspect", takes_body=True, version_in="body"
    ),
    "inspectRelation": Operation("POST", "/api/v1/memory/relations/inspect", takes_body=True, version_in="body"),
    "issueCredential": Operation("POST", "/api/v1/credentials", takes_body=True, repeatable=False, version_in="body"),
    "issueGlobalCredential": Operation(
        "POST", "/api/v1/admin/credentials", takes_body=True, repeatable=False, version_in="body"
    ),
    "listAccounts": Operation(
        "GET", "/api/v1/login-accounts", version_in="url", paging=Paging("items", "cursor", "url")
    ),
    "listAgents": Operation(
        "GET", "/api/v1/agents", version_in="url", paging=Paging("agents", "after_agent_id", "url")
    ),
    "listCredentials": Operation(
        "GET", "/api/v1/credentials", version_in="url", paging=Paging("items", "cursor", "url")
    ),
    "listGlobalAccounts": Operation(
        "GET", "/api/v1/admin/login-accounts", version_in="url", paging=Paging("items", "cursor", "url")
    ),
    "listGlobalCredentials": Operation(
        "GET", "/api/v1/admin/credentials", version_in="url", paging=Paging("items", "cursor", "url")
    ),
    "listRankingProfiles": Operation("GET", "/api/v1/memory/ranking-profiles"),
    "listTenants": Operation("GET", "/api/v1/admin/tenants", version_in="url", paging=Paging("items", "cursor", "url")),
    "listWorkspaces": Operation(
        "GET",
        "/api/v1/company/memory/workspaces",
        version_in="url",
        paging=Paging("workspaces", "after_workspace_id", "url"),
    ),
    "login": Operation("POST", "/api/v1/login", takes_body=True, repeatable=False, version_in="body"),
    "logout": Operation("POST", "/api/v1/logout", repeatable=False),
    "nameAgent": Operation(
        "POST", "/api/v1/company/agents/commands", takes_body=True, version_in="body", key_in="command"
    ),
    "queryAccessLog": Operation(
        "POST",
        "/api/v1/company/audit/query",
        takes_body=True,
        version_in="body",
        paging=Paging("entries", "cursor", "body"),
    ),
    "queryAgents": Operation(
        "POST",
        "/api/v1/company/agents/query",
        takes_body=True,
        version_in="body",
        paging=Paging("agents", "cursor", "query"),
    ),
    "queryCompanyMemory": Operation(
        "POST",
        "/api/v1/company/memory/query",
        takes_body=True,
        version_in="body",
        paging=Paging("entries", "after", "filter"),
    ),
    "queryCompanyMemoryOrdered": Operation(
        "POST",
        "/api/v1/company/memory/query/ordered",
        takes_body=True,
        version_in="body",
        paging=Paging("entries", "cursor", "query"),
    ),
    "queryConsumers": Operation(
        "POST",
        "/api/v1/company/memory/consumers/query",
        takes_body=True,
        version_in="body",
        paging=Paging("entries", "cursor", "query"),
    ),
    "queryMemory": Operation(
        "POST", "/api/v1/memory/query", takes_body=True, version_in="body", paging=Paging("records", "after", "filter")
    ),
    "queryMemoryOrdered": Operation(
        "POST",
        "/api/v1/memory/query/ordered",
        takes_body=True,
        version_in="body",
        paging=Paging("records", "cursor", "query"),
    ),
    "readAgent": Operation("POST", "/api/v1/company/agents/read", takes_body=True, version_in="body"),
    "readAgentHistory": Operation(
        "POST",
        "/api/v1/company/agents/history",
        takes_body=True,
        version_in="body",
        paging=Paging("receipts", "after_revision", "body"),
    ),
    "readCompanyEvidenceGraph": Operation("POST", "/api/v1/company/memory/graph", takes_body=True, version_in="body"),
    "readCompanyMemory": Operation("POST", "/api/v1/company/memory/read", takes_body=True, version_in="body"),
    "readCompanyRelationRevision": Operation(
        "POST", "/api/v1/company/memory/relations/revision", takes_body=True, version_in="body"
    ),
    "readCompanyTypedGraph": Operation(
        "POST", "/api/v1/company/memory/graph/typed", takes_body=True, version_in="body"
    ),
    "readConsumer": Operation("POST", "/api/v1/company/memory/consumers/read", takes_body=True, version_in="body"),
    "readEvidenceGraph": Operation("POST", "/api/v1/memory/graph", takes_body=True, version_in="body"),
    "readLegacyChanges": Operation("POST", "/api/v1/memory/changes", takes_body=True, version_in="body"),
    "readLegacyCheckpoint": Operation("POST", "/api/v1/memory/checkpoints/read", takes_body=True, version_in="body"),
    "readMemory": Operation("GET", "/api/v1/memory/records/{id}", version_in="url"),
    "readMemoryBatch": Operation("POST", "/api/v1/memory/records/batch", takes_body=True, version_in="body"),
    "readMemoryChanges": Operation("POST", "/api/v2/memory/changes", takes_body=True, version=2, version_in="body"),
    "readMemoryCheckpoint": Operation(
        "POST", "/api/v2/memory/checkpoints/read", takes_body=True, version=2, version_in="body"
    ),
    "readRecovery": Operation(
        "POST", "/api/v2/memory/checkpoints/recoveries/read", takes_body=True, version=2, version_in="body"
    ),
    "readRelation": Operation("POST", "/api/v1/memory/relations/read", takes_body=True, version_in="body"),
    "readRelationChanges": Operation("POST", "/api/v1/memory/relations/changes", takes_body=True, version_in="body"),
    "readRelationCheckpoint": Operation(
        "POST", "/api/v1/memory/relations/checkpoints/read", takes_body=True, version_in="body"
    ),
    "readRelationCheckpointRevision": Operation(
        "POST", "/api/v1/memory/relations/checkpoints/revision", takes_body=True, version_in="body"
    ),
    "readRelationRevision": Operation("POST", "/api/v1/memory/relations/revision", takes_body=True, version_in="body"),
    "readReview": Operation("POST", "/api/v1/memory/reviews/read", takes_body=True, version_in="body"),
    "readTypedGraph": Operation("POST", "/api/v1/memory/graph/typed", takes_body=True, version_in="body"),
    "recallMemory": Operation("POST", "/api/v1/memory/recall", takes_body=True, version_in="body"),
    "recoverMemoryCheckpoint": Operation(
        "POST", "/api/v2/memory/checkpoints/recover", takes_body=True, version=2, version_in="command", key_in="command"
    ),
    "registerTenant": Operation("POST", "/api/v1/admin/tenants", takes_body=True, repeatable=False, version_in="body"),
    "reviewMemory": Operation(
        "POST", "/api/v1/memory/reviews", takes_body=True, version_in="command", key_in="command"
    ),
    "revokeCredential": Operation(
        "POST", "/api/v1/credentials/{id}/revoke", takes_body=True, repeatable=False, version_in="body"
    ),
    "revokeGlobalCredential": Operation(
        "POST", "/api/v1/admin/credentials/{id}/revoke", takes_body=True, repeatable=False, version_in="body"
    ),
    "rotateCredential": Operation(
        "POST", "/api/v1/credentials/{id}/rotate", takes_body=True, repeatable=False, version_in="body"
    ),
    "rotateGlobalCredential": Operation(
        "POST", "/api/v1/admin/credentials/{id}/rotate", takes_body=True, repeatable=False, version_in="body"
    ),
    "searchMemoryHybrid": Operation(
        "POST",
        "/api/v1/memory/search/hybrid",
        takes_body=True,
        version_in="body",
        paging=Paging("hits", "after", "query"),
    ),
    "searchMemoryLexical": Operation(
        "POST",
        "/api/v1/memory/search/lexical",
        takes_body=True,
        version_in="body",
        paging=Paging("hits", "after", "query"),
    ),
    "searchMemorySemantic": Operation(
        "POST", "/api/v1/memory/search", takes_body=True, version_in="body", paging=Paging("hits", "after", "query")
    ),
    "setAccountPassword": Operation(
        "POST", "/api/v1/login-accounts/{id}/password", takes_body=True, repeatable=False, version_in="body"
    ),
    "setGlobalAccountPassword": Operation(
        "POST", "/api/v1/admin/login-accounts/{id}/password", takes_body=True, repeatable=False, version_in="body"
    ),
    "setScopeAuthority": Operation(
        "POST", "/api/v1/credentials/{id}/scope-authority", takes_body=True, repeatable=False, version_in="body"
    ),
}
