"""HTML, saved or fetched."""
