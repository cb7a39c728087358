"""Brokers for testing the suite itself: each is the reference with one part replaced."""
