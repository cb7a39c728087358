"""Correct brokers that are built differently from the reference."""
