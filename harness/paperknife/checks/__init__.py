"""Pure functions from a history to violations, outcomes and a verdict."""
