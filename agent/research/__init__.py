"""Research: taking in sources, and finding in them what an article needs."""
