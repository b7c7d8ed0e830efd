tags:
  - name: Relations
    description: >-
      Directed claims about two memories of one workspace, pinned to their revisions. A relation keeps its whole
      history, and is served only while everything that it rests on is current.

paths:
  /api/v1/memory/relations/commands:
    post:
      operationId: executeRelationCommand
      tags: [Relations]
      summary: Assert, retire, restore or review a relation
      description: >-
        `review` also needs `memory_review`, and the others `memory_write`. An endpoint or an evidence source that is
        absent, changed or withheld is a 409. A relation and its receipt may take 16 KiB together.
      x-capabilities: [memory_read]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RelationCommandRequest" } } }
      responses:
        "200":
          description: The receipt, the same on every replay.
          content: { application/json: { schema: { $ref: "#/components/schemas/RelationCommandReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/memory/relations/read:
    post:
      operationId: readRelation
      tags: [Relations]
      summary: Read an eligible relation
      x-capabilities: [memory_read]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RelationRequest" } } }
      responses:
        "200":
          description: The relation. One that is withheld is a 404.
          content: { application/json: { schema: { $ref: "#/components/schemas/RelationReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/memory/relations/inspect:
    post:
      operationId: inspectRelation
      tags: [Relations]
      summary: Read a relation, and why it is or is not served
      x-capabilities: [memory_read, memory_review]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RelationRequest" } } }
      responses:
        "200":
          description: Its current revision and its eligibility.
          content: { application/json: { schema: { $ref: "#/components/schemas/RelationInspectionReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/memory/relations/revision:
    post:
      operationId: readRelationRevision
      tags: [Relations]
      summary: Read a relation as it once stood
      x-capabilities: [memory_read, memory_review]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RelationRevisionRequest" } } }
      responses:
        "200":
          description: That revision and its receipt.
          content: { application/json: { schema: { $ref: "#/components/schemas/RelationRevisionReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/company/memory/relations/inspect:
    post:
      operationId: inspectCompanyRelation
      tags: [Relations]
      summary: Inspect a relation in any workspace
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/CompanyRelationRequest" } } }
      responses:
        "200":
          description: Its current revision and its eligibility.
          content: { application/json: { schema: { $ref: "#/components/schemas/CompanyRelationInspectionReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/company/memory/relations/revision:
    post:
      operationId: readCompanyRelationRevision
      tags: [Relations]
      summary: Read an earlier revision of a relation in any workspace
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/CompanyRelationRevisionRequest" } } }
      responses:
        "200":
          description: That revision and its receipt.
          content: { application/json: { schema: { $ref: "#/components/schemas/CompanyRelationRevisionReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }

components:
  schemas:
    RelationKind:
      description: Only `temporal_before` is checked. Its source must have the earlier event time.
      type: string
      enum: [semantic_related, same_entity, temporal_before, causal_claim, supports, contradicts]
    RelationAction: { type: string, enum: [asserted, retired, restored, reviewed] }
    ReportingModel:
      type: object
      additionalProperties: false
      required: [provider, model, revision]
      properties:
        provider: { $ref: "#/components/schemas/Id" }
        model: { $ref: "#/components/schemas/Id" }
        revision: { $ref: "#/components/schemas/Id" }
    Provenance:
      description: The reporter's own account of how the claim came about. Nothing in it is verified.
      type: object
      additionalProperties: false
      required: [origin, method, method_revision, evidence_ref]
      properties:
        origin: { type: string, enum: [model_inference, tool_observation, human_statement, imported_assertion] }
        method: { $ref: "#/components/schemas/Id" }
        method_revision: { $ref: "#/components/schemas/Id" }
        evidence_ref: { $ref: "#/components/schemas/Reference" }
        model: { anyOf: [{ $ref: "#/components/schemas/ReportingModel" }, { type: "null" }], default: null }
      if: { properties: { origin: { const: model_inference } } }
      then: { required: [model], properties: { model: { type: object, x-rule: is required for a model_inference } } }
    RelationInput:
      description: >-
        The source, the target and the evidence sources are all different records. The claim holds from
        `valid_from_millis` until just before `valid_until_millis`, which must be later.
      type: object
      additionalProperties: false
      required: [source, target, kind, provenance]
      properties:
        source: { $ref: "#/components/schemas/SourceRef" }
        target: { $ref: "#/components/schemas/SourceRef" }
        kind: { $ref: "#/components/schemas/RelationKind" }
        provenance: { $ref: "#/components/schemas/Provenance" }
        valid_from_millis: { $ref: "#/components/schemas/NullableRecordTime", default: null }
        valid_until_millis: { $ref: "#/components/schemas/NullableRecordTime", default: null }
        evidence_sources:
          description: A response leaves it out when it is empty.
          type: array
          maxItems: 16
          uniqueItems: true
          x-unique-by: record_id
          items: { $ref: "#/components/schemas/SourceRef" }
          default: []
    Relation:
      type: object
      additionalProperties: false
      required:
        - schema_version
        - relation_id
        - revision
        - input
        - reported_by
        - created_at_millis
        - modified_at_millis
        - state
        - review
      properties:
        schema_version: { type: integer, const: 1 }
        relation_id: { $ref: "#/components/schemas/Uuid" }
        revision: { $ref: "#/components/schemas/Revision" }
        input:
          $ref: "#/components/schemas/RelationInput"
          required: [valid_from_millis, valid_until_millis]
          properties: { provenance: { required: [model] }, evidence_sources: { minItems: 1 } }
        reported_by: { $ref: "#/components/schemas/Author" }
        created_at_millis: { $ref: "#/components/schemas/Millis" }
        modified_at_millis: { $ref: "#/components/schemas/Millis" }
        state: { type: string, enum: [active, retired] }
        review: { anyOf: [{ $ref: "#/components/schemas/Review" }, { type: "null" }] }
    RelationOperation:
      oneOf:
        - { $ref: "#/components/schemas/AssertRelation" }
        - { $ref: "#/components/schemas/RetireRelation" }
        - { $ref: "#/components/schemas/RestoreRelation" }
        - { $ref: "#/components/schemas/ReviewRelation" }
    AssertRelation:
      type: object
      additionalProperties: false
      required: [type, relation]
      properties:
        type: { type: string, const: assert }
        relation: { $ref: "#/components/schemas/RelationInput" }
    RetireRelation:
      type: object
      additionalProperties: false
      required: [type, relation_id, expected_revision, evidence_ref]
      properties:
        type: { type: string, const: retire }
        relation_id: { $ref: "#/components/schemas/Uuid" }
        expected_revision: { $ref: "#/components/schemas/Revision" }
        evidence_ref: { $ref: "#/components/schemas/Reference" }
    RestoreRelation:
      type: object
      additionalProperties: false
      required: [type, relation_id, expected_revision, evidence_ref]
      properties:
        type: { type: string, const: restore }
        relation_id: { $ref: "#/components/schemas/Uuid" }
        expected_revision: { $ref: "#/components/schemas/Revision" }
        evidence_ref: { $ref: "#/components/schemas/Reference" }
    ReviewRelation:
      type: object
      additionalProperties: false
      required: [type, relation_id, expected_revision, evidence_ref, disposition]
      properties:
        type: { type: string, const: review }
        relation_id: { $ref: "#/components/schemas/Uuid" }
        expected_revision: { $ref: "#/components/schemas/Revision" }
        evidence_ref: { $ref: "#/components/schemas/Reference" }
        disposition: { $ref: "#/components/schemas/Disposition" }
    RelationReceipt:
      type: object
      additionalProperties: false
      required:
        - contract_version
        - idempotency_key
        - relation_id
        - revision
        - action
        - author
        - committed_at_millis
        - evidence_ref
        - relation_digest
        - command_digest
        - receipt_digest
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        relation_id: { $ref: "#/components/schemas/Uuid" }
        revision: { $ref: "#/components/schemas/Revision" }
        action: { $ref: "#/components/schemas/RelationAction" }
        author: { $ref: "#/components/schemas/Author" }
        committed_at_millis: { $ref: "#/components/schemas/Millis" }
        evidence_ref: { $ref: "#/components/schemas/Reference" }
        relation_digest: { $ref: "#/components/schemas/Hex64" }
        command_digest: { $ref: "#/components/schemas/Hex64" }
        receipt_digest: { $ref: "#/components/schemas/Hex64" }
    RelationEligibility:
      type: object
      additionalProperties: false
      required: [eligible, reason, evaluated_at_millis, endpoint, dependency_work]
      properties:
        eligible: { type: boolean }
        reason:
          type: string
          enum:
            - eligible
            - retired
            - rejected
            - not_yet_valid
            - expired
            - endpoint_unavailable
            - endpoint_revision_changed
            - evidence_unavailable
        evaluated_at_millis: { $ref: "#/components/schemas/Millis" }
        endpoint: { anyOf: [{ $ref: "#/components/schemas/SourceRef" }, { type: "null" }] }
        dependency_work: { $ref: "#/components/schemas/DependencyWork" }
        evidence_failure: { $ref: "#/components/schemas/EligibilityFailure" }
    RelationInspection:
      type: object
      additionalProperties: false
      required: [relation, eligibility]
      properties:
        relation: { $ref: "#/components/schemas/Relation" }
        eligibility: { $ref: "#/components/schemas/RelationEligibility" }
    RelationHistory:
      type: object
      additionalProperties: false
      required: [relation, receipt]
      properties:
        relation: { $ref: "#/components/schemas/Relation" }
        receipt: { $ref: "#/components/schemas/RelationReceipt" }

    RelationCommandRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, idempotency_key, operation]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        operation: { $ref: "#/components/schemas/RelationOperation" }
    RelationCommandReply:
      type: object
      additionalProperties: false
      required: [contract_version, receipt]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        receipt: { $ref: "#/components/schemas/RelationReceipt" }
    RelationRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, relation_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        relation_id: { $ref: "#/components/schemas/Uuid" }
    RelationReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, relation]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        relation: { $ref: "#/components/schemas/Relation" }
    RelationInspectionReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, inspection]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        inspection: { $ref: "#/components/schemas/RelationInspection" }
    RelationRevisionRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, relation_id, revision]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        relation_id: { $ref: "#/components/schemas/Uuid" }
        revision: { $ref: "#/components/schemas/Revision" }
    RelationRevisionReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, history]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        history: { $ref: "#/components/schemas/RelationHistory" }
    CompanyRelationRequest:
      type: object
      additionalProperties: false
      required: [contract_version, workspace_id, relation_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        workspace_id: { $ref: "#/components/schemas/Hex64" }
        relation_id: { $ref: "#/components/schemas/Uuid" }
    CompanyRelationInspectionReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, workspace, inspection]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        workspace: { $ref: "#/components/schemas/Workspace" }
        inspection: { $ref: "#/components/schemas/RelationInspection" }
    CompanyRelationRevisionRequest:
      type: object
      additionalProperties: false
      required: [contract_version, workspace_id, relation_id, revision]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        workspace_id: { $ref: "#/components/schemas/Hex64" }
        relation_id: { $ref: "#/components/schemas/Uuid" }
        revision: { $ref: "#/components/schemas/Revision" }
    CompanyRelationRevisionReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, workspace, history]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        workspace: { $ref: "#/components/schemas/Workspace" }
        history: { $ref: "#/components/schemas/RelationHistory" }
