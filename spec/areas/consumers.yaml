tags:
  - name: Consumers
    description: >-
      An administrator's view of every checkpoint in the company. It needs no consumer's key and changes nothing.
      A listed consumer is a stored checkpoint, which says nothing of a running worker.

paths:
  /api/v1/company/memory/consumers/query:
    post:
      operationId: queryConsumers
      tags: [Consumers]
      summary: List the checkpoints of one feed
      description: >-
        The order is project, mission, agent, visibility, private owner, checkpoint owner and consumer ID, each by its
        UTF-8 bytes, with null first. Continue with `next_cursor` until it is null, also through empty pages.
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ConsumerQueryRequest" } } }
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/ConsumerQueryReply" } } }
  /api/v1/company/memory/consumers/read:
    post:
      operationId: readConsumer
      tags: [Consumers]
      summary: Diagnose one consumer
      description: >-
        A `witness` must be of the consumer's kind, so a legacy consumer takes none.
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ConsumerReadRequest" } } }
      responses:
        "200":
          description: What its owner would be told.
          content: { application/json: { schema: { $ref: "#/components/schemas/ConsumerReadReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }

components:
  schemas:
    ConsumerKind: { type: string, enum: [memory_v1, memory_v2, relations_v1] }
    ConsumerRefInput:
      description: The checkpoint belongs to `subject_id`, and private memory to `private_subject_id`.
      type: object
      additionalProperties: false
      required: [kind, scope, subject_id, consumer_id]
      properties:
        kind: { $ref: "#/components/schemas/ConsumerKind" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        private_subject_id: { $ref: "#/components/schemas/NullableId", default: null }
        subject_id: { $ref: "#/components/schemas/Id" }
        consumer_id: { $ref: "#/components/schemas/ConsumerId" }
      if: { properties: { scope: { properties: { visibility: { const: private } } } } }
      then:
        required: [private_subject_id]
        properties: { private_subject_id: { type: string, x-rule: is required for a private scope } }
      else: { properties: { private_subject_id: { type: "null", x-rule: must be null for a shared scope } } }
    ConsumerRef:
      $ref: "#/components/schemas/ConsumerRefInput"
      required: [private_subject_id]
      properties: { scope: { $ref: "#/components/schemas/Scope" } }
    DiscoveryCursor:
      description: Send it back unchanged, with the same kind and text.
      type: object
      additionalProperties: false
      required: [version, company_id, filter_digest, position]
      properties:
        version: { type: integer, const: 1 }
        company_id: { $ref: "#/components/schemas/Id" }
        filter_digest: { $ref: "#/components/schemas/Hex64" }
        position: { type: string, maxLength: 32768, pattern: "^(?:[0-9a-f]{2})+$" }
    NullableDiscoveryCursor: { anyOf: [{ $ref: "#/components/schemas/DiscoveryCursor" }, { type: "null" }] }
    ConsumerQuery:
      type: object
      additionalProperties: false
      required: [kind]
      properties:
        kind: { $ref: "#/components/schemas/ConsumerKind" }
        text:
          description: Keeps a checkpoint if any one of its names holds this text, in either case.
          $ref: "#/components/schemas/NullableId"
          default: null
        limit: { type: integer, minimum: 1, maximum: 50, default: 25 }
        max_scanned_records: { type: integer, minimum: 1, maximum: 1000, default: 100 }
        cursor: { $ref: "#/components/schemas/NullableDiscoveryCursor", default: null }
    ConsumerEntry:
      type: object
      additionalProperties: false
      required: [consumer, revision, sequence, updated_at_millis]
      properties:
        consumer: { $ref: "#/components/schemas/ConsumerRef" }
        revision: { $ref: "#/components/schemas/Revision" }
        sequence: { $ref: "#/components/schemas/U64" }
        updated_at_millis: { $ref: "#/components/schemas/Millis" }
    ConsumerPage:
      type: object
      additionalProperties: false
      required: [entries, next_cursor, stop_reason, scanned_records, scanned_record_bytes, observed_at_millis]
      properties:
        entries: { type: array, maxItems: 50, items: { $ref: "#/components/schemas/ConsumerEntry" } }
        next_cursor: { $ref: "#/components/schemas/NullableDiscoveryCursor" }
        stop_reason: { type: string, enum: [exhausted, entry_limit, scan_limit, byte_limit] }
        scanned_records: { type: integer, minimum: 0, maximum: 1000 }
        scanned_record_bytes: { type: integer, minimum: 0, maximum: 4194304 }
        observed_at_millis: { $ref: "#/components/schemas/Millis" }
    MemoryWitness:
      type: object
      additionalProperties: false
      required: [kind, cursor]
      properties:
        kind: { type: string, const: memory_v2 }
        cursor: { $ref: "#/components/schemas/VerifiedCursor" }
    RelationWitness:
      type: object
      additionalProperties: false
      required: [kind, cursor]
      properties:
        kind: { type: string, const: relations_v1 }
        cursor: { $ref: "#/components/schemas/RelationCursor" }
    LegacyObservation:
      description: An estimate that cannot see a restore. A null distance is unknown, not zero.
      type: object
      additionalProperties: false
      required: [checkpoint, high_watermark, position_in_range, sequence_distance_estimate]
      properties:
        checkpoint: { $ref: "#/components/schemas/LegacyCheckpoint" }
        high_watermark: { $ref: "#/components/schemas/NullableLegacyCursor" }
        position_in_range: { type: boolean }
        sequence_distance_estimate: { anyOf: [{ $ref: "#/components/schemas/U64" }, { type: "null" }] }
    LegacyDetails:
      type: object
      additionalProperties: false
      required: [kind, observation]
      properties:
        kind: { type: string, const: memory_v1 }
        observation: { $ref: "#/components/schemas/LegacyObservation" }
    MemoryDetails:
      type: object
      additionalProperties: false
      required: [kind, observation]
      properties:
        kind: { type: string, const: memory_v2 }
        observation: { $ref: "#/components/schemas/MemoryDiagnostics" }
    RelationDetails:
      type: object
      additionalProperties: false
      required: [kind, observation]
      properties:
        kind: { type: string, const: relations_v1 }
        observation: { $ref: "#/components/schemas/RelationDiagnostics" }

    ConsumerQueryRequest:
      type: object
      additionalProperties: false
      required: [contract_version, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        query: { $ref: "#/components/schemas/ConsumerQuery" }
    ConsumerQueryReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        page: { $ref: "#/components/schemas/ConsumerPage" }
    ConsumerReadRequest:
      type: object
      additionalProperties: false
      required: [contract_version, consumer]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        consumer: { $ref: "#/components/schemas/ConsumerRefInput" }
        witness:
          oneOf:
            - { $ref: "#/components/schemas/MemoryWitness" }
            - { $ref: "#/components/schemas/RelationWitness" }
            - { type: "null" }
          default: null
    ConsumerReadReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, consumer, details]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        consumer: { $ref: "#/components/schemas/ConsumerRef" }
        details:
          oneOf:
            - { $ref: "#/components/schemas/LegacyDetails" }
            - { $ref: "#/components/schemas/MemoryDetails" }
            - { $ref: "#/components/schemas/RelationDetails" }
