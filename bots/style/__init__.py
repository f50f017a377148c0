"""Learning style from a thread, and telling people what was learned."""
