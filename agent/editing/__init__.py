"""The changes that people ask for."""
