"""Clients for the services that the broker depends on."""
