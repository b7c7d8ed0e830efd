tags:
  - name: Governance
    description: Review records, and see what a conclusion rests on and why it is withheld.

paths:
  /api/v1/memory/reviews:
    post:
      operationId: reviewMemory
      tags: [Governance]
      summary: Approve or reject a record
      description: >-
        A rejected record is hidden. Every decision makes a new revision, so even an approval withholds the
        conclusions derived from the old one. Keys work as for memory commands, in a space of their own.
      x-capabilities: [memory_review]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ReviewRequest" } } }
      responses:
        "200":
          description: The receipt, the same on every replay.
          content: { application/json: { schema: { $ref: "#/components/schemas/ReviewReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/memory/reviews/state:
    post:
      operationId: getReviewState
      tags: [Governance]
      summary: Show a record's current review, without its content
      x-capabilities: [memory_review]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RecordRequest" } } }
      responses:
        "200":
          description: The state, also of a hidden record.
          content: { application/json: { schema: { $ref: "#/components/schemas/ReviewStateReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/memory/reviews/read:
    post:
      operationId: readReview
      tags: [Governance]
      summary: Read the decision that made a revision
      x-capabilities: [memory_review]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ReadReviewRequest" } } }
      responses:
        "200":
          description: Its receipt.
          content: { application/json: { schema: { $ref: "#/components/schemas/ReviewReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/memory/eligibility:
    post:
      operationId: explainEligibility
      tags: [Governance]
      summary: Explain whether a record is served
      x-capabilities: [memory_review]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RecordRequest" } } }
      responses:
        "200":
          description: The verdict, also for a hidden record.
          content: { application/json: { schema: { $ref: "#/components/schemas/EligibilityReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/memory/graph:
    post:
      operationId: readEvidenceGraph
      tags: [Governance]
      summary: Follow records to their evidence
      description: Breadth first, over eligible records only. It never finds the conclusions drawn from a record.
      x-capabilities: [memory_read]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/GraphRequest" } } }
      responses:
        "200":
          description: The graph, with any cut reported in `coverage`.
          content: { application/json: { schema: { $ref: "#/components/schemas/GraphReply" } } }

components:
  schemas:
    ReviewCommand:
      type: object
      additionalProperties: false
      required: [contract_version, idempotency_key, record_id, expected_revision, disposition, evidence_ref]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        record_id: { $ref: "#/components/schemas/Uuid" }
        expected_revision: { $ref: "#/components/schemas/Revision" }
        disposition: { $ref: "#/components/schemas/Disposition" }
        evidence_ref: { $ref: "#/components/schemas/Reference" }
    ReviewReceipt:
      type: object
      additionalProperties: false
      required: [contract_version, idempotency_key, record_id, revision, review, receipt_digest]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        record_id: { $ref: "#/components/schemas/Uuid" }
        revision: { type: integer, minimum: 2 }
        review: { $ref: "#/components/schemas/Review" }
        receipt_digest: { $ref: "#/components/schemas/Hex64" }
    RootRecordIds:
      { type: array, minItems: 1, maxItems: 16, uniqueItems: true, items: { $ref: "#/components/schemas/Uuid" } }
    GraphQuery:
      type: object
      additionalProperties: false
      required: [root_record_ids]
      properties:
        root_record_ids: { $ref: "#/components/schemas/RootRecordIds" }
        max_depth: { type: integer, minimum: 0, maximum: 8, default: 4 }
        node_limit: { type: integer, minimum: 1, maximum: 256, default: 128 }
    GraphRoot:
      type: object
      additionalProperties: false
      required: [record_id, status]
      properties:
        record_id: { $ref: "#/components/schemas/Uuid" }
        status: { type: string, enum: [included, unavailable, not_examined] }
    GraphNode:
      type: object
      additionalProperties: false
      required: [record, depth]
      properties:
        record: { $ref: "#/components/schemas/MemoryRecord" }
        depth: { type: integer, minimum: 0, maximum: 8 }
    EvidenceEdge:
      description: Runs from the derived record (`source`) to its evidence (`target`).
      type: object
      additionalProperties: false
      required: [source, target, relation]
      properties:
        source: { $ref: "#/components/schemas/SourceRef" }
        target: { $ref: "#/components/schemas/SourceRef" }
        relation: { type: string, const: derived_from }
    EvidenceGraph:
      type: object
      additionalProperties: false
      required: [traversal_version, evaluated_at_millis, max_depth, node_limit, roots, nodes, edges, coverage]
      properties:
        traversal_version: { type: string, const: derived_ancestry_v1 }
        evaluated_at_millis: { $ref: "#/components/schemas/Millis" }
        max_depth: { type: integer, minimum: 0, maximum: 8 }
        node_limit: { type: integer, minimum: 1, maximum: 256 }
        roots: { type: array, items: { $ref: "#/components/schemas/GraphRoot" } }
        nodes: { type: array, maxItems: 256, items: { $ref: "#/components/schemas/GraphNode" } }
        edges: { type: array, maxItems: 4096, items: { $ref: "#/components/schemas/EvidenceEdge" } }
        coverage:
          type: object
          additionalProperties: false
          required: [complete, stop_reasons, records_examined, record_bytes, dependency_work]
          properties:
            complete: { type: boolean }
            stop_reasons:
              { type: array, uniqueItems: true, items: { type: string, enum: [depth_limit, node_limit] } }
            records_examined: { $ref: "#/components/schemas/Count" }
            record_bytes: { $ref: "#/components/schemas/Count" }
            dependency_work: { $ref: "#/components/schemas/DependencyWork" }

    ReviewRequest:
      type: object
      additionalProperties: false
      required: [scope, command]
      properties:
        scope: { $ref: "#/components/schemas/ScopeInput" }
        command: { $ref: "#/components/schemas/ReviewCommand" }
    ReviewReply:
      type: object
      additionalProperties: false
      required: [contract_version, receipt]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        receipt: { $ref: "#/components/schemas/ReviewReceipt" }
    RecordRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, record_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        record_id: { $ref: "#/components/schemas/Uuid" }
    ReviewStateReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, state]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        state:
          type: object
          additionalProperties: false
          required: [record_id, revision, review, deleted, expired]
          properties:
            record_id: { $ref: "#/components/schemas/Uuid" }
            revision: { $ref: "#/components/schemas/Revision" }
            review: { anyOf: [{ $ref: "#/components/schemas/Review" }, { type: "null" }] }
            deleted: { type: boolean }
            expired: { type: boolean }
    ReadReviewRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, record_id, revision]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        record_id: { $ref: "#/components/schemas/Uuid" }
        revision: { $ref: "#/components/schemas/Revision" }
    EligibilityReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, eligibility]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        eligibility: { $ref: "#/components/schemas/Eligibility" }
    GraphRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        query: { $ref: "#/components/schemas/GraphQuery" }
    GraphReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, graph]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        graph: { $ref: "#/components/schemas/EvidenceGraph" }
