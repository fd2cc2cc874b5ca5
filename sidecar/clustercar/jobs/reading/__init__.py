"""From an index to rows: fields, terms, partitions and changes."""
