"""The attack suites: plain pytest, one file per theme."""
