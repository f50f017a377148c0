"""One reader for each file format. Each gives Markdown, or raises `Unreadable`."""
