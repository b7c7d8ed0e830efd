# The root of the document: what every area shares. `spec.load` merges the files in areas/ into it, and gives
# each operation the failures that any operation of its kind can have, so an area lists only the rest.
openapi: 3.1.0
info:
  title: Memhold
  version: 0.12.0
  summary: A memory server for a company's AI agents.
  description: |
    Bodies are UTF-8 JSON objects, nested at most 128 levels deep. Every object is closed except `metadata` and
    `data`: an unknown key is a 400. An integer is written without a fraction or exponent. A failed request
    returns no partial result; branch on its status and `error.code`, not on the message. Every reply has
    an `X-Request-Id` header, which finds the request in the server's log.

    | Extension | On | Meaning |
    | --- | --- | --- |
    | `x-capabilities` | operation | The credential must hold all of these. |
    | `x-master` | operation | Only the master credential may call it. |
    | `x-slot` | operation | It waits for a slot in the retrieval pool. |
    | `x-repeatable` | operation | If false, sending it again after a lost reply may act twice, or fail although it worked. Any other operation can be sent again. |
    | `x-max-body-bytes` | operation | A longer body is a 413. The default is 65,536. |
    | `x-min-bytes`, `x-max-bytes` | string | Bounds on its length in UTF-8 bytes. |
    | `x-max-json-bytes` | object | A bound on its length as compact JSON. |
    | `x-unique-by` | array | No two items have the same value under this key. |
    | `x-out-of-range` | integer | A value from 0 to `up_to` that breaks the bounds gets this error code. |
    | `x-rule` | any schema | How an error message words the rule. |
servers:
  - url: /
security:
  - platformCredential: []
  - loginSession: []

components:
  securitySchemes:
    platformCredential: { type: http, scheme: bearer, description: A company key (`qdb1_…`). }
    globalCredential: { type: http, scheme: bearer, description: A key of the installation (`qdbg1_…`). }
    loginSession:
      type: http
      scheme: bearer
      description: A session from a login. It acts as the key that its account is bound to.

  parameters:
    ContractVersion:
      { name: contract_version, in: query, required: true, schema: { $ref: "#/components/schemas/V1" } }
    PageLimit:
      { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 100, default: 25 } }
    PathId:
      { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/Uuid" } }

  responses:
    InvalidRequest:
      description: The request breaks this document, or needs more work than its budget allows.
      content: &error { application/json: { schema: { $ref: "#/components/schemas/ErrorBody" } } }
    Unauthenticated:
      description: The token is missing, malformed, unknown, expired or revoked, or the login is refused.
      content: *error
    Forbidden:
      description: The credential lacks the capability or the scope, or names a credential or account it cannot reach.
      content: *error
    NotFound:
      description: No such thing within the caller's reach.
      content: *error
    Conflict:
      description: The request disagrees with what is stored. Nothing was written.
      content: *error
    TooLarge:
      description: The body is over this operation's limit.
      content: *error
    RateLimited:
      description: Too many login attempts this minute.
      content: *error
    InternalError:
      description: The server or its storage failed. A write may or may not have committed.
      content: *error
    Busy:
      description: The server has no capacity for the request and did not start on it.
      content: *error

  schemas:
    V1:
      type: integer
      const: 1
      x-out-of-range: { code: unsupported_contract_version, up_to: 4294967295 }
    Label:
      description: Text that is not blank and has no control character. It is never trimmed or normalised.
      type: string
      minLength: 1
      pattern: '^[ \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]*[^\u0000-\u0020\u007f-\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000][^\u0000-\u001f\u007f-\u009f]*$'
      x-rule: must be text that is not blank and has no control characters
    Id:
      description: An opaque, case-sensitive name. Names sort by their UTF-8 bytes.
      $ref: "#/components/schemas/Label"
      maxLength: 256
      x-max-bytes: 256
    Reference:
      description: The caller's pointer to its evidence. It is stored, never fetched or checked.
      $ref: "#/components/schemas/Label"
      maxLength: 2048
      x-max-bytes: 2048
    Uuid: { type: string, format: uuid, x-rule: must be a UUID with hyphens }
    Hex64: { type: string, pattern: "^[0-9a-f]{64}$", x-rule: must be 64 lowercase hex digits }
    Millis:
      description: Unix time in milliseconds.
      type: integer
      minimum: -9223372036854775808
      maximum: 9223372036854775807
    U64: { type: integer, minimum: 0, maximum: 18446744073709551615 }
    Revision: { type: integer, minimum: 1, maximum: 18446744073709551615 }
    Count: { type: integer, minimum: 0 }
    NullableId: { anyOf: [{ $ref: "#/components/schemas/Id" }, { type: "null" }] }
    NullableUuid: { anyOf: [{ $ref: "#/components/schemas/Uuid" }, { type: "null" }] }
    NullableHex64: { anyOf: [{ $ref: "#/components/schemas/Hex64" }, { type: "null" }] }
    NullableMillis: { anyOf: [{ $ref: "#/components/schemas/Millis" }, { type: "null" }] }
    NullableRevision: { anyOf: [{ $ref: "#/components/schemas/Revision" }, { type: "null" }] }

    Author:
      description: Who made a change, taken from authentication.
      type: object
      additionalProperties: false
      required: [credential_id, subject_id]
      properties:
        credential_id: { $ref: "#/components/schemas/Uuid" }
        subject_id: { $ref: "#/components/schemas/Id" }

    Visibility:
      description: Shared memory is the same for every subject. Private memory is separate for each.
      type: string
      enum: [private, shared]
    ScopeInput:
      description: Names a workspace. A null mission is one particular scope, not every mission.
      type: object
      additionalProperties: false
      required: [project_id, agent_id, visibility]
      properties:
        project_id: { $ref: "#/components/schemas/Id" }
        mission_id: { $ref: "#/components/schemas/NullableId", default: null }
        agent_id: { $ref: "#/components/schemas/Id" }
        visibility: { $ref: "#/components/schemas/Visibility" }
    Scope:
      allOf: [{ $ref: "#/components/schemas/ScopeInput" }, { required: [mission_id] }]

    ErrorBody:
      type: object
      additionalProperties: false
      required: [contract_version, error]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        error:
          type: object
          additionalProperties: false
          required: [code, message]
          properties:
            code: { $ref: "#/components/schemas/ErrorCode" }
            message: { type: string }
    ErrorCode:
      type: string
      enum:
        - invalid_request
        - unsupported_contract_version
        - embedding_dimension_limit
        - retrieval_scan_limit
        - unauthorized
        - invalid_login
        - forbidden
        - not_found
        - record_not_found
        - review_not_found
        - tenant_not_found
        - checkpoint_not_found
        - recovery_not_found
        - method_not_allowed
        - revision_conflict
        - idempotency_conflict
        - journal_history_conflict
        - checkpoint_regression
        - login_rate_limited
        - internal_error
        - storage_inconsistency
        - retrieval_busy
        - login_busy
