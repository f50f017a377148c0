"""An event in: who is served, storing it once, and catching up on missed ones."""
