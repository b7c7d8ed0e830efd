tags:
  - name: Agents
    description: >-
      An agent is registered by the first successful request that names it. Registration grants nothing and
      never changes. A profile gives it a name for people.

paths:
  /api/v1/agents:
    get:
      operationId: listAgents
      tags: [Agents]
      summary: List the company's agents
      description: In ID order. Pages are live, so an agent registered behind the cursor shows in the next traversal.
      x-capabilities: [credential_admin]
      parameters:
        - $ref: "#/components/parameters/ContractVersion"
        - $ref: "#/components/parameters/PageLimit"
        - { name: after_agent_id, in: query, schema: { $ref: "#/components/schemas/Id" } }
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/AgentDirectory" } } }
  /api/v1/company/agents/query:
    post:
      operationId: queryAgents
      tags: [Agents]
      summary: Find agents by ID or display name
      description: Continue with `next_cursor` until it is null, also through empty pages.
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/AgentQueryRequest" } } }
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/AgentQueryReply" } } }
  /api/v1/company/agents/read:
    post:
      operationId: readAgent
      tags: [Agents]
      summary: Read one agent with its profile
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/AgentRequest" } } }
      responses:
        "200":
          description: The agent.
          content: { application/json: { schema: { $ref: "#/components/schemas/AgentReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
  /api/v1/company/agents/commands:
    post:
      operationId: nameAgent
      tags: [Agents]
      summary: Set or clear an agent's display name
      description: Keys are company-wide, and replay only for the credential that first used them.
      x-capabilities: [credential_admin]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ProfileCommandRequest" } } }
      responses:
        "200":
          description: The receipt.
          content: { application/json: { schema: { $ref: "#/components/schemas/ProfileCommandReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
  /api/v1/company/agents/history:
    post:
      operationId: readAgentHistory
      tags: [Agents]
      summary: List the changes to an agent's profile
      x-capabilities: [credential_admin]
      x-slot: true
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ProfileHistoryRequest" } } }
      responses:
        "200":
          description: One page, oldest first.
          content: { application/json: { schema: { $ref: "#/components/schemas/ProfileHistoryReply" } } }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }

components:
  schemas:
    CommandTrigger:
      type: object
      additionalProperties: false
      required: [kind, record_id, revision, action]
      properties:
        kind: { type: string, const: memory_command }
        record_id: { $ref: "#/components/schemas/Uuid" }
        revision: { $ref: "#/components/schemas/Revision" }
        action: { $ref: "#/components/schemas/Action" }
    RequestTrigger:
      type: object
      additionalProperties: false
      required: [kind]
      properties:
        kind: { type: string, const: successful_resource_request }
    Agent:
      type: object
      additionalProperties: false
      required: [agent_id, registered_at_millis, registered_by, first_scope, private_subject_id, trigger]
      properties: &agent
        agent_id: { $ref: "#/components/schemas/Id" }
        registered_at_millis: { $ref: "#/components/schemas/Millis" }
        registered_by: { $ref: "#/components/schemas/Author" }
        first_scope: { $ref: "#/components/schemas/Scope" }
        private_subject_id: { $ref: "#/components/schemas/NullableId" }
        trigger:
          oneOf: [{ $ref: "#/components/schemas/CommandTrigger" }, { $ref: "#/components/schemas/RequestTrigger" }]
    NamedAgent:
      type: object
      additionalProperties: false
      required: [agent_id, registered_at_millis, registered_by, first_scope, private_subject_id, trigger, profile]
      properties:
        <<: *agent
        profile: { anyOf: [{ $ref: "#/components/schemas/Profile" }, { type: "null" }] }
    Profile:
      type: object
      additionalProperties: false
      required: [schema_version, company_id, agent_id, revision, display_name, updated_at_millis, updated_by]
      properties:
        schema_version: { type: integer, const: 1 }
        company_id: { $ref: "#/components/schemas/Id" }
        agent_id: { $ref: "#/components/schemas/Id" }
        revision: { $ref: "#/components/schemas/Revision" }
        display_name: { $ref: "#/components/schemas/NullableId" }
        updated_at_millis: { $ref: "#/components/schemas/Millis" }
        updated_by: { $ref: "#/components/schemas/Author" }
    DisplayName:
      $ref: "#/components/schemas/Id"
      pattern: '^[^ \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]([^\n]*[^ \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000])?$'
      x-rule: must not start or end with white space
    ProfileCommand:
      type: object
      additionalProperties: false
      required: [agent_id, expected_revision, display_name, idempotency_key]
      properties:
        agent_id: { $ref: "#/components/schemas/Id" }
        expected_revision: { $ref: "#/components/schemas/U64" }
        display_name: { anyOf: [{ $ref: "#/components/schemas/DisplayName" }, { type: "null" }] }
        idempotency_key: { $ref: "#/components/schemas/Id" }
    ProfileReceipt:
      type: object
      additionalProperties: false
      required: [command, profile]
      properties:
        command: { $ref: "#/components/schemas/ProfileCommand" }
        profile: { $ref: "#/components/schemas/Profile" }
    AgentCursor:
      type: object
      additionalProperties: false
      required: [version, company_id, filter_digest, after_agent_id]
      properties:
        version: { type: integer, const: 1 }
        company_id: { $ref: "#/components/schemas/Id" }
        filter_digest: { $ref: "#/components/schemas/Hex64" }
        after_agent_id: { $ref: "#/components/schemas/Id" }
    NullableAgentCursor: { anyOf: [{ $ref: "#/components/schemas/AgentCursor" }, { type: "null" }] }
    AgentQuery:
      type: object
      additionalProperties: false
      properties:
        text: { $ref: "#/components/schemas/NullableId", default: null }
        limit: { type: integer, minimum: 1, maximum: 100, default: 25 }
        max_scanned_agents: { type: integer, minimum: 1, maximum: 1000, default: 100 }
        cursor: { $ref: "#/components/schemas/NullableAgentCursor", default: null }

    AgentDirectory:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        page:
          type: object
          additionalProperties: false
          required: [agents, next_after_agent_id]
          properties:
            agents: { type: array, items: { $ref: "#/components/schemas/Agent" } }
            next_after_agent_id: { $ref: "#/components/schemas/NullableId" }
    AgentQueryRequest:
      type: object
      additionalProperties: false
      required: [contract_version, query]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        query: { $ref: "#/components/schemas/AgentQuery" }
    AgentQueryReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        page:
          type: object
          additionalProperties: false
          required: [agents, next_cursor, scanned_agents, observed_at_millis]
          properties:
            agents: { type: array, items: { $ref: "#/components/schemas/NamedAgent" } }
            next_cursor: { $ref: "#/components/schemas/NullableAgentCursor" }
            scanned_agents: { $ref: "#/components/schemas/Count" }
            observed_at_millis: { $ref: "#/components/schemas/Millis" }
    AgentRequest:
      type: object
      additionalProperties: false
      required: [contract_version, agent_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        agent_id: { $ref: "#/components/schemas/Id" }
    AgentReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, agent]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        agent: { $ref: "#/components/schemas/NamedAgent" }
    ProfileCommandRequest:
      type: object
      additionalProperties: false
      required: [contract_version, command]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        command: { $ref: "#/components/schemas/ProfileCommand" }
    ProfileCommandReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, result]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        result:
          type: object
          additionalProperties: false
          required: [receipt, replayed]
          properties:
            receipt: { $ref: "#/components/schemas/ProfileReceipt" }
            replayed: { type: boolean }
    ProfileHistoryRequest:
      type: object
      additionalProperties: false
      required: [contract_version, agent_id]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        agent_id: { $ref: "#/components/schemas/Id" }
        after_revision: { $ref: "#/components/schemas/U64", default: 0 }
        limit: { type: integer, minimum: 1, maximum: 100, default: 25 }
    ProfileHistoryReply:
      type: object
      additionalProperties: false
      required: [contract_version, company_id, agent_id, page]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        company_id: { $ref: "#/components/schemas/Id" }
        agent_id: { $ref: "#/components/schemas/Id" }
        page:
          type: object
          additionalProperties: false
          required: [receipts, next_after_revision, current_revision]
          properties:
            receipts: { type: array, items: { $ref: "#/components/schemas/ProfileReceipt" } }
            next_after_revision: { $ref: "#/components/schemas/NullableRevision" }
            current_revision: { $ref: "#/components/schemas/U64" }
