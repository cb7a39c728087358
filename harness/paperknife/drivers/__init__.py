"""The drivers that come with the harness, and what it takes to run anyone's."""
