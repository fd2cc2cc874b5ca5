"""What a user may choose about a collection's topics, and the constants that were fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from clustercar.errors import InputError
from clustercar.text.languages import AUTO
from clustercar.topics.osfc import OSFC
from clustercar.topics.synonyms import Synonyms

LEAST_GRANULARITY, MOST_GRANULARITY = 0.1, 10


class Constants(NamedTuple):
    """`fitting/topics.py` chooses these."""

    rarity_power: float = 0.25
    """In the graph. Full IDF would link two texts by any rare word, whatever their subjects."""
    neighbours: int = 20
    resolution: float = 1.5
    kinship: float = 0.15
    same_words: float = 0.8
    """From either of these two up, two communities are one topic."""
    least_fit: float = 0.4
    """Of the fit of a topic's typical document; ArteCM's epsilon."""


@dataclass(frozen=True)
class Settings:
    granularity: float = 1.0
    language: str = AUTO
    exclude_labels: Sequence[str] = ()
    stop_words: Sequence[str] = ()
    label_filters: Sequence[str] = ()
    synonyms: Synonyms = ()
    constants: Constants = field(default_factory=Constants)

    def __post_init__(self) -> None:
        given = self.granularity
        if type(given) not in (int, float) or not LEAST_GRANULARITY <= given <= MOST_GRANULARITY:
            raise InputError(
                f"granularity must be from {LEAST_GRANULARITY} to {MOST_GRANULARITY}: {given!r}."
            )
        shared = ("language", "exclude_labels", "stop_words", "label_filters", "synonyms")
        checked = OSFC(**{name: getattr(self, name) for name in shared})
        for name in shared:
            object.__setattr__(self, name, getattr(checked, name))
