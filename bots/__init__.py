"""People and platforms."""
