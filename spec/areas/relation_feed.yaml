tags:
  - name: Relation feed
    description: >-
      Follow a workspace's relation commands. It works like the verified memory feed, on a journal of its own.
      A relation that lapses because a memory changed, or because time passed, makes no event here.

paths:
  /api/v1/memory/relations/changes:
    post:
      operationId: readRelationChanges
      tags: [Relation feed]
      summary: Read changes to relations
      x-capabilities: [memory_read]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RelationChangesRequest" } } }
      responses:
        "200":
          description: One page, with no gap.
          content: { application/json: { schema: { $ref: "#/components/schemas/RelationChangesReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/memory/relations/changes/activate:
    post:
      operationId: activateRelationFeed
      tags: [Relation feed]
      summary: Start the journal before its first event
      x-capabilities: [memory_read, memory_write]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RelationActivationRequest" } } }
      responses:
        "200":
          description: The baseline, the same on every call.
          content: { application/json: { schema: { $ref: "#/components/schemas/RelationActivationReply" } } }
  /api/v1/memory/relations/checkpoints:
    post:
      operationId: commitRelationCheckpoint
      tags: [Relation feed]
      summary: Advance a checkpoint, or replace it with evidence
      x-capabilities: [memory_read, memory_checkpoint]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RelationCommitRequest" } } }
      responses:
        "200":
          description: The receipt, the same on every replay.
          content: { application/json: { schema: { $ref: "#/components/schemas/RelationCommitReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/memory/relations/checkpoints/read:
    post:
      operationId: readRelationCheckpoint
      tags: [Relation feed]
      summary: Read progress
      x-capabilities: [memory_read, memory_checkpoint]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ConsumerRequest" } } }
      responses:
        "200":
          description: The checkpoint. One that no longer fits the journal is a 409.
          content: { application/json: { schema: { $ref: "#/components/schemas/RelationCheckpointReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/memory/relations/checkpoints/revision:
    post:
      operationId: readRelationCheckpointRevision
      tags: [Relation feed]
      summary: Read the write that made a revision of a checkpoint
      x-capabilities: [memory_read, memory_checkpoint]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RelationCheckpointRevisionRequest" } } }
      responses:
        "200":
          description: Its receipt.
          content: { application/json: { schema: { $ref: "#/components/schemas/RelationCheckpointRevisionReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/memory/relations/consumers/diagnose:
    post:
      operationId: diagnoseRelationConsumer
      tags: [Relation feed]
      summary: Compare a checkpoint and a witness with the journal
      x-capabilities: [memory_read, memory_checkpoint]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RelationDiagnosisRequest" } } }
      responses:
        "200":
          description: The findings, also when either one is missing or incompatible.
          content: { application/json: { schema: { $ref: "#/components/schemas/RelationDiagnosisReply" } } }

components:
  schemas:
    RelationCursor:
      type: object
      additionalProperties: false
      required: [version, stream, journal_id, sequence, prefix_digest]
      properties:
        version: { type: integer, const: 1 }
        stream: { type: string, const: typed_memory_relations }
        journal_id: { $ref: "#/components/schemas/Uuid" }
        sequence: { $ref: "#/components/schemas/U64" }
        prefix_digest: { $ref: "#/components/schemas/Hex64" }
    NullableRelationCursor: { anyOf: [{ $ref: "#/components/schemas/RelationCursor" }, { type: "null" }] }
    RelationChange:
      type: object
      additionalProperties: false
      required:
        - schema_version
        - kind
        - relation_id
        - relation_revision
        - source
        - target
        - relation_kind
        - author
        - committed_at_millis
        - relation_digest
        - receipt_digest
      properties:
        schema_version: { type: integer, const: 1 }
        kind: { $ref: "#/components/schemas/RelationAction" }
        relation_id: { $ref: "#/components/schemas/Uuid" }
        relation_revision: { $ref: "#/components/schemas/Revision" }
        source: { $ref: "#/components/schemas/SourceRef" }
        target: { $ref: "#/components/schemas/SourceRef" }
        relation_kind: { $ref: "#/components/schemas/RelationKind" }
        author: { $ref: "#/components/schemas/Author" }
        committed_at_millis: { $ref: "#/components/schemas/Millis" }
        relation_digest: { $ref: "#/components/schemas/Hex64" }
        receipt_digest: { $ref: "#/components/schemas/Hex64" }
    RelationChangePage:
      $ref: "#/components/schemas/ChangePage"
      properties:
        baseline: { $ref: "#/components/schemas/NullableRelationCursor" }
        changes:
          items:
            properties:
              cursor: { $ref: "#/components/schemas/RelationCursor" }
              change: { $ref: "#/components/schemas/RelationChange" }
        next_cursor: { $ref: "#/components/schemas/NullableRelationCursor" }
        high_watermark: { $ref: "#/components/schemas/NullableRelationCursor" }
    RelationChangesQuery:
      type: object
      additionalProperties: false
      required: [limit]
      properties:
        after: { $ref: "#/components/schemas/NullableRelationCursor", default: null }
        through: { $ref: "#/components/schemas/NullableRelationCursor", default: null }
        limit: { $ref: "#/components/schemas/ChangesLimit" }
    RelationCheckpoint:
      $ref: "#/components/schemas/Checkpoint"
      properties:
        schema_version: { const: 1 }
        cursor: { $ref: "#/components/schemas/RelationCursor" }
    RelationDiagnostics:
      $ref: "#/components/schemas/Diagnostics"
      properties:
        baseline: { $ref: "#/components/schemas/NullableRelationCursor" }
        high_watermark: { $ref: "#/components/schemas/NullableRelationCursor" }
        checkpoint: { anyOf: [{ $ref: "#/components/schemas/RelationCheckpoint" }, { type: "null" }] }
    AdvanceOperation:
      type: object
      additionalProperties: false
      required: [type, cursor]
      properties:
        type: { type: string, const: advance }
        cursor: { $ref: "#/components/schemas/RelationCursor" }
    ReconcileOperation:
      description: May rewind, and may overwrite a checkpoint that no longer fits the journal.
      type: object
      additionalProperties: false
      required: [type, cursor, evidence_ref]
      properties:
        type: { type: string, const: reconcile }
        cursor: { $ref: "#/components/schemas/RelationCursor" }
        evidence_ref: { $ref: "#/components/schemas/Reference" }
    ReconcileNeedsCheckpoint:
      type: object
      if: { properties: { operation: { properties: { type: { const: reconcile } } } } }
      then: { properties: { expected_revision: { minimum: 1, x-rule: must be at least 1 to reconcile } } }
    RelationCommit:
      type: object
      additionalProperties: false
      required: [contract_version, idempotency_key, consumer_id, expected_revision, operation]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
        expected_revision: { $ref: "#/components/schemas/U64" }
        expected_checkpoint_digest: { $ref: "#/components/schemas/NullableHex64", default: null }
        operation:
          oneOf:
            - { $ref: "#/components/schemas/AdvanceOperation" }
            - { $ref: "#/components/schemas/ReconcileOperation" }
      allOf:
        - { $ref: "#/components/schemas/DigestWithRevision" }
        - { $ref: "#/components/schemas/ReconcileNeedsCheckpoint" }
    RelationCheckpointReceipt:
      type: object
      additionalProperties: false
      required: [contract_version, idempotency_key, previous, checkpoint, reconciliation_evidence, receipt_digest]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        previous: { anyOf: [{ $ref: "#/components/schemas/RelationCheckpoint" }, { type: "null" }] }
        checkpoint: { $ref: "#/components/schemas/RelationCheckpoint" }
        reconciliation_evidence: { anyOf: [{ $ref: "#/components/schemas/Reference" }, { type: "null" }] }
        receipt_digest: { $ref: "#/components/schemas/Hex64" }

    RelationChangesRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        query: { $ref: "#/components/schemas/RelationChangesQuery" }
    RelationChangesReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        page: { $ref: "#/components/schemas/RelationChangePage" }
    RelationActivationRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
    RelationActivationReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, baseline]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        baseline: { $ref: "#/components/schemas/RelationCursor" }
    RelationCommitRequest:
      type: object
      additionalProperties: false
      required: [scope, command]
      properties:
        scope: { $ref: "#/components/schemas/ScopeInput" }
        command: { $ref: "#/components/schemas/RelationCommit" }
    RelationCommitReply:
      type: object
      additionalProperties: false
      required: [contract_version, receipt]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        receipt: { $ref: "#/components/schemas/RelationCheckpointReceipt" }
    RelationCheckpointReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, checkpoint]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        checkpoint: { $ref: "#/components/schemas/RelationCheckpoint" }
    RelationCheckpointRevisionRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, consumer_id, revision]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
        revision: { $ref: "#/components/schemas/Revision" }
    RelationCheckpointRevisionReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, receipt]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        receipt: { $ref: "#/components/schemas/RelationCheckpointReceipt" }
    RelationDiagnosisRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, consumer_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
        witness: { $ref: "#/components/schemas/NullableRelationCursor", default: null }
    RelationDiagnosisReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, diagnostics]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        diagnostics: { $ref: "#/components/schemas/RelationDiagnostics" }
