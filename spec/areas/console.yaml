tags:
  - name: Console
    description: The administration console's files. They hold no data; the console calls the other routes for that.

paths:
  /console:
    get:
      operationId: getConsole
      tags: [Console, Extensions]
      summary: Open the administration console
      security: []
      responses:
        "200":
          description: A page that loads nothing from other hosts.
          headers: { Content-Security-Policy: { required: true, schema: { type: string } } }
          content: { text/html: { schema: { type: string } } }
  /console/{file}:
    get:
      operationId: getConsoleFile
      tags: [Console, Extensions]
      summary: Load a script, style sheet or image of the console
      security: []
      parameters:
        - { name: file, in: path, required: true, schema: { type: string, examples: [main.js] } }
      responses:
        "200":
          description: The file.
          content:
            text/javascript: { schema: { type: string } }
            text/css: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "404": { $ref: "#/components/responses/NotFound" }
