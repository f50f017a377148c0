"""PDF, which says only where each character stands."""
