"""The suite, tested against the built-in faulty and correct brokers."""
