"""The methods of `Play`, by kind."""
