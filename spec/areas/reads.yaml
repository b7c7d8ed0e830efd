paths:
  /api/v1/memory/records/{id}:
    get:
      operationId: readMemory
      tags: [Memory]
      summary: Read one record
      description: An absent record and an ineligible one give the same 404.
      x-capabilities: [memory_read]
      parameters:
        - $ref: "#/components/parameters/PathId"
        - $ref: "#/components/parameters/ContractVersion"
        - { name: project_id, in: query, required: true, schema: { $ref: "#/components/schemas/Id" } }
        - name: mission_id
          in: query
          description: Leave it out for a null mission.
          schema: { $ref: "#/components/schemas/Id" }
        - { name: agent_id, in: query, required: true, schema: { $ref: "#/components/schemas/Id" } }
        - { name: visibility, in: query, required: true, schema: { $ref: "#/components/schemas/Visibility" } }
      responses:
        "200":
          description: The record.
          content: { application/json: { schema: { $ref: "#/components/schemas/RecordReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/memory/records/batch:
    post:
      operationId: readMemoryBatch
      tags: [Memory]
      summary: Read up to 100 records at one instant
      description: An absent or ineligible record is null. More than 8 MiB of records is a 400.
      x-capabilities: [memory_read]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/BatchReadRequest" } } }
      responses:
        "200":
          description: One entry for each ID, in request order.
          content: { application/json: { schema: { $ref: "#/components/schemas/BatchReadReply" } } }
  /api/v1/memory/query:
    post:
      operationId: queryMemory
      tags: [Memory]
      summary: Filter a workspace in ID order
      description: Continue with `next_after` until it is null, also through empty pages.
      x-capabilities: [memory_read]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/QueryRequest" } } }
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/QueryReply" } } }
  /api/v1/memory/query/ordered:
    post:
      operationId: queryMemoryOrdered
      tags: [Memory]
      summary: Filter a workspace in creation order
      description: Continue with `next_cursor` until it is null, also through empty pages.
      x-capabilities: [memory_read]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/OrderedQueryRequest" } } }
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/OrderedQueryReply" } } }

components:
  schemas:
    TextFilter:
      description: A substring of `primary`, `secondary` or `context`, ignoring case.
      type: [string, "null"]
      maxLength: 4096
      x-max-bytes: 4096
    TagFilter:
      description: One of the record's tags, exactly.
      type: [string, "null"]
      maxLength: 256
      x-max-bytes: 256
    EpisodeTypeFilter: { anyOf: [{ $ref: "#/components/schemas/EpisodeType" }, { type: "null" }] }
    IdOrderFilter:
      type: object
      additionalProperties: false
      required: [limit]
      properties:
        limit: { type: integer, minimum: 1, maximum: 1000 }
        scan_limit: { type: integer, minimum: 1, maximum: 10000, default: 10000 }
        after: { $ref: "#/components/schemas/NullableUuid", default: null }
        text_contains: { type: [string, "null"], default: null }
        tag: { type: [string, "null"], default: null }
        episode_type: { $ref: "#/components/schemas/EpisodeTypeFilter", default: null }
    OrderedQuery:
      type: object
      additionalProperties: false
      properties:
        order: { type: string, enum: [created_desc, created_asc], default: created_desc }
        limit: { type: integer, minimum: 1, maximum: 100, default: 40 }
        scan_limit: { type: integer, minimum: 1, maximum: 10000, default: 1000 }
        cursor:
          description: The previous page's `next_cursor`. Only the two limits may change between pages.
          type: [string, "null"]
          maxLength: 1024
          default: null
        text_contains: { $ref: "#/components/schemas/TextFilter", default: null }
        tag: { $ref: "#/components/schemas/TagFilter", default: null }
        episode_type: { $ref: "#/components/schemas/EpisodeTypeFilter", default: null }
    StopReason:
      description: Anything but `exhausted` means that another record exists. `byte_limit` is 8 MiB examined.
      type: string
      enum: [exhausted, record_limit, scan_limit, byte_limit]

    RecordReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, record]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        record: { $ref: "#/components/schemas/MemoryRecord" }
    BatchReadRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, record_ids]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        record_ids:
          { type: array, minItems: 1, maxItems: 100, uniqueItems: true, items: { $ref: "#/components/schemas/Uuid" } }
    BatchReadEntry:
      type: object
      additionalProperties: false
      required: [record_id, record]
      properties:
        record_id: { $ref: "#/components/schemas/Uuid" }
        record: { anyOf: [{ $ref: "#/components/schemas/MemoryRecord" }, { type: "null" }] }
    BatchReadReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, batch]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        batch:
          type: object
          additionalProperties: false
          required: [evaluated_at_millis, entries, record_bytes, dependency_work]
          properties:
            evaluated_at_millis: { $ref: "#/components/schemas/Millis" }
            entries: { type: array, items: { $ref: "#/components/schemas/BatchReadEntry" } }
            record_bytes: { $ref: "#/components/schemas/Count" }
            dependency_work: { $ref: "#/components/schemas/DependencyWork" }
    QueryRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, filter]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        filter: { $ref: "#/components/schemas/IdOrderFilter" }
    QueryReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        page:
          type: object
          additionalProperties: false
          required: [records, next_after, scanned_records, dependency_work]
          properties:
            records: { type: array, items: { $ref: "#/components/schemas/MemoryRecord" } }
            next_after: { $ref: "#/components/schemas/NullableUuid" }
            scanned_records: { type: integer, minimum: 0, maximum: 10000 }
            dependency_work: { $ref: "#/components/schemas/DependencyWork" }
    OrderedQueryRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        query: { $ref: "#/components/schemas/OrderedQuery" }
    OrderedQueryReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        page:
          type: object
          additionalProperties: false
          required:
            - records
            - next_cursor
            - stop_reason
            - evaluated_at_millis
            - scanned_records
            - record_bytes
            - dependency_work
          properties:
            records: { type: array, items: { $ref: "#/components/schemas/MemoryRecord" } }
            next_cursor: { type: [string, "null"] }
            stop_reason: { $ref: "#/components/schemas/StopReason" }
            evaluated_at_millis: { $ref: "#/components/schemas/Millis" }
            scanned_records: { $ref: "#/components/schemas/Count" }
            record_bytes: { $ref: "#/components/schemas/Count" }
            dependency_work: { $ref: "#/components/schemas/DependencyWork" }
