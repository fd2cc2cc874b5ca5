"""Topics in an index."""
