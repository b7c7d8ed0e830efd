tags:
  - name: Credentials
    description: >-
      A company's keys. A secret appears in one response only. Changes are not idempotent: after a lost response,
      read the credential. An ID that is unknown or belongs to another company is a 403.

paths:
  /api/v1/identity:
    get:
      operationId: getIdentity
      tags: [Credentials]
      summary: Show the calling credential
      responses:
        "200":
          description: The caller's key, or the one that its session is bound to.
          content: { application/json: { schema: { $ref: "#/components/schemas/CredentialReply" } } }
  /api/v1/credentials:
    get:
      operationId: listCredentials
      tags: [Credentials]
      summary: List the company's credentials
      description: In ID order, revoked and expired ones included. A page over 4 MiB is a 400; lower `limit`.
      x-capabilities: [credential_admin]
      parameters:
        - $ref: "#/components/parameters/ContractVersion"
        - $ref: "#/components/parameters/PageLimit"
        - $ref: "#/components/parameters/DirectoryCursor"
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/CredentialDirectory" } } }
    post:
      operationId: issueCredential
      tags: [Credentials]
      summary: Issue a key
      description: >-
        An administrator may give any subject, capability and scope, also those it lacks. The expiry must lie in
        the future, and a key with a scope policy cannot hold `credential_admin`.
      x-capabilities: [credential_admin]
      x-repeatable: false
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/IssueCredentialRequest" } } }
      responses:
        "201":
          description: The credential and its secret.
          content: { application/json: { schema: { $ref: "#/components/schemas/CredentialSecretReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/credentials/{id}:
    get:
      operationId: getCredential
      tags: [Credentials]
      summary: Inspect a credential
      x-capabilities: [credential_admin]
      parameters:
        - $ref: "#/components/parameters/PathId"
      responses:
        "200":
          description: The credential, live or not.
          content: { application/json: { schema: { $ref: "#/components/schemas/CredentialReply" } } }
  /api/v1/credentials/{id}/rotate:
    post:
      operationId: rotateCredential
      tags: [Credentials]
      summary: Replace a key's secret
      description: The old secret and every session bound to the key stop working at once.
      x-capabilities: [credential_admin]
      x-repeatable: false
      parameters:
        - $ref: "#/components/parameters/PathId"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RevisionRequest" } } }
      responses:
        "200":
          description: The credential and its new secret.
          content: { application/json: { schema: { $ref: "#/components/schemas/CredentialSecretReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/credentials/{id}/revoke:
    post:
      operationId: revokeCredential
      tags: [Credentials]
      summary: Revoke a key for good
      description: The keys that it issued and the memory that it wrote stay.
      x-capabilities: [credential_admin]
      x-repeatable: false
      parameters:
        - $ref: "#/components/parameters/PathId"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RevisionRequest" } } }
      responses:
        "200":
          description: The revoked credential.
          content: { application/json: { schema: { $ref: "#/components/schemas/CredentialReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/credentials/{id}/scope-authority:
    post:
      operationId: setScopeAuthority
      tags: [Credentials]
      summary: Replace a key's grants and policy
      description: The secret stays and bound sessions end. Empty grants with no policy suspend access to memory.
      x-capabilities: [credential_admin]
      x-repeatable: false
      parameters:
        - $ref: "#/components/parameters/PathId"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ScopeAuthorityRequest" } } }
      responses:
        "200":
          description: The changed credential.
          content: { application/json: { schema: { $ref: "#/components/schemas/CredentialReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }

components:
  parameters:
    DirectoryCursor:
      name: cursor
      in: query
      description: The `next_cursor` of the previous page of the same directory.
      schema: { type: string, maxLength: 8192, x-max-bytes: 8192 }

  schemas:
    Capability:
      description: >-
        None implies another. The four `memory_` capabilities work within the key's scopes. `credential_admin`
        opens every company-wide route. The others are stored and returned, and allow nothing here.
      type: string
      enum:
        - memory_read
        - memory_write
        - memory_review
        - memory_checkpoint
        - procedure_propose
        - procedure_evaluate
        - experience_read
        - experience_write
        - experience_report
        - tool_read
        - tool_develop
        - tool_report
        - tool_admin
        - learning_metadata_read
        - policy_admin
        - credential_admin
    IdSelector:
      oneOf: [{ $ref: "#/components/schemas/AllIds" }, { $ref: "#/components/schemas/OnlyIds" }]
    AllIds:
      type: object
      additionalProperties: false
      required: [mode]
      properties:
        mode: { type: string, const: all }
    OnlyIds:
      type: object
      additionalProperties: false
      required: [mode, ids]
      properties:
        mode: { type: string, const: only }
        ids: { type: array, maxItems: 256, uniqueItems: true, items: { $ref: "#/components/schemas/Id" } }
    ScopePolicy:
      description: Covers every scope that passes all its parts, so that new agents need no new grant.
      type: object
      additionalProperties: false
      required: [version, projects, agents, missions, allow_unassigned_mission, visibilities]
      properties:
        version: { type: string, const: company_scopes_v1 }
        projects: { $ref: "#/components/schemas/IdSelector" }
        agents: { $ref: "#/components/schemas/IdSelector" }
        missions: { $ref: "#/components/schemas/IdSelector" }
        allow_unassigned_mission: { type: boolean, description: Whether it covers a scope with a null mission. }
        visibilities:
          { type: array, minItems: 1, maxItems: 2, uniqueItems: true, items: { $ref: "#/components/schemas/Visibility" } }
    GrantsOrPolicy:
      type: object
      if: { required: [scope_policy], properties: { scope_policy: { type: object } } }
      then: { properties: { grants: { maxItems: 0, x-rule: must be empty beside a scope_policy } } }
    ScopeAuthorityInput:
      type: object
      additionalProperties: false
      required: [grants]
      properties:
        grants: { type: array, items: { $ref: "#/components/schemas/ScopeInput" } }
        scope_policy: { anyOf: [{ $ref: "#/components/schemas/ScopePolicy" }, { type: "null" }] }
      allOf: [{ type: object }, { $ref: "#/components/schemas/GrantsOrPolicy" }]
    ScopeAuthority:
      type: object
      additionalProperties: false
      required: [grants]
      properties:
        grants: { type: array, items: { $ref: "#/components/schemas/Scope" } }
        scope_policy: { $ref: "#/components/schemas/ScopePolicy" }
    CredentialSpecInput:
      type: object
      additionalProperties: false
      required: [subject_id, capabilities, grants]
      properties:
        subject_id: { $ref: "#/components/schemas/Id" }
        capabilities: { type: array, minItems: 1, items: { $ref: "#/components/schemas/Capability" } }
        grants: { type: array, items: { $ref: "#/components/schemas/ScopeInput" } }
        scope_policy: { anyOf: [{ $ref: "#/components/schemas/ScopePolicy" }, { type: "null" }] }
        expires_at_millis: { $ref: "#/components/schemas/NullableMillis", default: null }
      allOf: [{ type: object }, { $ref: "#/components/schemas/GrantsOrPolicy" }]
    CredentialSpec:
      type: object
      additionalProperties: false
      required: [subject_id, capabilities, grants, expires_at_millis]
      properties:
        subject_id: { $ref: "#/components/schemas/Id" }
        capabilities: { type: array, minItems: 1, uniqueItems: true, items: { $ref: "#/components/schemas/Capability" } }
        grants: { type: array, items: { $ref: "#/components/schemas/Scope" } }
        scope_policy: { $ref: "#/components/schemas/ScopePolicy" }
        expires_at_millis: { $ref: "#/components/schemas/NullableMillis" }
    CredentialEvent:
      type: object
      additionalProperties: false
      required: [revision, action, actor_id, at_millis]
      properties:
        revision: { $ref: "#/components/schemas/Revision" }
        action:
          type: string
          enum:
            - bootstrapped
            - issued
            - tenant_registered_by_global_authority
            - admin_issued_by_global_authority
            - rotated
            - revoked
            - scope_authority_changed
        actor_id: { $ref: "#/components/schemas/Uuid" }
        at_millis: { $ref: "#/components/schemas/Millis" }
        scope_authority_change:
          type: object
          additionalProperties: false
          required: [previous, current]
          properties:
            previous: { $ref: "#/components/schemas/ScopeAuthority" }
            current: { $ref: "#/components/schemas/ScopeAuthority" }
    Credential:
      type: object
      additionalProperties: false
      required: [id, tenant_id, spec, revision, revoked_at_millis, history]
      properties:
        id: { $ref: "#/components/schemas/Uuid" }
        tenant_id: { $ref: "#/components/schemas/Id" }
        spec: { $ref: "#/components/schemas/CredentialSpec" }
        revision: { $ref: "#/components/schemas/Revision" }
        revoked_at_millis: { $ref: "#/components/schemas/NullableMillis" }
        history: { type: array, items: { $ref: "#/components/schemas/CredentialEvent" } }

    IssueCredentialRequest:
      type: object
      additionalProperties: false
      required: [contract_version, spec]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        spec: { $ref: "#/components/schemas/CredentialSpecInput" }
    RevisionRequest:
      type: object
      additionalProperties: false
      required: [contract_version, expected_revision]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        expected_revision: { $ref: "#/components/schemas/U64" }
    ScopeAuthorityRequest:
      type: object
      additionalProperties: false
      required: [contract_version, expected_revision, authority]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        expected_revision: { $ref: "#/components/schemas/Revision" }
        authority: { $ref: "#/components/schemas/ScopeAuthorityInput" }
    CredentialReply:
      type: object
      additionalProperties: false
      required: [contract_version, credential]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        credential: { $ref: "#/components/schemas/Credential" }
    CredentialSecretReply:
      type: object
      additionalProperties: false
      required: [contract_version, credential, secret]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        credential: { $ref: "#/components/schemas/Credential" }
        secret: { type: string }
    CredentialDirectory:
      type: object
      additionalProperties: false
      required: [contract_version, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        page:
          type: object
          additionalProperties: false
          required: [items, next_cursor]
          properties:
            items: { type: array, items: { $ref: "#/components/schemas/Credential" } }
            next_cursor: { type: [string, "null"] }
