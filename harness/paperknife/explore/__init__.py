"""Searching for the attacks that no scenario has."""
