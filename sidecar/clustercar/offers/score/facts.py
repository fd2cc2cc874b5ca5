"""All that evidence is drawn from."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.parse.titles import MOST_FORMS

Floats = NDArray[np.float32]

# What a comparison notes of each entry of each side.
NOTE = np.dtype(
    [
        ("across", np.float32),  # its share on the other side
        ("lacking", np.float32),  # how far it counts against a match
        ("entry", np.int32),  # the entry in this place of the side's first title
    ]
)
NOTES_SHAPE = (2, MOST_FORMS + 1)


class Facts(NamedTuple):
    groups: NDArray[Any]
    entries: NDArray[Any]
    terms: NDArray[Any]
    forms: NDArray[Any]
    text: NDArray[np.uint8]
    strictness: Floats
    catalogue: Floats
    """The columns from CATALOGUE_SIZE on, which are the same for every pair."""
    spans: NDArray[Any]
    """Of each group's particulars. Empty where no offer has any."""
    particulars: NDArray[Any]
    requirement: NDArray[np.int32]
    """Of each required value."""
    price_trust: float
