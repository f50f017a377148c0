"""Material to write from: files, pages, search and retrieval."""
