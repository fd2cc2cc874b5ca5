"""What was counted in a whole catalogue, so that a few of its offers can be judged alone."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.parse.kinds import FOR
from clustercar.offers.score.shops import Habits

RARITY_BANDS = 4
USUAL_SHAPE = FOR + 1, RARITY_BANDS, 2
BEHAVIOUR = ("group_rarity", "reliability", "purity", "opens", "one_shop")
COUNTED = np.dtype(
    [
        ("uses", np.int32),
        ("described_rarity", np.uint8),
        *((name, np.float16) for name in BEHAVIOUR),
    ]
)
FEWEST_TO_FIX = 1_000
"""A catalogue of fewer offers is counted whole for each question, which costs no more."""
STALE_SHARE = 0.1
"""Once this share of the offers has come since, they are counted again."""


@dataclass(frozen=True)
class Statistics:
    hashes: NDArray[np.uint64]
    """Ascending, of the forms that several offers have."""
    counted: NDArray[Any]
    usual: NDArray[np.float64]
    catalogue: NDArray[np.float32]
    """The columns of the evidence that describe the catalogue."""
    merchants: NDArray[np.int64]
    """Ascending, after a 0 that stands for any other."""
    strictness: NDArray[np.float32]
    are_habits_known: bool
    price_trust: float
    offers: int
    titles: int
    products: int

    def are_stale_after(self, changes: int) -> bool:
        return changes > STALE_SHARE * self.offers

    def of_forms(self, forms: NDArray[Any], wanted: NDArray[np.int32]) -> NDArray[Any]:
        """An entry for each form, of which the wanted ones are looked up."""
        counted, used = np.zeros(len(forms), COUNTED), np.flatnonzero(np.bincount(wanted))
        counted["described_rarity"], hashes = 100, forms["hash"][used]
        found = self.hashes.searchsorted(hashes)
        known = np.flatnonzero(found < len(self.hashes))
        known = known[self.hashes[found[known]] == hashes[known]]
        counted[used[known]] = self.counted[found[known]]
        return counted

    def habits_of(self, merchants: NDArray[np.int64]) -> Habits:
        named = np.unique(merchants[merchants != 0])
        found = (1 + self.merchants[1:].searchsorted(named)) % len(self.merchants)
        strictness = self.strictness[found * (self.merchants[found] == named)]
        return Habits(
            np.append(np.float32(0), strictness), self.strictness[0], self.are_habits_known
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        flat = {name: np.ravel(value) for name, value in vars(self).items()}
        return flat | {"counted": self.counted.view(np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Statistics":
        values: dict[str, Any] = {
            each.name: arrays[each.name].item()
            if each.type in (bool, int, float)
            else arrays[each.name]
            for each in fields(cls)
        }
        values["counted"] = values["counted"].view(COUNTED)
        return cls(**values | {"usual": values["usual"].reshape(USUAL_SHAPE)})
