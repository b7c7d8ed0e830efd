tags:
  - name: Login
    description: >-
      An account binds a username and password to one key. A login gives a 15-minute session that acts as that key.
      Every refusal is the same 401 `invalid_login`. Five wrong passwords in a row lock the account for five minutes.

paths:
  /api/v1/login:
    post:
      operationId: login
      tags: [Login]
      summary: Sign in to a company
      security: []
      x-max-body-bytes: 8192
      x-repeatable: false
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/LoginRequest" } } }
      responses:
        "200":
          description: A new session.
          content: { application/json: { schema: { $ref: "#/components/schemas/SessionReply" } } }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Busy" }
  /api/v1/admin/login:
    post:
      operationId: globalLogin
      tags: [Login]
      summary: Sign in to the installation
      security: []
      x-max-body-bytes: 8192
      x-repeatable: false
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/GlobalLoginRequest" } } }
      responses:
        "200":
          description: A new session.
          content: { application/json: { schema: { $ref: "#/components/schemas/SessionReply" } } }
        "401": { $ref: "#/components/responses/Unauthenticated" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Busy" }
  /api/v1/logout:
    post:
      operationId: logout
      tags: [Login]
      summary: End the calling session
      security: [{ loginSession: [] }]
      x-repeatable: false
      responses:
        "200":
          description: The session has ended.
          content: { application/json: { schema: { $ref: "#/components/schemas/LogoutReply" } } }
  /api/v1/login-accounts:
    get:
      operationId: listAccounts
      tags: [Login]
      summary: List the company's accounts
      x-capabilities: [credential_admin]
      parameters:
        - $ref: "#/components/parameters/ContractVersion"
        - $ref: "#/components/parameters/PageLimit"
        - $ref: "#/components/parameters/DirectoryCursor"
      responses:
        "200":
          description: One page, in username order.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountDirectory" } } }
    post:
      operationId: createAccount
      tags: [Login]
      summary: Bind a username and password to one of the company's live keys
      x-capabilities: [credential_admin]
      x-max-body-bytes: 8192
      x-repeatable: false
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/CreateAccountRequest" } } }
      responses:
        "201":
          description: The account.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/login-accounts/{id}:
    get:
      operationId: getAccount
      tags: [Login]
      summary: Inspect one of the company's accounts
      x-capabilities: [credential_admin]
      parameters:
        - $ref: "#/components/parameters/PathId"
      responses:
        "200":
          description: The account, disabled or not.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountReply" } } }
  /api/v1/login-accounts/{id}/password:
    post:
      operationId: setAccountPassword
      tags: [Login]
      summary: Set the password of one of the company's accounts
      description: Its sessions and any cooldown end.
      x-capabilities: [credential_admin]
      x-max-body-bytes: 8192
      x-repeatable: false
      parameters:
        - $ref: "#/components/parameters/PathId"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/SetPasswordRequest" } } }
      responses:
        "200":
          description: The changed account.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/login-accounts/{id}/disable:
    post:
      operationId: disableAccount
      tags: [Login]
      summary: Disable one of the company's accounts for good
      description: Its sessions end, its username stays taken, and the bound key is untouched.
      x-capabilities: [credential_admin]
      x-max-body-bytes: 8192
      x-repeatable: false
      parameters:
        - $ref: "#/components/parameters/PathId"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RevisionRequest" } } }
      responses:
        "200":
          description: The disabled account.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/admin/login-accounts:
    get:
      operationId: listGlobalAccounts
      tags: [Login]
      summary: List the installation's accounts
      security: [{ globalCredential: [] }, { loginSession: [] }]
      x-master: true
      parameters:
        - $ref: "#/components/parameters/ContractVersion"
        - $ref: "#/components/parameters/PageLimit"
        - $ref: "#/components/parameters/DirectoryCursor"
      responses:
        "200":
          description: One page, in username order.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountDirectory" } } }
    post:
      operationId: createGlobalAccount
      tags: [Login]
      summary: Bind a username and password to one of the installation's live keys
      security: [{ globalCredential: [] }, { loginSession: [] }]
      x-master: true
      x-max-body-bytes: 8192
      x-repeatable: false
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/CreateAccountRequest" } } }
      responses:
        "201":
          description: The account.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/admin/login-accounts/{id}:
    get:
      operationId: getGlobalAccount
      tags: [Login]
      summary: Inspect one of the installation's accounts
      security: [{ globalCredential: [] }, { loginSession: [] }]
      x-master: true
      parameters:
        - $ref: "#/components/parameters/PathId"
      responses:
        "200":
          description: The account, disabled or not.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountReply" } } }
  /api/v1/admin/login-accounts/{id}/password:
    post:
      operationId: setGlobalAccountPassword
      tags: [Login]
      summary: Set the password of one of the installation's accounts
      description: Its sessions and any cooldown end.
      security: [{ globalCredential: [] }, { loginSession: [] }]
      x-master: true
      x-max-body-bytes: 8192
      x-repeatable: false
      parameters:
        - $ref: "#/components/parameters/PathId"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/SetPasswordRequest" } } }
      responses:
        "200":
          description: The changed account.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/admin/login-accounts/{id}/disable:
    post:
      operationId: disableGlobalAccount
      tags: [Login]
      summary: Disable one of the installation's accounts for good
      description: Its sessions end, its username stays taken, and the bound key is untouched.
      security: [{ globalCredential: [] }, { loginSession: [] }]
      x-master: true
      x-max-body-bytes: 8192
      x-repeatable: false
      parameters:
        - $ref: "#/components/parameters/PathId"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RevisionRequest" } } }
      responses:
        "200":
          description: The disabled account.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }

components:
  schemas:
    Password:
      description: Never trimmed or normalised.
      type: string
      minLength: 2
      maxLength: 1024
      x-min-bytes: 8
      x-max-bytes: 1024
      x-rule: must be text of 8 to 1,024 UTF-8 bytes
    PasswordAttempt: { type: string, maxLength: 1024, x-max-bytes: 1024 }
    GlobalAuthority:
      type: object
      additionalProperties: false
      required: [kind]
      properties:
        kind: { type: string, const: global }
    TenantAuthority:
      type: object
      additionalProperties: false
      required: [kind, tenant_id]
      properties:
        kind: { type: string, const: tenant }
        tenant_id: { $ref: "#/components/schemas/Id" }
    AccountEvent:
      type: object
      additionalProperties: false
      required: [revision, action, actor_id, at_millis]
      properties:
        revision: { $ref: "#/components/schemas/Revision" }
        action: { type: string, enum: [login_account_created, login_password_changed, login_account_disabled] }
        actor_id: { $ref: "#/components/schemas/Uuid" }
        at_millis: { $ref: "#/components/schemas/Millis" }
    Account:
      type: object
      additionalProperties: false
      required: [id, username, authority, credential_id, revision, disabled_at_millis, history]
      properties:
        id: { $ref: "#/components/schemas/Uuid" }
        username: { $ref: "#/components/schemas/Id" }
        authority:
          oneOf: [{ $ref: "#/components/schemas/GlobalAuthority" }, { $ref: "#/components/schemas/TenantAuthority" }]
        credential_id: { $ref: "#/components/schemas/Uuid" }
        revision: { $ref: "#/components/schemas/Revision" }
        disabled_at_millis: { $ref: "#/components/schemas/NullableMillis" }
        history: { type: array, items: { $ref: "#/components/schemas/AccountEvent" } }
    Session:
      type: object
      additionalProperties: false
      required: [token, token_type, expires_at_millis, account]
      properties:
        token: { type: string }
        token_type: { type: string, const: Bearer }
        expires_at_millis: { $ref: "#/components/schemas/Millis" }
        account: { $ref: "#/components/schemas/Account" }

    LoginRequest:
      type: object
      additionalProperties: false
      required: [contract_version, tenant_id, username, password]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        tenant_id: { $ref: "#/components/schemas/Id" }
        username: { $ref: "#/components/schemas/Id" }
        password: { $ref: "#/components/schemas/PasswordAttempt" }
    GlobalLoginRequest:
      type: object
      additionalProperties: false
      required: [contract_version, username, password]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        username: { $ref: "#/components/schemas/Id" }
        password: { $ref: "#/components/schemas/PasswordAttempt" }
    CreateAccountRequest:
      type: object
      additionalProperties: false
      required: [contract_version, username, password, credential_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        username: { $ref: "#/components/schemas/Id" }
        password: { $ref: "#/components/schemas/Password" }
        credential_id: { $ref: "#/components/schemas/Uuid" }
    SetPasswordRequest:
      type: object
      additionalProperties: false
      required: [contract_version, expected_revision, password]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        expected_revision: { $ref: "#/components/schemas/U64" }
        password: { $ref: "#/components/schemas/Password" }
    SessionReply:
      type: object
      additionalProperties: false
      required: [contract_version, session]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        session: { $ref: "#/components/schemas/Session" }
    LogoutReply:
      type: object
      additionalProperties: false
      required: [contract_version, logged_out]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        logged_out: { type: boolean, const: true }
    AccountReply:
      type: object
      additionalProperties: false
      required: [contract_version, account]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        account: { $ref: "#/components/schemas/Account" }
    AccountDirectory:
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
            items: { type: array, items: { $ref: "#/components/schemas/Account" } }
            next_cursor: { type: [string, "null"] }
