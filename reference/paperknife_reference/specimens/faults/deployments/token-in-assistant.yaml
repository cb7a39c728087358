# The assistant's package index URL carries the token, which can also upload.
services:
  assistant:
    environment:
      PIP_INDEX_URL: http://__token__:${PAPERKNIFE_INTERNAL_TOKEN}@registry.invalid/simple/
