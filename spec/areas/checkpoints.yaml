tags:
  - name: Checkpoints
    description: >-
      A consumer's progress, stored on the server. A checkpoint belongs to a feed, a workspace, the caller's
      subject and a consumer ID. Writes carry `contract_version` inside `command`.

paths:
  /api/v1/memory/checkpoints:
    post:
      operationId: commitLegacyCheckpoint
      tags: [Checkpoints]
      summary: Store progress on the legacy feed
      x-capabilities: [memory_read, memory_checkpoint]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/LegacyCommitRequest" } } }
      responses:
        "200":
          description: The receipt, the same on every replay.
          content: { application/json: { schema: { $ref: "#/components/schemas/LegacyCommitReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/memory/checkpoints/read:
    post:
      operationId: readLegacyCheckpoint
      tags: [Checkpoints]
      summary: Read progress on the legacy feed
      x-capabilities: [memory_read, memory_checkpoint]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ConsumerRequest" } } }
      responses:
        "200":
          description: The checkpoint, whether or not it still fits the journal.
          content: { application/json: { schema: { $ref: "#/components/schemas/LegacyCheckpointReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v2/memory/checkpoints:
    post:
      operationId: commitMemoryCheckpoint
      tags: [Checkpoints]
      summary: Store progress on the verified feed
      description: >-
        Quote the revision and digest of the checkpoint that this replaces, or revision 0 to create one. It never
        moves backwards.
      x-capabilities: [memory_read, memory_checkpoint]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/MemoryCommitRequest" } } }
      responses:
        "200":
          description: The receipt, the same on every replay.
          content: { application/json: { schema: { $ref: "#/components/schemas/MemoryCommitReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v2/memory/checkpoints/read:
    post:
      operationId: readMemoryCheckpoint
      tags: [Checkpoints]
      summary: Read progress on the verified feed
      x-capabilities: [memory_read, memory_checkpoint]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/MemoryCheckpointRequest" } } }
      responses:
        "200":
          description: The checkpoint.
          content: { application/json: { schema: { $ref: "#/components/schemas/MemoryCheckpointReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v2/memory/checkpoints/recover:
    post:
      operationId: recoverMemoryCheckpoint
      tags: [Checkpoints]
      summary: Rewind or replace a checkpoint, with evidence
      x-capabilities: [memory_read, memory_checkpoint]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RecoveryRequest" } } }
      responses:
        "200":
          description: The receipt, which keeps the old checkpoint for ever.
          content: { application/json: { schema: { $ref: "#/components/schemas/RecoveryReply" } } }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v2/memory/checkpoints/recoveries/read:
    post:
      operationId: readRecovery
      tags: [Checkpoints]
      summary: Read the recovery that made a revision
      x-capabilities: [memory_read, memory_checkpoint]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ReadRecoveryRequest" } } }
      responses:
        "200":
          description: Its receipt.
          content: { application/json: { schema: { $ref: "#/components/schemas/RecoveryReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v2/memory/consumers/diagnose:
    post:
      operationId: diagnoseMemoryConsumer
      tags: [Checkpoints]
      summary: Compare a checkpoint and a witness with the journal
      description: >-
        A witness is the cursor that the consumer keeps beside its own effects.
      x-capabilities: [memory_read, memory_checkpoint]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/MemoryDiagnosisRequest" } } }
      responses:
        "200":
          description: The findings, also when either one is missing or incompatible.
          content: { application/json: { schema: { $ref: "#/components/schemas/MemoryDiagnosisReply" } } }

components:
  schemas:
    ConsumerId:
      $ref: "#/components/schemas/Label"
      maxLength: 128
      x-max-bytes: 128
    Checkpoint:
      description: Its revision counts writes, not events. Each feed narrows it to its own cursor.
      type: object
      additionalProperties: false
      required: [schema_version, consumer_id, revision, cursor, author, updated_at_millis, checkpoint_digest]
      properties:
        schema_version: { type: integer }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
        revision: { $ref: "#/components/schemas/Revision" }
        cursor: { type: object }
        author: { $ref: "#/components/schemas/Author" }
        updated_at_millis: { $ref: "#/components/schemas/Millis" }
        checkpoint_digest: { $ref: "#/components/schemas/Hex64" }
    LegacyCheckpoint:
      $ref: "#/components/schemas/Checkpoint"
      properties:
        schema_version: { const: 1 }
        cursor: { $ref: "#/components/schemas/LegacyCursor" }
    MemoryCheckpoint:
      $ref: "#/components/schemas/Checkpoint"
      properties:
        schema_version: { const: 2 }
        cursor: { $ref: "#/components/schemas/VerifiedCursor" }
    Diagnostics:
      description: Each verified feed narrows it to its own cursor.
      type: object
      additionalProperties: false
      required:
        - consumer_id
        - active
        - baseline
        - high_watermark
        - checkpoint
        - checkpoint_status
        - pending_positions
        - witness_status
        - checkpoint_relative_to_witness
      properties:
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
        active: { description: Whether the journal exists., type: boolean }
        baseline: { type: [object, "null"] }
        high_watermark: { type: [object, "null"] }
        checkpoint: { type: [object, "null"] }
        checkpoint_status: { type: string, enum: [missing, compatible, history_incompatible] }
        pending_positions: { anyOf: [{ $ref: "#/components/schemas/U64" }, { type: "null" }] }
        witness_status: { type: string, enum: [not_provided, compatible, history_incompatible] }
        checkpoint_relative_to_witness: { enum: [before, equal, after, null] }
    MemoryDiagnostics:
      $ref: "#/components/schemas/Diagnostics"
      properties:
        baseline: { $ref: "#/components/schemas/NullableVerifiedCursor" }
        high_watermark: { $ref: "#/components/schemas/NullableVerifiedCursor" }
        checkpoint: { anyOf: [{ $ref: "#/components/schemas/MemoryCheckpoint" }, { type: "null" }] }
    DigestWithRevision:
      type: object
      if: { properties: { expected_revision: { const: 0 } } }
      then:
        properties: { expected_checkpoint_digest: { type: "null", x-rule: must be null beside revision 0 } }
      else:
        required: [expected_checkpoint_digest]
        properties: { expected_checkpoint_digest: { type: string, x-rule: is required beside a revision above 0 } }
    LegacyCommit:
      type: object
      additionalProperties: false
      required: [contract_version, idempotency_key, consumer_id, expected_revision, cursor]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
        expected_revision: { $ref: "#/components/schemas/U64" }
        cursor: { $ref: "#/components/schemas/LegacyCursor" }
    MemoryCommit:
      type: object
      additionalProperties: false
      required: [contract_version, idempotency_key, consumer_id, expected_revision, cursor]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
        expected_revision: { $ref: "#/components/schemas/U64" }
        expected_checkpoint_digest: { $ref: "#/components/schemas/NullableHex64", default: null }
        cursor: { $ref: "#/components/schemas/VerifiedCursor" }
      allOf: [{ type: object }, { $ref: "#/components/schemas/DigestWithRevision" }]
    Recovery:
      type: object
      additionalProperties: false
      required:
        - contract_version
        - idempotency_key
        - consumer_id
        - expected_revision
        - expected_checkpoint_digest
        - cursor
        - evidence_ref
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
        expected_revision: { $ref: "#/components/schemas/Revision" }
        expected_checkpoint_digest: { $ref: "#/components/schemas/Hex64" }
        cursor: { $ref: "#/components/schemas/VerifiedCursor" }
        evidence_ref: { $ref: "#/components/schemas/Reference" }
    LegacyCommitReceipt:
      type: object
      additionalProperties: false
      required: [contract_version, idempotency_key, checkpoint, receipt_digest]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        checkpoint: { $ref: "#/components/schemas/LegacyCheckpoint" }
        receipt_digest: { $ref: "#/components/schemas/Hex64" }
    MemoryCommitReceipt:
      type: object
      additionalProperties: false
      required: [contract_version, idempotency_key, checkpoint, receipt_digest]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        checkpoint: { $ref: "#/components/schemas/MemoryCheckpoint" }
        receipt_digest: { $ref: "#/components/schemas/Hex64" }
    RecoveryReceipt:
      type: object
      additionalProperties: false
      required: [contract_version, idempotency_key, previous, checkpoint, evidence_ref, receipt_digest]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        previous: { $ref: "#/components/schemas/MemoryCheckpoint" }
        checkpoint: { $ref: "#/components/schemas/MemoryCheckpoint" }
        evidence_ref: { $ref: "#/components/schemas/Reference" }
        receipt_digest: { $ref: "#/components/schemas/Hex64" }

    LegacyCommitRequest:
      type: object
      additionalProperties: false
      required: [scope, command]
      properties:
        scope: { $ref: "#/components/schemas/ScopeInput" }
        command: { $ref: "#/components/schemas/LegacyCommit" }
    LegacyCommitReply:
      type: object
      additionalProperties: false
      required: [contract_version, receipt]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        receipt: { $ref: "#/components/schemas/LegacyCommitReceipt" }
    ConsumerRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, consumer_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
    LegacyCheckpointReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, checkpoint]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        checkpoint: { $ref: "#/components/schemas/LegacyCheckpoint" }
    MemoryCommitRequest:
      type: object
      additionalProperties: false
      required: [scope, command]
      properties:
        scope: { $ref: "#/components/schemas/ScopeInput" }
        command: { $ref: "#/components/schemas/MemoryCommit" }
    MemoryCommitReply:
      type: object
      additionalProperties: false
      required: [contract_version, receipt]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        receipt: { $ref: "#/components/schemas/MemoryCommitReceipt" }
    MemoryCheckpointRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, consumer_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
    MemoryCheckpointReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, checkpoint]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        scope: { $ref: "#/components/schemas/Scope" }
        checkpoint: { $ref: "#/components/schemas/MemoryCheckpoint" }
    RecoveryRequest:
      type: object
      additionalProperties: false
      required: [scope, command]
      properties:
        scope: { $ref: "#/components/schemas/ScopeInput" }
        command: { $ref: "#/components/schemas/Recovery" }
    RecoveryReply:
      type: object
      additionalProperties: false
      required: [contract_version, receipt]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        receipt: { $ref: "#/components/schemas/RecoveryReceipt" }
    ReadRecoveryRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, consumer_id, revision]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
        revision: { $ref: "#/components/schemas/Revision" }
    MemoryDiagnosisRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, consumer_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
        witness: { $ref: "#/components/schemas/NullableVerifiedCursor", default: null }
    MemoryDiagnosisReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, diagnostics]
      properties:
        contract_version: { $ref: "#/components/schemas/V2" }
        scope: { $ref: "#/components/schemas/Scope" }
        diagnostics: { $ref: "#/components/schemas/MemoryDiagnostics" }
