"""Our fields for offers that are on their way into an index. Nothing here writes a document."""
