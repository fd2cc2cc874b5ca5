"""Runs over an index."""
