"""The record of a run, from which every verdict is computed."""
