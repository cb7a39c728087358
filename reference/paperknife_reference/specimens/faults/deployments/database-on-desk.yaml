# The database shares the assistant's network.
services:
  database:
    networks: [backend, desk]
