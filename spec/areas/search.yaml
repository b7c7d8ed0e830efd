tags:
  - name: Search
    description: Recall from plain text, and three exact searches for programs that bring their own vectors.

paths:
  /api/v1/memory/search:
    post:
      operationId: searchMemorySemantic
      tags: [Search]
      summary: Rank a run of records by the cosine of their attached vectors
      description: It is exact. It scans at most `scan_limit` records in ID order; continue with `next_after`.
      x-capabilities: [memory_read]
      x-slot: true
      x-max-body-bytes: 2097152
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/SemanticRequest" } } }
      responses:
        "200":
          description: The best of the scanned records.
          headers:
            <<: &scan_headers
              X-Qilbee-Candidate-Selection-Version:
                { required: true, schema: { type: string, const: current_records_v1 } }
              X-Qilbee-Scanned-Records: { required: true, schema: { $ref: "#/components/schemas/Count" } }
              X-Qilbee-Scanned-Bytes:
                description: The records as compact JSON, and for each vector its receipt and 12 bytes a dimension.
                required: true
                schema: { $ref: "#/components/schemas/Count" }
              X-Qilbee-Candidate-Index-Bytes:
                { description: 64 for each scanned record., required: true, schema: { $ref: "#/components/schemas/Count" } }
            X-Qilbee-Ranking-Version: { required: true, schema: { type: string, const: cosine_exact_v1 } }
            X-Qilbee-Retrieval-Micros: { required: true, schema: { $ref: "#/components/schemas/Count" } }
          content: { application/json: { schema: { $ref: "#/components/schemas/SemanticReply" } } }
  /api/v1/memory/search/lexical:
    post:
      operationId: searchMemoryLexical
      tags: [Search]
      summary: Rank a run of records by BM25
      description: Words match exactly but for case. The statistics are those of the scanned, eligible records.
      x-capabilities: [memory_read]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/LexicalRequest" } } }
      responses:
        "200":
          description: The best of the scanned records.
          headers: *scan_headers
          content: { application/json: { schema: { $ref: "#/components/schemas/LexicalReply" } } }
  /api/v1/memory/search/hybrid:
    post:
      operationId: searchMemoryHybrid
      tags: [Search]
      summary: Fuse the first 100 by BM25 and the first 100 by cosine
      description: Each ranking adds `weight / (rank_constant + rank)` to a record's score.
      x-capabilities: [memory_read]
      x-slot: true
      x-max-body-bytes: 2097152
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/HybridRequest" } } }
      responses:
        "200":
          description: The best of the scanned records.
          headers: *scan_headers
          content: { application/json: { schema: { $ref: "#/components/schemas/HybridReply" } } }
  /api/v1/memory/ranking-profiles:
    get:
      operationId: listRankingProfiles
      tags: [Search]
      summary: List the ranking versions and this server's limits
      x-capabilities: [memory_read]
      responses:
        "200":
          description: The same for every caller.
          content: { application/json: { schema: { $ref: "#/components/schemas/RankingCatalog" } } }

components:
  schemas:
    SearchLimit: { type: integer, minimum: 1, maximum: 100 }
    SearchScanLimit: { type: integer, minimum: 1, maximum: 10000 }
    ScanBytesLimit:
      description: The operator's ceiling is 67,108,864 unless it was changed.
      type: integer
      minimum: 1
      maximum: 268435456
      x-out-of-range: { code: retrieval_scan_limit, up_to: 18446744073709551615 }
    SearchText:
      description: It holds from 1 to 64 distinct words.
      type: string
      minLength: 1
      maxLength: 4096
      x-max-bytes: 4096
    Cosine: { type: number, minimum: -1, maximum: 1 }
    HybridVersion: { type: string, enum: [weighted_rrf_v1, weighted_rrf_v2] }
    SearchTiming:
      type: object
      additionalProperties: false
      required: [retrieval_micros]
      properties:
        retrieval_micros: { $ref: "#/components/schemas/Count" }

    SemanticQuery:
      type: object
      additionalProperties: false
      required: [space, vector, limit]
      properties:
        space: { $ref: "#/components/schemas/Space" }
        vector: { $ref: "#/components/schemas/Vector" }
        min_score: { $ref: "#/components/schemas/Cosine", default: -1 }
        limit: { $ref: "#/components/schemas/SearchLimit" }
        scan_limit: { $ref: "#/components/schemas/SearchScanLimit", default: 10000 }
        after: { $ref: "#/components/schemas/NullableUuid", default: null }
        episode_type: { $ref: "#/components/schemas/EpisodeTypeFilter", default: null }
        tag: { type: [string, "null"], default: null }
    SemanticRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        query: { $ref: "#/components/schemas/SemanticQuery" }
    SemanticHit:
      type: object
      additionalProperties: false
      required: [record, score, embedding]
      properties:
        record: { $ref: "#/components/schemas/MemoryRecord" }
        score: { $ref: "#/components/schemas/Cosine" }
        embedding: { $ref: "#/components/schemas/EmbeddingReceipt" }
    SemanticPage:
      type: object
      additionalProperties: false
      required: [hits, next_after, scanned_embeddings, matched_records, dependency_work, exhaustive]
      properties:
        hits: { type: array, maxItems: 100, items: { $ref: "#/components/schemas/SemanticHit" } }
        next_after: { $ref: "#/components/schemas/NullableUuid" }
        scanned_embeddings: { $ref: "#/components/schemas/Count", description: Stale ones count too. }
        matched_records: { $ref: "#/components/schemas/Count" }
        dependency_work: { $ref: "#/components/schemas/DependencyWork" }
        exhaustive: { type: boolean }
    SemanticReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        page: { $ref: "#/components/schemas/SemanticPage" }

    LexicalQuery:
      type: object
      additionalProperties: false
      required: [text, limit]
      properties:
        scan_bytes_limit: { $ref: "#/components/schemas/ScanBytesLimit", default: 8388608 }
        text: { $ref: "#/components/schemas/SearchText" }
        limit: { $ref: "#/components/schemas/SearchLimit" }
        scan_limit: { $ref: "#/components/schemas/SearchScanLimit", default: 10000 }
        after: { $ref: "#/components/schemas/NullableUuid", default: null }
        episode_type: { $ref: "#/components/schemas/EpisodeTypeFilter", default: null }
        tag: { type: [string, "null"], default: null }
    LexicalRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, mode, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        mode: { type: string, const: lexical }
        query: { $ref: "#/components/schemas/LexicalQuery" }
    LexicalHit:
      type: object
      additionalProperties: false
      required: [record, score]
      properties:
        record: { $ref: "#/components/schemas/MemoryRecord" }
        score: { type: number, exclusiveMinimum: 0 }
    LexicalPage:
      type: object
      additionalProperties: false
      required:
        - hits
        - next_after
        - scanned_records
        - scanned_bytes
        - corpus_records
        - matched_records
        - dependency_work
        - exhaustive
      properties:
        hits: { type: array, maxItems: 100, items: { $ref: "#/components/schemas/LexicalHit" } }
        next_after: { $ref: "#/components/schemas/NullableUuid" }
        scanned_records: { $ref: "#/components/schemas/Count" }
        scanned_bytes: { $ref: "#/components/schemas/Count" }
        corpus_records: { $ref: "#/components/schemas/Count" }
        matched_records: { $ref: "#/components/schemas/Count" }
        dependency_work: { $ref: "#/components/schemas/DependencyWork" }
        exhaustive: { type: boolean }
    LexicalReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, mode, ranking_version, page, timing]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        mode: { type: string, const: lexical }
        ranking_version: { type: string, const: bm25_v1 }
        page: { $ref: "#/components/schemas/LexicalPage" }
        timing: { $ref: "#/components/schemas/SearchTiming" }

    HybridQuery:
      type: object
      additionalProperties: false
      required: [space, vector, text, ranking_version, limit]
      properties:
        scan_bytes_limit: { $ref: "#/components/schemas/ScanBytesLimit", default: 8388608 }
        space: { $ref: "#/components/schemas/Space" }
        vector: { $ref: "#/components/schemas/Vector" }
        text: { $ref: "#/components/schemas/SearchText" }
        ranking_version: { $ref: "#/components/schemas/HybridVersion" }
        min_score: { $ref: "#/components/schemas/Cosine", description: For the cosine ranking only., default: -1 }
        limit: { $ref: "#/components/schemas/SearchLimit" }
        scan_limit: { $ref: "#/components/schemas/SearchScanLimit", default: 10000 }
        after: { $ref: "#/components/schemas/NullableUuid", default: null }
        episode_type: { $ref: "#/components/schemas/EpisodeTypeFilter", default: null }
        tag: { type: [string, "null"], default: null }
    HybridRequest:
      type: object
      additionalProperties: false
      required: [contract_version, scope, mode, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/ScopeInput" }
        mode: { type: string, const: hybrid }
        query: { $ref: "#/components/schemas/HybridQuery" }
    HybridChannel:
      type: object
      additionalProperties: false
      required: [rank, score, contribution]
      properties:
        rank: { type: integer, minimum: 1, maximum: 100 }
        score: { type: number }
        contribution: { type: number }
    HybridHit:
      type: object
      additionalProperties: false
      required: [record, score, lexical, semantic, embedding]
      properties:
        record: { $ref: "#/components/schemas/MemoryRecord" }
        score: { type: number }
        lexical: { anyOf: [{ $ref: "#/components/schemas/HybridChannel" }, { type: "null" }] }
        semantic: { anyOf: [{ $ref: "#/components/schemas/HybridChannel" }, { type: "null" }] }
        embedding: { anyOf: [{ $ref: "#/components/schemas/EmbeddingReceipt" }, { type: "null" }] }
    HybridPage:
      type: object
      additionalProperties: false
      required:
        - hits
        - ranking
        - rank_constant
        - next_after
        - scanned_records
        - scanned_bytes
        - corpus_records
        - embedded_records
        - embedding_coverage
        - lexical_matches
        - semantic_matches
        - lexical_candidates
        - semantic_candidates
        - candidates_truncated
        - dependency_work
        - exhaustive
      properties:
        hits: { type: array, maxItems: 100, items: { $ref: "#/components/schemas/HybridHit" } }
        ranking: { $ref: "#/components/schemas/RankingProfile" }
        rank_constant: { type: integer, enum: [60, 2] }
        next_after: { $ref: "#/components/schemas/NullableUuid" }
        scanned_records: { $ref: "#/components/schemas/Count" }
        scanned_bytes: { $ref: "#/components/schemas/Count" }
        corpus_records: { $ref: "#/components/schemas/Count" }
        embedded_records: { $ref: "#/components/schemas/Count" }
        embedding_coverage: { type: string, enum: [empty_corpus, missing, complete, partial] }
        lexical_matches: { $ref: "#/components/schemas/Count" }
        semantic_matches: { $ref: "#/components/schemas/Count" }
        lexical_candidates: { $ref: "#/components/schemas/Count" }
        semantic_candidates: { $ref: "#/components/schemas/Count" }
        candidates_truncated: { type: boolean }
        dependency_work: { $ref: "#/components/schemas/DependencyWork" }
        exhaustive: { type: boolean }
    HybridReply:
      type: object
      additionalProperties: false
      required: [contract_version, scope, mode, ranking_version, page, timing]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        scope: { $ref: "#/components/schemas/Scope" }
        mode: { type: string, const: hybrid }
        ranking_version: { $ref: "#/components/schemas/HybridVersion" }
        page: { $ref: "#/components/schemas/HybridPage" }
        timing: { $ref: "#/components/schemas/SearchTiming" }

    RankingProfile:
      type: object
      additionalProperties: false
      required:
        - version
        - method
        - lexical_version
        - semantic_version
        - candidate_limit
        - lexical_weight
        - semantic_weight
        - rank_constant
        - experimental
      properties:
        version: { $ref: "#/components/schemas/HybridVersion" }
        method: { type: string, const: weighted_rrf }
        lexical_version: { type: string, const: bm25_v1 }
        semantic_version: { type: string, const: cosine_exact_v1 }
        candidate_limit: { type: integer, const: 100 }
        lexical_weight: { type: number }
        semantic_weight: { type: number }
        rank_constant: { type: integer }
        experimental: { type: boolean, const: true }
    RankingCatalog:
      type: object
      additionalProperties: false
      required: [contract_version, component_versions, hybrid_profiles, execution_limits]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        component_versions:
          type: object
          additionalProperties: false
          required: [lexical, semantic]
          properties:
            lexical: { type: string, const: bm25_v1 }
            semantic: { type: string, const: cosine_exact_v1 }
        hybrid_profiles: { type: array, items: { $ref: "#/components/schemas/RankingProfile" } }
        execution_limits:
          type: object
          additionalProperties: false
          required:
            - scope
            - max_embedding_dimensions
            - max_scan_bytes
            - max_concurrent_retrievals
            - default_scan_bytes
            - vector_request_body_bytes
          properties:
            scope: { type: string, const: server_instance }
            max_embedding_dimensions: { type: integer, minimum: 1, maximum: 32768 }
            max_scan_bytes: { type: integer, minimum: 8388608, maximum: 268435456 }
            max_concurrent_retrievals: { type: integer, minimum: 1, maximum: 64, description: In each process. }
            default_scan_bytes: { type: integer, const: 8388608 }
            vector_request_body_bytes: { type: integer, const: 2097152 }
