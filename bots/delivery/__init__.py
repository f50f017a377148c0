"""Getting cards into a thread: exactly once, cut to size, within rate limits."""
