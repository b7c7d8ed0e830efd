tags:
  - name: Feeds
    description: >-
      Follow a workspace's changes in order. The legacy and the verified feed show the same events, but only a
      verified cursor can tell that the database was restored to an earlier state.

paths:
  /api/v1/memory/changes:
    post:
      operationId: readLegacyChanges
      tags: [Feeds]
      summary: Read changes with unverified cursors
      description: >-
        A cursor of another journal, or beyond the newest event, is a 409 `idempotency_conflict`.
      x-capabilities: [memory_read]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/LegacyChangesRequest" } } }
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/LegacyChangesReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v2/memory/changes:
    post:
      operationId: readMemoryChanges
      tags: [Feeds]
      summary: Read changes with verified cursors
      description: >-
        Send `next_cursor` back as `after`, and the first page's `high_watermark` as `through`, until `complete`. A
        cursor that is not part of the journal's history is a 409 `journal_history_conflict`.
      x-capabilities: [memory_read]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/MemoryChangesRequest" } } }
      responses:
        "200":
          description: One page, with no gap.
          content: { application/json: { schema: { $ref: "#/components/schemas/MemoryChangesReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v2/memory/changes/activate:
    post:
      operationId: activateMemoryFeed
      tags: [Feeds]
      summary: Start the journal before its first event
      x-capabilities: [memory_read, memory_write]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/MemoryActivationRequest" } } }
      responses:
        "200":
          description: The baseline, the same on every call. It is not the newest position.
          content: { application/json: { schema: { $ref: "#/components/schemas/MemoryActivationReply" } } }
  /api/v2/memory/changes/audit:
    post:
      operationId: auditMemoryFeed
      tags: [Feeds]
      summary: Check a stretch of the journal's hash chain
      x-capabilities: [memory_read]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/MemoryChangesRequest" } } }
      responses:
        "200":
          description: What was checked. A broken chain is a 500.
          content: { application/json: { schema: { $ref: "#/components/schemas/AuditReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }

components:
  schemas:
    V2: { type: integer, const: 2 }
    ChangesLimit: { type: integer, minimum: 1, maximum: 256 }
    LegacyCursor:
      type: object
      additionalProperties: false
      required: [journal_id, sequence]
      properties:
        journal_id: { $ref: "#/components/schemas/Uuid" }
        sequence: { $ref: "#/components/schemas/U64" }
    VerifiedCursor:
      description: A position and the whole history that led to it. It grants nothing and never expires.
      type: object
      additionalProperties: false
      required: [version, journal_id, generation, sequence, prefix_digest]
      properties:
        version: { $ref: "#/components/schemas/V2" }
        journal_id: { $ref: "#/components/schemas/Uuid" }
        generation: { $ref: "#/components/schemas/Uuid" }
        sequence: { $ref: "#/components/schemas/U64" }
        prefix_digest: { $ref: "#/components/schemas/Hex64" }
    NullableLegacyCursor: { anyOf: [{ $ref: "#/components/schemas/LegacyCursor" }, { type: "null" }] }
    NullableVerifiedCursor: { anyOf: [{ $ref: "#/components/schemas/VerifiedCursor" }, { type: "null" }] }
    MemoryChange:
      description: Says that a record changed. It holds no content, so read the record again.
      type: object
      additionalProperties: false
      required: [schema_version, cursor, kind, record_id, record_revision, author, committed_at_millis, change_digest]
      properties:
        schema_version: { type: integer, const: 1 }
        cursor: { $ref: "#/components/schemas/LegacyCursor" }
        kind: { type: string, enum: [created, derived, updated, deleted, reviewed, embedding_attached] }
        record_id: { $ref: "#/components/schemas/Uuid" }
        record_revision: { $ref: "#/components/schemas/Revision" }
        author: { $ref: "#/components/schemas/Author" }
        committed_at_millis: { $ref: "#/components/schemas/Millis" }
        change_digest: { $ref: "#/components/schemas/Hex64" }
    ChangePage:
      description: A page of a verified feed. Each feed narrows it to its own cursors and events.
      type: object
      additionalProperties: false
      required: [active, baseline, changes, next_cursor, high_watermark, complete]
      properties:
        active: { description: Whether the journal exists., type: boolean }
        baseline: { type: [object, "null"] }
        changes:
          type: array
          maxItems: 256
          items:
            type: object
            additionalProperties: false
            required: [cursor, change]
            properties:
              cursor: { type: object }
              change: { type: object }
        next_cursor: { type: [object, "null"] }
        high_watermark: { type: [object, "null"] }
        complete: { description: Whether `next_cursor` has reached `high_watermark`., type: boolean }
    MemoryChangePage:
      $ref: "#/components/schemas/ChangePage"
      properties:
        baseline: { $ref: "#/components/schemas/NullableVerifiedCursor" }
        changes:
          items:
            properties:
              cursor: { $ref: "#/components/schemas/VerifiedCursor" }
              change: { $ref: "#/components/schemas/MemoryChange" }
        next_cursor: { $ref: "#/components/schemas/NullableVerifiedCursor" }
        high_watermark: { $ref: "#/components/schemas/NullableVerifiedCursor" }
    LegacyPage:
      type: object
      additionalProperties: false
      required: [changes, next_cursor, high_watermark, complete]
      properties:
        changes: { type: array, maxItems: 256, items: { $ref: "#/components/schemas/MemoryChange" } }
        next_cursor: { $ref: "#/components/schemas/NullableLegacyCursor" }
        high_watermark: { $ref: "#/components/schemas/NullableLegacyCursor" }
        complete: { type: boolean }
    Audit:
      type: object
      additionalProperties: false
      required: [active, baseline, checked_after, checked_through, high_watermark, links_checked, complete]
      properties:
        active: { type: boolean }
        baseline: { $ref: "#/components/schemas/NullableVerifiedCursor" }
        checked_after: { $ref: "#/components/schemas/NullableVerifiedCursor" }
        checked_through: { $ref: "#/components/schemas/NullableVerifiedCursor" }
        high_watermark: { $ref: "#/components/schemas/NullableVerifiedCursor" }
        links_checked: { type: integer, minimum: 0, maximum: 256 }
        complete: { type: boolean }
    LegacyChangesQuery:
      type: object
      additionalProperties: false
      required: [limit]
      properties:
        after: { $ref: "#/components/schemas/NullableLegacyCursor", default: null }
        through: { $ref: "#/components/schemas/NullableLegacyCursor", default: null }
        limit: { $ref: "#/components/schemas/ChangesLimit" }
    MemoryChangesQuery:
      type: object
      additionalProperties: false
      required: [limit]
      properties:
        after: { $ref: "#/components/schemas/NullableVerifiedCursor", default: null }
        through: { $ref: "#/components/schemas/NullableVerifiedCursor", default: null }
        limit: { $ref: "#/components/schemas/ChangesLimit" }

    LegacyChangesRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        query: { $ref: "#/components/schemas/LegacyChangesQuery" }
    LegacyChangesReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        page: { $ref: "#/components/schemas/LegacyPage" }
    MemoryChangesRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        query: { $ref: "#/components/schemas/MemoryChangesQuery" }
    MemoryChangesReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        scope: { $ref: "#/components/schemas/Scope" }
        page: { $ref: "#/components/schemas/MemoryChangePage" }
    MemoryActivationRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
    MemoryActivationReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, baseline]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        scope: { $ref: "#/components/schemas/Scope" }
        baseline: { $ref: "#/components/schemas/VerifiedCursor" }
    AuditReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, audit]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        scope: { $ref: "#/components/schemas/Scope" }
        audit: { $ref: "#/components/schemas/Audit" }
