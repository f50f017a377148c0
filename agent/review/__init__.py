"""Checking, reviewing and revising a draft."""
