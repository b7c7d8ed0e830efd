tags:
  - name: Privacy
    description: Erase memory for good, and see which administrator read or erased what.

paths:
  /api/v1/company/memory/erase:
    post:
      operationId: eraseMemory
      tags: [Privacy, Extensions]
      summary: Erase a workspace, some of its records, or a subject's private memory
      description: >-
        Each record is deleted, with an event for consumers, and every vector and digest of its content is removed.
        One request erases at most 1,000 records, so repeat it until `remaining_records` is 0. A selection that
        matches nothing erases nothing. The reason goes into the access log, so keep personal data out of it.
      x-capabilities: [credential_admin]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/EraseRequest" } } }
      responses:
        "200":
          description: What this request erased, and what is left.
          content: { application/json: { schema: { $ref: "#/components/schemas/EraseReply" } } }
  /api/v1/company/audit/query:
    post:
      operationId: queryAccessLog
      tags: [Privacy, Extensions]
      summary: Read the access log, newest first
      description: It holds each erasure, and each administrative read that returned private content.
      x-capabilities: [credential_admin]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/AccessLogRequest" } } }
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccessLogReply" } } }

components:
  schemas:
    SubjectErasure:
      type: object
      additionalProperties: false
      required: [private_subject_id]
      properties:
        private_subject_id: { $ref: "#/components/schemas/Id" }
    WorkspaceErasure:
      type: object
      additionalProperties: false
      required: [workspace_id]
      properties:
        workspace_id: { $ref: "#/components/schemas/Hex64" }
        record_ids:
          description: Null erases the whole workspace.
          type: [array, "null"]
          minItems: 1
          maxItems: 100
          items: { $ref: "#/components/schemas/Uuid" }
          default: null
    EraseRequest:
      type: object
      additionalProperties: false
      required: [contract_version, selection, reason]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        selection:
          oneOf: [{ $ref: "#/components/schemas/SubjectErasure" }, { $ref: "#/components/schemas/WorkspaceErasure" }]
        reason: { $ref: "#/components/schemas/Reference" }
        dry_run: { type: boolean, default: false, description: Only count. }
    EraseReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, erased_records, remaining_records]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        erased_records: { $ref: "#/components/schemas/Count" }
        remaining_records: { $ref: "#/components/schemas/Count" }
    AccessEntry:
      type: object
      additionalProperties: false
      required: [entry_id, at_millis, actor, action, route, workspace_ids, records, reason]
      properties:
        entry_id: { $ref: "#/components/schemas/Uuid" }
        at_millis: { $ref: "#/components/schemas/Millis" }
        actor: { $ref: "#/components/schemas/Author" }
        action: { type: string, enum: [read, erase] }
        route: { type: string, description: The path that was called. }
        workspace_ids: { type: array, items: { $ref: "#/components/schemas/Hex64" } }
        records: { $ref: "#/components/schemas/Count", description: How many were returned or erased. }
        reason: { anyOf: [{ $ref: "#/components/schemas/Reference" }, { type: "null" }] }
    AccessLogRequest:
      type: object
      additionalProperties: false
      required: [contract_version]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        limit: { type: integer, minimum: 1, maximum: 100, default: 25 }
        cursor: { type: [string, "null"], maxLength: 1024, default: null }
    AccessLogReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        page:
          type: object
          additionalProperties: false
          required: [entries, next_cursor]
          properties:
            entries: { type: array, items: { $ref: "#/components/schemas/AccessEntry" } }
            next_cursor: { type: [string, "null"] }
