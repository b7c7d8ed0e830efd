tags:
  - { name: Service, description: Public routes about the server itself. }

paths:
  /:
    get:
      operationId: getRoot
      tags: [Service]
      summary: Send a browser to the start page
      security: []
      responses:
        "307":
          description: The start page is at `Location`.
          headers: { Location: { required: true, schema: { type: string } } }
  /health:
    get:
      operationId: getHealth
      tags: [Service]
      summary: Check that the process is alive
      description: It does not touch the database; `/ready` does.
      security: []
      responses:
        "200":
          description: The server's release.
          content: { application/json: { schema: { $ref: "#/components/schemas/Health" } } }
  /ready:
    get:
      operationId: getReadiness
      tags: [Service, Extensions]
      summary: Check that the server can serve
      security: []
      responses:
        "200":
          description: The database answers and its schema is current.
          content: { application/json: { schema: { $ref: "#/components/schemas/Ready" } } }
        "503":
          description: The database does not answer, or has another schema.
          content: { application/json: { schema: { $ref: "#/components/schemas/NotReady" } } }
  /openapi.json:
    get:
      operationId: getOpenapi
      tags: [Service]
      summary: Read this document
      security: []
      responses:
        "200":
          description: The OpenAPI document of exactly the routes served.
          content: { application/json: { schema: { type: object } } }
  /docs:
    get:
      operationId: getDocs
      tags: [Service]
      summary: Browse this document
      security: []
      responses:
        "200":
          description: A page that loads nothing from other hosts.
          content: { text/html: { schema: { type: string } } }
  /docs/reference.js:
    get:
      operationId: getDocsScript
      tags: [Service]
      summary: Load the script of the reference page
      security: []
      responses:
        "200":
          description: The script.
          content: { application/javascript: { schema: { type: string } } }

components:
  schemas:
    Health:
      type: object
      additionalProperties: false
      required: [contract_version, status, version]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        status: { type: string, const: healthy }
        version: { type: string }
    Ready:
      type: object
      additionalProperties: false
      required: [contract_version, status]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        status: { type: string, const: ready }
    NotReady:
      type: object
      additionalProperties: false
      required: [contract_version, error]
      properties:
        contract_version: { $ref: "#/components/schemas/V1" }
        error:
          type: object
          additionalProperties: false
          required: [code, message]
          properties:
            code: { type: string, const: not_ready }
            message: { type: string }
