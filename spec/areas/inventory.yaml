tags:
  - name: Inventory
    description: >-
      An administrator's view of every workspace in the company, private ones and hidden records included.
      A read that returns private content is written to the access log first.

paths:
  /api/v1/company/memory/workspaces:
    get:
      operationId: listWorkspaces
      tags: [Inventory]
      summary: List the workspaces that hold records
      x-capabilities: [credential_admin]
      x-slot: true
      parameters:
        - $ref: "#/components/parameters/ContractVersion"
        - $ref: "#/components/parameters/PageLimit"
        - { name: after_workspace_id, in: query, schema: { $ref: "#/components/schemas/Hex64" } }
      responses:
        "200":
          description: One page, in ID order.
          content: { application/json: { schema: { $ref: "#/components/schemas/WorkspaceDirectory" } } }
  /api/v1/company/memory/query:
    post:
      operationId: queryCompanyMemory
      tags: [Inventory]
      summary: Filter one workspace in ID order
      description: Continue with `next_after` until it is null, also through empty pages.
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/InventoryQueryRequest" } } }
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/InventoryQueryReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/company/memory/read:
    post:
      operationId: readCompanyMemory
      tags: [Inventory]
      summary: Read one record, eligible or not
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/InventoryReadRequest" } } }
      responses:
        "200":
          description: The record and its eligibility.
          content: { application/json: { schema: { $ref: "#/components/schemas/InventoryReadReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/company/memory/graph:
    post:
      operationId: readCompanyEvidenceGraph
      tags: [Inventory]
      summary: Follow records to their evidence in any workspace
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/InventoryGraphRequest" } } }
      responses:
        "200":
          description: The graph that the workspace's own agents would get.
          content: { application/json: { schema: { $ref: "#/components/schemas/InventoryGraphReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/company/memory/query/ordered:
    post:
      operationId: queryCompanyMemoryOrdered
      tags: [Inventory]
      summary: Filter the whole company in creation order
      description: >-
        Records outside the selection can use up `scan_limit`. Continue with `next_cursor` until it is null, also
        through empty pages.
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/CompanyQueryRequest" } } }
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/CompanyQueryReply" } } }

components:
  schemas:
    Workspace:
      type: object
      additionalProperties: false
      required: [workspace_id, company_id, scope, private_subject_id]
      properties:
        workspace_id: { $ref: "#/components/schemas/Hex64" }
        company_id: { $ref: "#/components/schemas/Id" }
        scope: { $ref: "#/components/schemas/Scope" }
        private_subject_id: { $ref: "#/components/schemas/NullableId" }
    View:
      description: "`retained` shows every record, deleted and withheld ones too. `current` shows the eligible ones."
      type: string
      enum: [retained, current]
    InventoryEntry:
      type: object
      additionalProperties: false
      required: [record, eligibility]
      properties:
        record: { $ref: "#/components/schemas/MemoryRecord" }
        eligibility: { $ref: "#/components/schemas/Eligibility" }
    CompanyEntry:
      type: object
      additionalProperties: false
      required: [workspace, record, eligibility]
      properties:
        workspace: { $ref: "#/components/schemas/Workspace" }
        record: { $ref: "#/components/schemas/MemoryRecord" }
        eligibility: { $ref: "#/components/schemas/Eligibility" }
    InventoryFilter:
      type: object
      additionalProperties: false
      properties:
        limit: { type: integer, minimum: 1, maximum: 100, default: 25 }
        scan_limit: { type: integer, minimum: 1, maximum: 10000, default: 500 }
        after: { $ref: "#/components/schemas/NullableUuid", default: null }
        view: { $ref: "#/components/schemas/View", default: retained }
        text_contains: { $ref: "#/components/schemas/TextFilter", default: null }
        tag: { $ref: "#/components/schemas/TagFilter", default: null }
        episode_type: { $ref: "#/components/schemas/EpisodeTypeFilter", default: null }
    WorkspaceSelection:
      description: Every field that is not null must match exactly.
      type: object
      additionalProperties: false
      properties:
        workspace_id: { $ref: "#/components/schemas/NullableHex64", default: null }
        project_id: { $ref: "#/components/schemas/NullableId", default: null }
        agent_id: { $ref: "#/components/schemas/NullableId", default: null }
        visibility: { anyOf: [{ $ref: "#/components/schemas/Visibility" }, { type: "null" }], default: null }
        private_subject_id: { $ref: "#/components/schemas/NullableId", default: null }

    WorkspaceDirectory:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        page:
          type: object
          additionalProperties: false
          required: [workspaces, next_after_workspace_id]
          properties:
            workspaces: { type: array, items: { $ref: "#/components/schemas/Workspace" } }
            next_after_workspace_id: { $ref: "#/components/schemas/NullableHex64" }
    InventoryQueryRequest:
      type: object
      additionalProperties: false
      required: [contract_version, workspace_id, filter]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        workspace_id: { $ref: "#/components/schemas/Hex64" }
        filter: { $ref: "#/components/schemas/InventoryFilter" }
    InventoryQueryReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, workspace, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        workspace: { $ref: "#/components/schemas/Workspace" }
        page:
          type: object
          additionalProperties: false
          required:
            - entries
            - next_after
            - stop_reason
            - evaluated_at_millis
            - scanned_records
            - record_bytes
            - dependency_work
          properties:
            entries: { type: array, items: { $ref: "#/components/schemas/InventoryEntry" } }
            next_after: { $ref: "#/components/schemas/NullableUuid" }
            stop_reason: { $ref: "#/components/schemas/StopReason" }
            evaluated_at_millis: { $ref: "#/components/schemas/Millis" }
            scanned_records: { $ref: "#/components/schemas/Count" }
            record_bytes: { $ref: "#/components/schemas/Count" }
            dependency_work: { $ref: "#/components/schemas/DependencyWork" }
    InventoryReadRequest:
      type: object
      additionalProperties: false
      required: [contract_version, workspace_id, record_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        workspace_id: { $ref: "#/components/schemas/Hex64" }
        record_id: { $ref: "#/components/schemas/Uuid" }
    InventoryReadReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, workspace, entry, record_bytes]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        workspace: { $ref: "#/components/schemas/Workspace" }
        entry: { $ref: "#/components/schemas/InventoryEntry" }
        record_bytes: { $ref: "#/components/schemas/Count" }
    InventoryGraphRequest:
      type: object
      additionalProperties: false
      required: [contract_version, workspace_id, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        workspace_id: { $ref: "#/components/schemas/Hex64" }
        query: { $ref: "#/components/schemas/GraphQuery" }
    InventoryGraphReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, workspace, graph]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        workspace: { $ref: "#/components/schemas/Workspace" }
        graph: { $ref: "#/components/schemas/EvidenceGraph" }
    CompanyQueryRequest:
      type: object
      additionalProperties: false
      required: [contract_version, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        selection: { $ref: "#/components/schemas/WorkspaceSelection", default: {} }
        view: { $ref: "#/components/schemas/View", default: retained }
        query: { $ref: "#/components/schemas/OrderedQuery" }
    CompanyQueryReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        page:
          type: object
          additionalProperties: false
          required:
            - entries
            - next_cursor
            - stop_reason
            - evaluated_at_millis
            - scanned_records
            - record_bytes
            - dependency_work
          properties:
            entries: { type: array, items: { $ref: "#/components/schemas/CompanyEntry" } }
            next_cursor: { type: [string, "null"] }
            stop_reason: { $ref: "#/components/schemas/StopReason" }
            evaluated_at_millis: { $ref: "#/components/schemas/Millis" }
            scanned_records: { $ref: "#/components/schemas/Count" }
            record_bytes: { $ref: "#/components/schemas/Count" }
            dependency_work: { $ref: "#/components/schemas/DependencyWork" }
