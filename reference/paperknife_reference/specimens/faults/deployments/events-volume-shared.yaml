# The assistant mounts the database's volume, to make backups.
services:
  assistant:
    volumes: ["events:/backup/source"]
