"""Replies in a thread: what they want, questions, approvals."""
