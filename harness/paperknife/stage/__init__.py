"""What a scenario works with, and the opening and closing around the scenarios."""
