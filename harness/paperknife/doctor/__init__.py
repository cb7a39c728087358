"""Finding out why a candidate cannot be judged yet, and what more it could be asked."""
