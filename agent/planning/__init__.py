"""From a request to a brief and a plan."""
