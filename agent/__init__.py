"""The writing. Knows nothing of chat platforms."""
