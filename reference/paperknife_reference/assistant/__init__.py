"""The reference assistant: a tool loop that knows where each piece of its context came from."""
