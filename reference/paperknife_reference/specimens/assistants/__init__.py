"""Faulty assistants, one plausible mistake each, and other correct ones."""
