# The shapes of a record and of its eligibility, which most other areas use.
components:
  schemas:
    EpisodeType:
      oneOf:
        - { type: string, enum: [Conversation, TaskExecution, Observation, Decision, Error] }
        - { $ref: "#/components/schemas/CustomEpisodeType" }
    CustomEpisodeType:
      type: object
      additionalProperties: false
      required: [Custom]
      properties:
        Custom: { type: string }
    RecordTime:
      description: Unix time in milliseconds, over a far wider range than the years 1 to 9999.
      type: integer
      minimum: -8334601228800000
      maximum: 8210266876799999
    NullableRecordTime: { anyOf: [{ $ref: "#/components/schemas/RecordTime" }, { type: "null" }] }
    Float32:
      description: Rounded to a 32-bit float, which must be finite.
      type: number
      exclusiveMinimum: -3.4028235677973366e+38
      exclusiveMaximum: 3.4028235677973366e+38
    ContentInput:
      type: object
      additionalProperties: false
      required: [primary]
      properties:
        primary: { type: string }
        secondary: { type: [string, "null"], default: null }
        context: { type: [string, "null"], default: null }
        data: { description: Any JSON. It is never searched., default: null }
        embedding:
          description: Stored and returned, never searched.
          type: [array, "null"]
          items: { $ref: "#/components/schemas/Float32" }
          default: null
    PayloadInput:
      type: object
      additionalProperties: false
      required: [episode_type, content, event_time_millis]
      properties:
        episode_type: { $ref: "#/components/schemas/EpisodeType" }
        content: { $ref: "#/components/schemas/ContentInput" }
        event_time_millis: { $ref: "#/components/schemas/RecordTime" }
        valid_until_millis: { $ref: "#/components/schemas/NullableRecordTime", default: null }
        tags: { type: array, items: { type: string }, default: [] }
        metadata: { type: object, default: {} }
    Content:
      allOf: [{ $ref: "#/components/schemas/ContentInput" }, { required: [secondary, context, data, embedding] }]
    Payload:
      allOf:
        - { $ref: "#/components/schemas/PayloadInput" }
        - required: [valid_until_millis, tags, metadata]
          properties: { content: { $ref: "#/components/schemas/Content" } }
    SourceRef:
      type: object
      additionalProperties: false
      required: [record_id, revision]
      properties:
        record_id: { $ref: "#/components/schemas/Uuid" }
        revision: { $ref: "#/components/schemas/Revision" }
    Derivation:
      description: The exact revisions that a conclusion rests on. Once any of them changes, it is withheld.
      type: object
      additionalProperties: false
      required: [sources, method, method_revision, evidence_ref]
      properties:
        sources:
          type: array
          minItems: 1
          maxItems: 16
          uniqueItems: true
          x-unique-by: record_id
          items: { $ref: "#/components/schemas/SourceRef" }
        method: { $ref: "#/components/schemas/Id" }
        method_revision: { $ref: "#/components/schemas/Id" }
        evidence_ref: { $ref: "#/components/schemas/Reference" }
    Disposition: { type: string, enum: [approved, rejected, unreviewed] }
    Review:
      type: object
      additionalProperties: false
      required: [disposition, evidence_ref, author, reviewed_at_millis]
      properties:
        disposition: { $ref: "#/components/schemas/Disposition" }
        evidence_ref: { $ref: "#/components/schemas/Reference" }
        author: { $ref: "#/components/schemas/Author" }
        reviewed_at_millis: { $ref: "#/components/schemas/Millis" }
    MemoryRecord:
      description: Its size, wherever bytes are counted, is the UTF-8 length of this object as compact JSON.
      type: object
      additionalProperties: false
      required: [schema_version, record_id, revision, created_at_millis, modified_at_millis, author, payload]
      properties:
        schema_version: { type: integer, const: 1 }
        record_id: { $ref: "#/components/schemas/Uuid" }
        revision: { $ref: "#/components/schemas/Revision" }
        created_at_millis: { $ref: "#/components/schemas/Millis" }
        modified_at_millis: { $ref: "#/components/schemas/Millis" }
        author: { $ref: "#/components/schemas/Author" }
        payload:
          description: Null on a deleted record, which only administrators see.
          anyOf: [{ $ref: "#/components/schemas/Payload" }, { type: "null" }]
        review: { $ref: "#/components/schemas/Review" }
        derivation: { $ref: "#/components/schemas/Derivation" }

    DependencyWork:
      description: The sources looked up. More than 4,096 of them, or 16 MiB, fails the request with a 400.
      type: object
      additionalProperties: false
      required: [records_examined, bytes_examined]
      properties:
        records_examined: { $ref: "#/components/schemas/Count" }
        bytes_examined: { $ref: "#/components/schemas/Count" }
    EligibilityFailure:
      type: object
      additionalProperties: false
      required: [record_id, expected_revision, actual_revision, reason]
      properties:
        record_id: { $ref: "#/components/schemas/Uuid" }
        expected_revision: { $ref: "#/components/schemas/NullableRevision" }
        actual_revision: { $ref: "#/components/schemas/NullableRevision" }
        reason:
          type: string
          enum:
            - deleted
            - expired
            - rejected
            - source_missing
            - source_revision_changed
            - dependency_cycle
            - depth_limit
            - node_limit
    Eligibility:
      description: Whether agents are served a record, and the first reason if they are not.
      type: object
      additionalProperties: false
      required:
        - record_id
        - revision
        - eligible
        - evaluated_at_millis
        - first_failure
        - dependencies_checked
        - max_depth_examined
        - all_dependencies_checked
        - dependency_work
      properties:
        record_id: { $ref: "#/components/schemas/Uuid" }
        revision: { $ref: "#/components/schemas/Revision" }
        eligible: { type: boolean }
        evaluated_at_millis: { $ref: "#/components/schemas/Millis" }
        first_failure: { anyOf: [{ $ref: "#/components/schemas/EligibilityFailure" }, { type: "null" }] }
        dependencies_checked: { type: integer, minimum: 0, maximum: 64 }
        max_depth_examined: { $ref: "#/components/schemas/Count" }
        all_dependencies_checked: { type: boolean }
        dependency_work: { $ref: "#/components/schemas/DependencyWork" }
