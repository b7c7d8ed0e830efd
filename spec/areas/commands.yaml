tags:
  - name: Memory
    description: >-
      Store and read records in one scope. The key's grants or policy must cover the scope, and a success
      registers the scope's agent. Reads serve only eligible records.
  - { name: Extensions, description: Memhold's additions to the QilbeeDB contract. }

paths:
  /api/v1/memory/commands:
    post:
      operationId: executeMemoryCommand
      tags: [Memory]
      summary: Create, derive, update or delete a record
      description: >-
        The reply follows the commit. Sending the same command under the same key returns the first receipt and
        writes nothing, so a retry is always safe. `derive` also needs `memory_read`.
      x-capabilities: [memory_write]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/CommandRequest" } } }
      responses:
        "200":
          description: The receipt, the same on every replay.
          content: { application/json: { schema: { $ref: "#/components/schemas/CommandReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/memory/commands/batch:
    post:
      operationId: executeMemoryBatch
      tags: [Memory, Extensions]
      summary: Run up to 1,000 commands, all or none
      description: >-
        Commands apply in order and share their keys with the single route. Each is at most 65,536 bytes as
        compact JSON. When one fails, the message and the header `Memhold-Failed-Index` give its index.
      x-capabilities: [memory_write]
      x-max-body-bytes: 4194304
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/BatchRequest" } } }
      responses:
        "200":
          description: The receipts, in request order.
          content: { application/json: { schema: { $ref: "#/components/schemas/BatchReply" } } }
        "400": &failed
          description: Nothing was written.
          headers: { Memhold-Failed-Index: { schema: { $ref: "#/components/schemas/Count" } } }
          content: { application/json: { schema: { $ref: "#/components/schemas/ErrorBody" } } }
        "403": *failed
        "404": *failed
        "409": *failed

components:
  schemas:
    Operation:
      oneOf:
        - { $ref: "#/components/schemas/CreateOperation" }
        - { $ref: "#/components/schemas/DeriveOperation" }
        - { $ref: "#/components/schemas/UpdateOperation" }
        - { $ref: "#/components/schemas/DeleteOperation" }
    CreateOperation:
      type: object
      additionalProperties: false
      required: [type, record]
      properties:
        type: { type: string, const: create }
        record: { $ref: "#/components/schemas/PayloadInput" }
    DeriveOperation:
      description: Creates a record that is served only while all its sources stay as they are.
      type: object
      additionalProperties: false
      required: [type, record, derivation]
      properties:
        type: { type: string, const: derive }
        record: { $ref: "#/components/schemas/PayloadInput" }
        derivation: { $ref: "#/components/schemas/Derivation" }
    UpdateOperation:
      description: Replaces the whole payload and clears the review. A derived record cannot be updated.
      type: object
      additionalProperties: false
      required: [type, record_id, expected_revision, record]
      properties:
        type: { type: string, const: update }
        record_id: { $ref: "#/components/schemas/Uuid" }
        expected_revision: { $ref: "#/components/schemas/U64" }
        record: { $ref: "#/components/schemas/PayloadInput" }
    DeleteOperation:
      description: Removes the payload for good.
      type: object
      additionalProperties: false
      required: [type, record_id, expected_revision]
      properties:
        type: { type: string, const: delete }
        record_id: { $ref: "#/components/schemas/Uuid" }
        expected_revision: { $ref: "#/components/schemas/U64" }
    Action: { type: string, enum: [created, derived, updated, deleted] }
    Receipt:
      type: object
      additionalProperties: false
      required: [contract_version, idempotency_key, record_id, revision, action, committed_at_millis, author]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        record_id: { $ref: "#/components/schemas/Uuid" }
        revision: { $ref: "#/components/schemas/Revision" }
        action: { $ref: "#/components/schemas/Action" }
        committed_at_millis: { $ref: "#/components/schemas/Millis" }
        author: { $ref: "#/components/schemas/Author" }

    CommandRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, idempotency_key, operation]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        operation: { $ref: "#/components/schemas/Operation" }
    CommandReply:
      type: object
      additionalProperties: false
      required: [contract_version, receipt]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        receipt: { $ref: "#/components/schemas/Receipt" }
    BatchCommand:
      x-max-json-bytes: 65536
      x-rule: must be an object of at most 65,536 bytes as compact JSON
      type: object
      additionalProperties: false
      required: [idempotency_key, operation]
      properties:
        idempotency_key: { $ref: "#/components/schemas/Id" }
        operation: { $ref: "#/components/schemas/Operation" }
    BatchRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, commands]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        commands:
          type: array
          minItems: 1
          maxItems: 1000
          x-unique-by: idempotency_key
          items: { $ref: "#/components/schemas/BatchCommand" }
    BatchReply:
      type: object
      additionalProperties: false
      required: [contract_version, receipts]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        receipts: { type: array, items: { $ref: "#/components/schemas/Receipt" } }
