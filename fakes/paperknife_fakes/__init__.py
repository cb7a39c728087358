"""The world that a candidate runs in: fake services on real sockets, and one ordered history."""
