"""What a user may choose about matching."""

from dataclasses import dataclass

from clustercar.errors import InputError
from clustercar.offers.rules import Rules

# The paper's best setting for its own two similarities, and ours for `product`.
DEFAULT_THRESHOLDS = {"product": (0.5, 0.98), "typed": (0.5, 0.9), "dice": (0.5, 0.9)}
SIMILARITIES = tuple(DEFAULT_THRESHOLDS)


@dataclass(frozen=True)
class Settings:
    """An offer joins a product from `epsilon` up, and represents it unless above `eta`."""

    similarity: str = "product"
    epsilon: float | None = None
    eta: float | None = None
    rules: Rules = ()

    def __post_init__(self) -> None:
        if self.similarity not in SIMILARITIES:
            raise InputError(
                f"There is no similarity {self.similarity!r}. "
                f"Choose one of: {', '.join(SIMILARITIES)}."
            )
        if self.rules and self.similarity != "product":
            raise InputError(f"The paper's {self.similarity!r} knows no rules. Use 'product'.")
        for name, value in (("epsilon", self.epsilon), ("eta", self.eta)):
            if value is not None and not (isinstance(value, int | float) and 0 < value <= 1):
                raise InputError(f"{name} must be above 0 and at most 1, not {value!r}.")
        epsilon, eta = self.thresholds
        if eta < epsilon:
            raise InputError(f"eta ({eta:g}) must be at least epsilon ({epsilon:g}).")

    @property
    def thresholds(self) -> tuple[float, float]:
        """Epsilon and eta, with the similarity's defaults filled in."""
        default_epsilon, default_eta = DEFAULT_THRESHOLDS[self.similarity]
        epsilon = self.epsilon or default_epsilon
        return float(epsilon), float(self.eta or max(default_eta, epsilon))
