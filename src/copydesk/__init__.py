"""A chat bot that writes articles with a team."""
