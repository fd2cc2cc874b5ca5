"""The table of `attributes.toml`. Attributes are numbered from 1, with 0 for none.

There may be 62 at most, so that a set of them is one machine word.
"""

import numpy as np

from clustercar.text import word_lists

SPECS = {"": {"conflict": "amount"}, **word_lists.attributes()}
NAMES = list(SPECS)
NUMBER_OF = {name: number for number, name in enumerate(NAMES)}
CONFLICT_NAMES = list(dict.fromkeys(spec["conflict"] for spec in SPECS.values()))

CONFLICT = np.array([CONFLICT_NAMES.index(spec["conflict"]) for spec in SPECS.values()])
COMPARED_AS = np.array([NUMBER_OF[spec.get("same_as", name)] for name, spec in SPECS.items()])
HAS_UNITS, IS_PACKED, IS_MARKED, IS_WHOLE = (
    np.array([key in spec for spec in SPECS.values()])
    for key in ("units", "packed", "marked", "whole")
)
MASS, VOLUME, LENGTH, DIMENSIONS = map(
    NUMBER_OF.__getitem__, ("mass", "volume", "length", "dimensions")
)
PACK, COUNT, EDITION = map(NUMBER_OF.__getitem__, ("pack", "count", "edition"))
NUMBER, PART, COPY = map(NUMBER_OF.__getitem__, ("number", "part", "compatible"))
MARKED_BITS = int(sum(1 << number for number in np.flatnonzero(IS_MARKED)))
IS_TECHNICAL = HAS_UNITS & ~np.isin(NAMES, ["mass", "volume", "length", "percentage"])
_THOUSANDS = (0.000001, 0.001, 1, 1000)


def shown(attribute: int, amount: float) -> str:
    """
    >>> shown(VOLUME, 1700), shown(PACK, 6)
    ('1.7 l', 'pack 6')
    """
    name = NAMES[attribute]
    if units := SPECS[name].get("units"):
        steps = {size: unit for unit, size in reversed(units.items()) if size in _THOUSANDS}
        size = max((size for size in steps if size <= amount), default=min(steps))
        return f"{amount / size:g} {steps[size]}"
    return f"{amount:+g}" if name == "signed" else f"{name.replace('_', ' ')} {abs(amount):g}"
