"""Judging an assistant's host application: its configuration, its driver, and playing its model."""
