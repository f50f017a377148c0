"""How each person and channel likes to write."""
