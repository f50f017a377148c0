"""Routines in a chat: proposing one, what it may read, and running it."""
