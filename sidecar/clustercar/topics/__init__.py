"""OSFC: hits into labelled groups."""
