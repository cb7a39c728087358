"""Hostile input, and tests of what comes back, that both the scenarios and the search use."""
