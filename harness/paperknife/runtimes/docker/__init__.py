"""The world, the candidate and its own services as containers."""
