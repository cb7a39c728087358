"""Where operations and events are kept."""
