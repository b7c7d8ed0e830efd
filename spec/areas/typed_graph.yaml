paths:
  /api/v1/memory/graph/typed:
    post:
      operationId: readTypedGraph
      tags: [Relations]
      summary: Follow relations outwards from some records
      description: >-
        Breadth first, over eligible records and relations only, in a fixed order. More than 8 MiB of records or 4 MiB
        of relations is a 400.
      x-capabilities: [memory_read]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/TypedGraphRequest" } } }
      responses:
        "200":
          description: The graph, with any cut reported in `coverage`.
          content: { application/json: { schema: { $ref: "#/components/schemas/TypedGraphReply" } } }
  /api/v1/company/memory/graph/typed:
    post:
      operationId: readCompanyTypedGraph
      tags: [Relations]
      summary: Follow relations in any workspace
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/CompanyTypedGraphRequest" } } }
      responses:
        "200":
          description: The graph that the workspace's own agents would get.
          content: { application/json: { schema: { $ref: "#/components/schemas/CompanyTypedGraphReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }

components:
  schemas:
    Direction: { type: string, enum: [outgoing, incoming, both] }
    RelationKinds:
      { type: array, minItems: 1, maxItems: 6, uniqueItems: true, items: { $ref: "#/components/schemas/RelationKind" } }
    TypedGraphQuery:
      description: The `node_limit` bounds the records looked up, and `scan_limit` the relations looked at.
      type: object
      additionalProperties: false
      required: [root_record_ids]
      properties:
        root_record_ids: { $ref: "#/components/schemas/RootRecordIds" }
        direction: { $ref: "#/components/schemas/Direction", default: both }
        relation_kinds:
          $ref: "#/components/schemas/RelationKinds"
          default: [semantic_related, same_entity, temporal_before, causal_claim, supports, contradicts]
        max_depth: { type: integer, minimum: 0, maximum: 8, default: 2 }
        node_limit: { type: integer, minimum: 1, maximum: 256, default: 128 }
        edge_limit: { type: integer, minimum: 1, maximum: 1024, default: 256 }
        scan_limit: { type: integer, minimum: 1, maximum: 4096, default: 1024 }
    TypedGraph:
      type: object
      additionalProperties: false
      required:
        - traversal_version
        - evaluated_at_millis
        - direction
        - relation_kinds
        - max_depth
        - node_limit
        - edge_limit
        - scan_limit
        - roots
        - nodes
        - edges
        - coverage
      properties:
        traversal_version: { type: string, const: typed_relations_v1 }
        evaluated_at_millis: { $ref: "#/components/schemas/Millis" }
        direction: { $ref: "#/components/schemas/Direction" }
        relation_kinds: { $ref: "#/components/schemas/RelationKinds" }
        max_depth: { type: integer, minimum: 0, maximum: 8 }
        node_limit: { type: integer, minimum: 1, maximum: 256 }
        edge_limit: { type: integer, minimum: 1, maximum: 1024 }
        scan_limit: { type: integer, minimum: 1, maximum: 4096 }
        roots: { type: array, items: { $ref: "#/components/schemas/GraphRoot" } }
        nodes: { type: array, maxItems: 256, items: { $ref: "#/components/schemas/GraphNode" } }
        edges: { type: array, maxItems: 1024, items: { $ref: "#/components/schemas/Relation" } }
        coverage: { $ref: "#/components/schemas/TypedCoverage" }
    TypedCoverage:
      type: object
      additionalProperties: false
      required:
        - complete
        - stop_reasons
        - records_examined
        - record_bytes
        - adjacency_entries_examined
        - relations_examined
        - relation_bytes
        - dependency_work
      properties:
        complete: { type: boolean }
        stop_reasons:
          type: array
          uniqueItems: true
          items: { type: string, enum: [depth_limit, node_limit, edge_limit, scan_limit] }
        records_examined: { type: integer, minimum: 0, maximum: 256 }
        record_bytes: { type: integer, minimum: 0, maximum: 8388608 }
        adjacency_entries_examined: { type: integer, minimum: 0, maximum: 4096 }
        relations_examined: { type: integer, minimum: 0, maximum: 4096 }
        relation_bytes: { type: integer, minimum: 0, maximum: 4194304 }
        dependency_work: { $ref: "#/components/schemas/DependencyWork" }

    TypedGraphRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        query: { $ref: "#/components/schemas/TypedGraphQuery" }
    TypedGraphReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, graph]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        graph: { $ref: "#/components/schemas/TypedGraph" }
    CompanyTypedGraphRequest:
      type: object
      additionalProperties: false
      required: [contract_version, workspace_id, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        workspace_id: { $ref: "#/components/schemas/Hex64" }
        query: { $ref: "#/components/schemas/TypedGraphQuery" }
    CompanyTypedGraphReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, workspace, graph]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        workspace: { $ref: "#/components/schemas/Workspace" }
        graph: { $ref: "#/components/schemas/TypedGraph" }
