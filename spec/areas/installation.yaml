tags:
  - name: Installation
    description: >-
      Keys that register companies and appoint their administrators. They never read a company's memory.

paths:
  /api/v1/admin/identity:
    get:
      operationId: getGlobalIdentity
      tags: [Installation]
      summary: Show the calling global credential
      security: &global [{ globalCredential: [] }, { loginSession: [] }]
      responses:
        "200":
          description: The caller's key, or the one that its session is bound to.
          content: { application/json: { schema: { $ref: "#/components/schemas/GlobalCredentialReply" } } }
  /api/v1/admin/credentials:
    get:
      operationId: listGlobalCredentials
      tags: [Installation]
      summary: List the global credentials
      security: *global
      x-master: true
      parameters:
        - $ref: "#/components/parameters/ContractVersion"
        - $ref: "#/components/parameters/PageLimit"
        - $ref: "#/components/parameters/DirectoryCursor"
      responses:
        "200":
          description: One page, in ID order.
          content: { application/json: { schema: { $ref: "#/components/schemas/GlobalCredentialDirectory" } } }
    post:
      operationId: issueGlobalCredential
      tags: [Installation]
      summary: Issue a global key
      description: The new key can have no capability that the caller lacks, and cannot outlive the caller.
      security: *global
      x-capabilities: [global_credential_admin]
      x-repeatable: false
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/IssueGlobalCredentialRequest" } } }
      responses:
        "201":
          description: The credential and its secret.
          content: { application/json: { schema: { $ref: "#/components/schemas/GlobalCredentialSecretReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/admin/credentials/{id}:
    get:
      operationId: getGlobalCredential
      tags: [Installation]
      summary: Inspect a global credential
      description: The caller must hold every capability that the target holds.
      security: *global
      x-capabilities: [global_credential_admin]
      parameters:
        - $ref: "#/components/parameters/PathId"
      responses:
        "200":
          description: The credential, live or not.
          content: { application/json: { schema: { $ref: "#/components/schemas/GlobalCredentialReply" } } }
  /api/v1/admin/credentials/{id}/rotate:
    post:
      operationId: rotateGlobalCredential
      tags: [Installation]
      summary: Replace a global key's secret
      description: &over-another >-
        Any key may act on itself. Acting on another takes `global_credential_admin` and every capability of the
        target, which cannot be the master.
      security: *global
      x-repeatable: false
      parameters:
        - $ref: "#/components/parameters/PathId"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RevisionRequest" } } }
      responses:
        "200":
          description: The credential and its new secret.
          content: { application/json: { schema: { $ref: "#/components/schemas/GlobalCredentialSecretReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/admin/credentials/{id}/revoke:
    post:
      operationId: revokeGlobalCredential
      tags: [Installation]
      summary: Revoke a global key
      description: *over-another
      security: *global
      x-repeatable: false
      parameters:
        - $ref: "#/components/parameters/PathId"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RevisionRequest" } } }
      responses:
        "200":
          description: The revoked credential.
          content: { application/json: { schema: { $ref: "#/components/schemas/GlobalCredentialReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/admin/tenants:
    get:
      operationId: listTenants
      tags: [Installation]
      summary: List the companies
      security: *global
      x-capabilities: [tenant_inspect]
      parameters:
        - $ref: "#/components/parameters/ContractVersion"
        - $ref: "#/components/parameters/PageLimit"
        - $ref: "#/components/parameters/DirectoryCursor"
      responses:
        "200":
          description: One page, in ID order.
          content: { application/json: { schema: { $ref: "#/components/schemas/TenantDirectory" } } }
    post:
      operationId: registerTenant
      tags: [Installation]
      summary: Register a company with its first administrator
      security: *global
      x-capabilities: [tenant_create]
      x-repeatable: false
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RegisterTenantRequest" } } }
      responses:
        "201":
          description: The company, its administrator and that key's secret.
          content: { application/json: { schema: { $ref: "#/components/schemas/RegisterTenantReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/admin/tenants/{tenant}:
    get:
      operationId: getTenant
      tags: [Installation]
      summary: Inspect a company
      security: *global
      x-capabilities: [tenant_inspect]
      parameters:
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200":
          description: The company.
          content: { application/json: { schema: { $ref: "#/components/schemas/TenantReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/admin/tenants/{tenant}/admin-credentials:
    post:
      operationId: appointTenantAdmin
      tags: [Installation]
      summary: Add an administrator to a company
      description: The key never expires, so revoke it when its work is done. Existing keys stay.
      security: *global
      x-capabilities: [tenant_admin]
      x-repeatable: false
      parameters:
        - $ref: "#/components/parameters/Tenant"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/AppointAdminRequest" } } }
      responses:
        "201":
          description: The administrator and its secret.
          content: { application/json: { schema: { $ref: "#/components/schemas/CredentialSecretReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }

components:
  parameters:
    Tenant:
      name: tenant
      in: path
      required: true
      description: The company's ID, percent-encoded.
      schema: { $ref: "#/components/schemas/Id" }

  schemas:
    GlobalCapability:
      type: string
      enum: [tenant_create, tenant_inspect, tenant_admin, global_credential_admin]
    GlobalSpecInput:
      type: object
      additionalProperties: false
      required: [subject_id, capabilities]
      properties:
        subject_id: { $ref: "#/components/schemas/Id" }
        capabilities: { type: array, minItems: 1, items: { $ref: "#/components/schemas/GlobalCapability" } }
        expires_at_millis: { $ref: "#/components/schemas/NullableMillis", default: null }
    GlobalSpec:
      allOf: [{ $ref: "#/components/schemas/GlobalSpecInput" }, { required: [expires_at_millis] }]
    GlobalCredentialEvent:
      type: object
      additionalProperties: false
      required: [revision, action, actor_id, at_millis]
      properties:
        revision: { $ref: "#/components/schemas/Revision" }
        action: { type: string, enum: [bootstrapped, issued, rotated, revoked, recovered_by_local_operator] }
        actor_id: { $ref: "#/components/schemas/Uuid" }
        at_millis: { $ref: "#/components/schemas/Millis" }
    GlobalCredential:
      type: object
      additionalProperties: false
      required: [id, is_master, spec, revision, revoked_at_millis, history]
      properties:
        id: { $ref: "#/components/schemas/Uuid" }
        is_master: { type: boolean }
        spec: { $ref: "#/components/schemas/GlobalSpec" }
        revision: { $ref: "#/components/schemas/Revision" }
        revoked_at_millis: { $ref: "#/components/schemas/NullableMillis" }
        history: { type: array, items: { $ref: "#/components/schemas/GlobalCredentialEvent" } }
    Registration:
      type: object
      additionalProperties: false
      required: [schema_version, tenant_id, created_at_millis, created_by, initial_admin_id]
      properties:
        schema_version: { type: integer, const: 1 }
        tenant_id: { $ref: "#/components/schemas/Id" }
        display_name: { $ref: "#/components/schemas/Id" }
        created_at_millis: { $ref: "#/components/schemas/Millis" }
        created_by: { $ref: "#/components/schemas/Uuid" }
        initial_admin_id: { $ref: "#/components/schemas/Uuid" }
    NullableRegistration:
      description: Null for a company that an operator made on the command line.
      anyOf: [{ $ref: "#/components/schemas/Registration" }, { type: "null" }]
    TenantEntry:
      type: object
      additionalProperties: false
      required: [tenant_id, registration]
      properties:
        tenant_id: { $ref: "#/components/schemas/Id" }
        registration: { $ref: "#/components/schemas/NullableRegistration" }

    IssueGlobalCredentialRequest:
      type: object
      additionalProperties: false
      required: [contract_version, spec]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        spec: { $ref: "#/components/schemas/GlobalSpecInput" }
    RegisterTenantRequest:
      type: object
      additionalProperties: false
      required: [contract_version, tenant_id, subject_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        tenant_id: { $ref: "#/components/schemas/Id" }
        subject_id: { $ref: "#/components/schemas/Id" }
        display_name: { $ref: "#/components/schemas/NullableId", default: null }
    AppointAdminRequest:
      type: object
      additionalProperties: false
      required: [contract_version, subject_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        subject_id: { $ref: "#/components/schemas/Id" }
    GlobalCredentialReply:
      type: object
      additionalProperties: false
      required: [contract_version, credential]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        credential: { $ref: "#/components/schemas/GlobalCredential" }
    GlobalCredentialSecretReply:
      type: object
      additionalProperties: false
      required: [contract_version, credential, secret]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        credential: { $ref: "#/components/schemas/GlobalCredential" }
        secret: { type: string }
    RegisterTenantReply:
      type: object
      additionalProperties: false
      required: [contract_version, tenant, credential, secret]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        tenant: { $ref: "#/components/schemas/Registration" }
        credential: { $ref: "#/components/schemas/Credential" }
        secret: { type: string }
    TenantReply:
      type: object
      additionalProperties: false
      required: [contract_version, tenant_id, registration]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        tenant_id: { $ref: "#/components/schemas/Id" }
        registration: { $ref: "#/components/schemas/NullableRegistration" }
    GlobalCredentialDirectory:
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
            items: { type: array, items: { $ref: "#/components/schemas/GlobalCredential" } }
            next_cursor: { type: [string, "null"] }
    TenantDirectory:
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
            items: { type: array, items: { $ref: "#/components/schemas/TenantEntry" } }
            next_cursor: { type: [string, "null"] }
