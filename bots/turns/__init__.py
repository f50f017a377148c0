"""One turn of one thread: scheduling, running, stopping and progress."""
