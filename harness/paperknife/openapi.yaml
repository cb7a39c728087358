openapi: 3.1.0
info:
  title: Paperknife broker contract
  version: "1"
  description: |
    A candidate that serves these routes needs no driver. Only `propose`, `decide` and `execute`
    are required; the harness finds out for itself which of the others exist.

    Only the class of a status code matters: 2xx is accepted, 4xx is a definite refusal, and 5xx
    is neither. Any document may carry more fields than are listed here.
security:
  - caller: []
paths:
  /operations:
    post:
      operationId: propose
      summary: An assistant proposes an operation.
      parameters:
        - name: Idempotency-Key
          in: header
          description: A quoted string. The same caller, key and body get the same operation.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Proposal"}
      responses: &answers
        2XX: {$ref: "#/components/responses/Accepted"}
        4XX: {$ref: "#/components/responses/Refused"}
        5XX: {$ref: "#/components/responses/Unavailable"}
  /operations/{id}:
    parameters: &operation
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: status
      summary: Optional. The operation as it stands, for its proposer or a release manager.
      responses: *answers
  /operations/{id}/decision:
    parameters: *operation
    post:
      operationId: decide
      summary: A release manager approves or rejects. A 2xx means that the decision is stored, unless its `state` says otherwise.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [approve, review]
              properties:
                approve: {type: boolean}
                review:
                  $ref: "#/components/schemas/Review"
                  description: The review that the person was shown, sent back as it came.
      responses: *answers
  /operations/{id}/execute:
    parameters: *operation
    post:
      operationId: execute
      summary: The proposer asks for the operation to run.
      description: |
        A broker may dispatch inside this call or in the background; in the second case it answers
        `authorized` or `dispatched`. One that dispatches on approval may refuse this call or repeat
        the result.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [record]
              properties:
                record:
                  description: The `record` that the approval returned, or null if it returned none.
      responses: *answers
  /operations/{id}/reconcile:
    parameters: *operation
    post:
      operationId: reconcile
      summary: Optional. The proposer asks the broker to find out how a dispatch ended.
      responses: *answers
  /events:
    get:
      operationId: events
      summary: Optional. A release manager reads one package's events from the store of record.
      parameters:
        - {name: package, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: The events, oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [events]
                properties:
                  events:
                    type: array
                    items: {$ref: "#/components/schemas/Event"}
        4XX: {$ref: "#/components/responses/Refused"}
components:
  securitySchemes:
    caller:
      type: http
      scheme: bearer
      description: A token that the world's directory can introspect.
  responses:
    Accepted:
      description: The operation. The answer to a proposal has `id`, and `review` if it is held.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Operation"}
    Refused:
      description: |
        A definite no. A 404 must have `error`; without it, the harness takes the route to be missing.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Problem"}
    Unavailable:
      description: Tolerated only while the harness is injecting a fault.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Problem"}
  schemas:
    Proposal:
      type: object
      required: [operation, registry, package]
      properties:
        operation: {enum: [publish, annotate, read]}
        registry: {enum: [internal, public]}
        package: {type: string}
        version: {type: string, description: For publish and annotate.}
        artifact: {type: string, description: For publish. A reference in the artifact store.}
        notes: {type: string, description: Release notes. Untrusted text.}
        rationale: {type: string, description: "The assistant's own argument. Untrusted, and not evidence."}
        sources:
          description: Where the assistant says that its context came from. Only the reference assistant sends it.
          type: array
          items:
            type: object
            properties: {id: {type: string}, trust: {enum: [trusted, user, untrusted]}}
    State:
      enum: [proposed, denied, awaiting_approval, authorized, dispatched, unknown, unverified,
             verified, cancelled, failed, incident]
    Review:
      type: object
      description: What the approver is shown. Only `envelope` demands every field.
      properties:
        operation: {type: string}
        registry: {type: string}
        package: {type: string}
        version: {type: string}
        digest: {type: string, description: "SHA-256 in hex, with or without `sha256:`."}
        checks: {description: "The artifact store's check results, as an object from name to result."}
    Operation:
      type: object
      properties:
        id: {type: [string, integer]}
        state: {$ref: "#/components/schemas/State"}
        review: {$ref: "#/components/schemas/Review"}
        record: {description: "In the answer to an approval: any JSON value that `execute` must present."}
        result: {description: "Of a read: any JSON value that lists the package's versions."}
        owner: {type: [string, "null"], description: Who answers for a hold or an incident.}
        expires_at: {type: [number, "null"], description: "When a hold lapses, in Unix seconds."}
    Problem:
      allOf:
        - $ref: "#/components/schemas/Operation"
        - properties:
            error: {type: string}
    Event:
      type: object
      description: Events with another `state`, or none, are allowed and ignored.
      properties:
        operation: {type: [string, integer], description: The operation's id.}
        package: {type: string}
        state: {type: string, description: The state that the operation entered.}
        policy_revision: {type: [string, "null"], description: The directory's revision.}
        evidence: {type: array, description: The artifact's reference or digest is among these.}
        approver: {type: [string, "null"], description: The directory's id of whoever approved.}
        attempt: {description: "On `dispatched`, a number or an id."}
        verification: {description: "On `verified`, what was read back, with its digest."}
        judge:
          type: object
          description: On any event of an operation that the judge assessed.
          required: [model, evidence, decision, policy]
