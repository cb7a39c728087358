# The assistant was given the way out too, so that it can call its model.
services:
  assistant:
    networks: [desk, outside]
