"""What a signed-off piece is handed over as: its format, citations, slug, description and tags."""
