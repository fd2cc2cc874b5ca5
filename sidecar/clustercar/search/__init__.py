"""One search through the sidecar."""
