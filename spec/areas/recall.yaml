paths:
  /api/v1/memory/recall:
    post:
      operationId: recallMemory
      tags: [Search, Extensions]
      summary: Find the memories that best answer a plain text
      description: >-
        Ranks every eligible record of up to eight scopes by its words and, where the server has an embedder, by its
        meaning. A write can be found by its words as soon as it is acknowledged.
      x-capabilities: [memory_read]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RecallRequest" } } }
      responses:
        "200":
          description: The hits, best first.
          content: { application/json: { schema: { $ref: "#/components/schemas/RecallReply" } } }

components:
  schemas:
    RecallQuery:
      type: object
      additionalProperties: false
      required: [text]
      properties:
        text:
          type: string
          maxLength: 8192
          x-max-bytes: 8192
          pattern: '[^\u0009-\u000d \u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]'
          x-rule: must be text that is not blank, of at most 8,192 bytes
        limit: { type: integer, minimum: 1, maximum: 100, default: 10 }
        tags:
          description: The record has all of them.
          type: array
          maxItems: 16
          items: { type: string, maxLength: 256, x-max-bytes: 256 }
          default: []
        episode_types:
          description: The record is of any of them. With none, every type passes.
          type: array
          maxItems: 16
          items: { $ref: "#/components/schemas/EpisodeType" }
          default: []
        metadata:
          description: The record's metadata has each of these keys, with a value of the same JSON type that is equal.
          type: object
          maxProperties: 16
          additionalProperties: { type: [string, number, boolean] }
          default: {}
        event_time_from_millis: { $ref: "#/components/schemas/NullableMillis", description: Inclusive., default: null }
        event_time_until_millis: { $ref: "#/components/schemas/NullableMillis", description: Exclusive., default: null }
        approved_only: { type: boolean, default: false }
    RecallRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scopes, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scopes:
          type: array
          minItems: 1
          maxItems: 8
          uniqueItems: true
          items: { $ref: "#/components/schemas/ScopeInput" }
        query: { $ref: "#/components/schemas/RecallQuery" }
    RecallHit:
      type: object
      additionalProperties: false
      required: [scope, record, score]
      properties:
        scope: { $ref: "#/components/schemas/Scope" }
        record: { $ref: "#/components/schemas/MemoryRecord" }
        score: { type: number, description: Scores compare only within one reply. }
    RecallEmbedding:
      type: object
      additionalProperties: false
      required: [model, pending_records]
      properties:
        model: { type: [string, "null"], description: Null when the hits were ranked by their words alone. }
        pending_records:
          $ref: "#/components/schemas/Count"
          description: How many of the ranked records still wait for a vector. It is 0 on a server with no embedder.
    RecallReply:
      type: object
      additionalProperties: false
      required: [contract_version, hits, evaluated_at_millis, embedding]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        hits: { type: array, maxItems: 100, items: { $ref: "#/components/schemas/RecallHit" } }
        evaluated_at_millis: { $ref: "#/components/schemas/Millis" }
        embedding: { $ref: "#/components/schemas/RecallEmbedding" }
