"""`copydesk eval`: Copydesk against one plain prompt, and its routing and retrieval alone."""
