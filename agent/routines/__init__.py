"""Requests that recur: reading one, and working out when it is due."""
