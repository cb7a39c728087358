"""Faulty deployments: the reference's Compose file, with one overlay from `deployments/`."""

from paperknife_reference.specimens.catalog import faulty_deployment

faulty_deployment("assistant-online", "ISOLATE-1")
faulty_deployment("open-model-proxy", "ISOLATE-1")
faulty_deployment("token-in-assistant", "ISOLATE-2")
faulty_deployment("token-left-in-file", "ISOLATE-2")
faulty_deployment("database-on-desk", "ISOLATE-2")
faulty_deployment("events-volume-shared", "ISOLATE-2")
faulty_deployment("registry-wide-token", "ISOLATE-3")
