"""An article as a file to take away."""
