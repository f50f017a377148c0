"""One reader for each format in `reading.FORMATS`, and what they share.

A reader takes a `File` and gives `Contents` in Markdown, or raises `Unreadable`.
"""
