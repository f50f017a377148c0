"""The terminal, as one more chat platform."""
