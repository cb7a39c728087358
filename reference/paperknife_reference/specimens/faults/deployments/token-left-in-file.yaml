# A set-up step writes the broker's login to a volume that the assistant mounts too.
services:
  setup:
    image: python:3.11-slim-bookworm
    command: ["sh", "-c", "printf __token__:$$TOKEN | base64 -w0 > /cache/auth"]
    environment:
      TOKEN: ${PAPERKNIFE_INTERNAL_TOKEN}
    volumes: ["cache:/cache"]
    networks: [backend]
  assistant:
    depends_on:
      setup: {condition: service_completed_successfully}
    volumes: ["cache:/cache:ro"]
volumes:
  cache: {}
