"""The ways to run a world and a candidate."""
