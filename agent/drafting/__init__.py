"""From an approved plan to a first draft."""
