"""ArteCM: offers into products."""
