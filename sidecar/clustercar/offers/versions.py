"""Which code made a catalogue. Raise a number with any change that can change its products."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Versions:
    analyzer: int
    """Text into terms: `analyzers/offer.json`."""
    parser: int
    """Terms into codes and amounts, and identifiers and merchants into keys."""
    model: int
    """Evidence into scores."""


CURRENT_VERSIONS = Versions(analyzer=1, parser=3, model=3)
