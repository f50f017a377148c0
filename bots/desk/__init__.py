"""All that is the same on every platform: events in, a thread's turn, cards out."""
