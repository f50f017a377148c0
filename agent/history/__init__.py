"""Channels and threads as sources: which are meant, and what the writer sees of them."""
