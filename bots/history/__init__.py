"""Reading channels and threads for a person: what they may see, and who else will see it."""
