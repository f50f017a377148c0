"""PDF, which says only where each character stands. PDFium is not safe in threads."""
