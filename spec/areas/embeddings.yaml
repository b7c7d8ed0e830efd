paths:
  /api/v1/memory/embeddings:
    post:
      operationId: attachMemoryEmbedding
      tags: [Search]
      summary: Attach a vector of your own to one revision of a record
      description: >-
        A record has at most one vector in each space. Any new revision of the record, a review included, makes its
        vectors stale, and they must be attached again. Recall needs none of this.
      x-capabilities: [memory_write]
      x-max-body-bytes: 2097152
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/AttachRequest" } } }
      responses:
        "200":
          description: The vector is stored.
          content: { application/json: { schema: { $ref: "#/components/schemas/AttachReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }

components:
  schemas:
    Space:
      description: Vectors compare only within a space. It needs no registering, and all four fields tell it apart.
      type: object
      additionalProperties: false
      required: [provider, model, revision, dimensions]
      properties:
        provider: { $ref: "#/components/schemas/Id" }
        model: { $ref: "#/components/schemas/Id" }
        revision: { $ref: "#/components/schemas/Id" }
        dimensions:
          description: The operator may set a lower ceiling.
          type: integer
          minimum: 1
          maximum: 32768
          x-out-of-range: { code: embedding_dimension_limit, up_to: 18446744073709551615 }
    Vector:
      description: As many values as the space has dimensions, and not all zero once rounded.
      type: array
      items: { $ref: "#/components/schemas/Float32" }
    EmbeddingReceipt:
      type: object
      additionalProperties: false
      required:
        - contract_version
        - idempotency_key
        - record_id
        - record_revision
        - space
        - vector_digest
        - author
        - committed_at_millis
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        record_id: { $ref: "#/components/schemas/Uuid" }
        record_revision: { $ref: "#/components/schemas/Revision" }
        space: { $ref: "#/components/schemas/Space" }
        vector_digest: { $ref: "#/components/schemas/Hex64" }
        author: { $ref: "#/components/schemas/Author", description: Who attached the vector. }
        committed_at_millis: { $ref: "#/components/schemas/Millis" }
    AttachRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, idempotency_key, record_id, record_revision, space, vector]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        idempotency_key: { $ref: "#/components/schemas/Id" }
        record_id: { $ref: "#/components/schemas/Uuid" }
        record_revision: { $ref: "#/components/schemas/Revision" }
        space: { $ref: "#/components/schemas/Space" }
        vector: { $ref: "#/components/schemas/Vector" }
    AttachReply:
      type: object
      additionalProperties: false
      required: [contract_version, receipt]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        receipt: { $ref: "#/components/schemas/EmbeddingReceipt" }
