"""Sending a signed-off article to a site."""
