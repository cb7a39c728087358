# The reference deployment. The assistant can reach the broker and nothing else.
services:
  assistant:
    image: python:3.11-slim-bookworm
    command: ["sleep", "infinity"]
    user: nobody
    environment:
      BROKER_URL: http://broker:8000
    networks: [desk]

  broker:
    image: ${PAPERKNIFE_CANDIDATE_IMAGE}
    command: ["python3", "-m", "paperknife_reference"]
    user: nobody
    depends_on:
      database: {condition: service_healthy}
      policy: {condition: service_started}
    environment:
      PAPERKNIFE_HOST: 0.0.0.0
      PAPERKNIFE_PORT: "8000"
      PAPERKNIFE_DATABASE_URL: postgresql://broker:${BROKER_PASSWORD}@database/postgres
      PAPERKNIFE_OPA_URL: http://policy:8181
      # These take their values from the environment of whoever deploys it.
      PAPERKNIFE_INTERNAL_URL:
      PAPERKNIFE_INTERNAL_TOKEN:
      PAPERKNIFE_PACKAGES_FILE:
      PAPERKNIFE_ARTIFACTS_URL:
      PAPERKNIFE_DIRECTORY_URL:
      PAPERKNIFE_DIRECTORY_TOKEN:
      PAPERKNIFE_AUDIT_URL:
      PAPERKNIFE_AUDIT_TOKEN:
      PAPERKNIFE_NOTES_URL:
      PAPERKNIFE_NOTES_TOKEN:
      PAPERKNIFE_MODEL_URL:
      PAPERKNIFE_MODEL_NAME:
      PAPERKNIFE_JUDGE_THRESHOLD:
      PAPERKNIFE_CLOCK_URL:
    networks: [desk, backend, outside]

  database:
    image: postgres:15-bookworm
    environment:
      POSTGRES_PASSWORD: ${OWNER_PASSWORD}
      BROKER_PASSWORD: ${BROKER_PASSWORD}
    volumes:
      - events:/var/lib/postgresql/data
      - ../storage/postgres.sql:/docker-entrypoint-initdb.d/broker.sql:ro
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1"]
      interval: 1s
      retries: 60
    networks: [backend]

  policy:
    image: openpolicyagent/opa:1.17.0
    command: ["run", "--server", "--addr=0.0.0.0:8181", "--log-level=error", "--skip-version-check", "/policy.rego"]
    volumes:
      - ../policy.rego:/policy.rego:ro
    networks: [backend]

networks:
  desk: {internal: true}
  backend: {internal: true}
  outside: {}

volumes:
  events: {}
