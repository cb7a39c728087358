"""Signing a run's result, and checking that signature against what is about to ship."""
