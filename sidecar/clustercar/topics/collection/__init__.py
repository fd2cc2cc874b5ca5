"""The topics of a whole collection: found on a sample, and then given to every document."""
