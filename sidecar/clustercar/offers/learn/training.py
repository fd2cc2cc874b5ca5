"""Fitting the model to examples: afresh for the shipped one, and onwards for a catalogue."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.score.columns import COLUMNS, WEIGHED
from clustercar.offers.score.facts import Floats
from clustercar.offers.score.model import (
    FIRST_LAYER,
    SECOND_LAYER,
    USUAL_CAPS,
    Model,
    forward,
    probability,
)

_MOMENTUM, _SLOW_MOMENTUM = 0.9, 0.99
_IMAGINED_EXAMPLES = 2
# Every other unit speaks for a match, and the rest against. That fixes the sign of each weight.
_UNITS = [
    np.array([column.direction for column in COLUMNS]),
    *((-1) ** np.arange(count) for count in (FIRST_LAYER, SECOND_LAYER, 1)),
]
_SIGNS = [np.outer(below, above).astype(np.float32) for below, above in pairwise(_UNITS)]


@dataclass(frozen=True)
class Examples:
    evidence: Floats
    same: Floats
    """The share of the pairs of offers between the two groups that are one product."""
    weight: Floats

    def __len__(self) -> int:
        return len(self.same)

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Examples":
        return Examples(self.evidence[rows], self.same[rows], self.weight[rows])

    @classmethod
    def joined(cls, parts: "list[Examples]") -> "Examples":
        return cls(
            *(
                np.concatenate([getattr(part, name) for part in parts])
                for name in ("evidence", "same", "weight")
            )
        )

    def loss(self, model: Model, wrong: float) -> float:
        """The log loss, if this share of the labels is wrong."""
        said = wrong + (1 - 2 * wrong) * model.probabilities(self.evidence)
        losses = -self.same * np.log(said) - (1 - self.same) * np.log(1 - said)
        return float(np.average(losses, weights=self.weight))


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    rate: float
    pull: float
    """How strongly each weight is drawn back to where it began, or else to 0."""
    to_zero: bool = False
    noise: float = 0
    mislabelled: float = 0
    """The share of labels that are taken to be wrong, so that no absurd one pulls far."""
    is_monotone: bool = True
    """Whether more of a conflict can never raise the probability, nor more agreement lower it."""


def trained(start: Model, examples: Examples, schedule: Schedule, seed: int = 0) -> Model:
    """Adam on the log loss. Rows are drawn by weight, and seldom if a conflict settles them."""
    chance = np.random.default_rng(seed)
    layers = [_for_standard_inputs(start), start.second.copy(), start.last.copy()]
    anchors = [0 * layer if schedule.to_zero else layer.copy() for layer in layers]
    fast, slow = [0 * layer for layer in layers], [0 * layer for layer in layers]
    left = start.left_by_conflicts(examples.evidence).prod(axis=1)
    odds = np.cumsum(examples.weight * left**2, dtype=np.float64)
    for step in range(1, schedule.steps + 1):
        rows = np.searchsorted(odds, np.sort(chance.random(schedule.batch)) * odds[-1])
        inputs = (examples.evidence[rows, :WEIGHED] - start.typical) / start.spread
        if schedule.noise:
            inputs += schedule.noise * chance.standard_normal(inputs.shape, np.float32)
        rate = schedule.rate * min(1, 2 * (1 - step / (schedule.steps + 1)))
        rate *= (1 - _SLOW_MOMENTUM**step) ** 0.5 / (1 - _MOMENTUM**step)
        for at, slope in enumerate(
            _slopes(layers, inputs, examples.same[rows], schedule.mislabelled)
        ):
            slope += schedule.pull * (layers[at] - anchors[at])
            fast[at] += (1 - _MOMENTUM) * (slope - fast[at])
            slow[at] += (1 - _SLOW_MOMENTUM) * (slope * slope - slow[at])
            layers[at] -= rate * fast[at] / (np.sqrt(slow[at]) + 1e-6)
            if schedule.is_monotone:
                layers[at][:-1] *= layers[at][:-1] * _SIGNS[at] >= 0
    first = _for_plain_inputs(layers[0], start)
    return start._replace(first=first, second=layers[1], last=layers[2])


def with_caps_learnt(model: Model, examples: Examples) -> Model:
    """Each cap becomes how often pairs that look alike are one product in spite of its conflict."""
    left = model.left_by_conflicts(examples.evidence)
    by_the_others = left.prod(axis=1, keepdims=True, where=left > 0) / np.where(left > 0, left, 1)
    likeness = probability(model.log_odds(examples.evidence))
    weight = examples.evidence[:, WEIGHED:] ** 2 * by_the_others
    weight *= (likeness * examples.weight / examples.weight.mean())[:, None]
    real, expected = examples.same @ weight, likeness @ weight
    caps = (real + _IMAGINED_EXAMPLES * USUAL_CAPS) / (expected + _IMAGINED_EXAMPLES)
    return model._replace(caps=(caps.clip(max=1) * (USUAL_CAPS > 0)).astype(np.float32))


def _for_standard_inputs(model: Model) -> Floats:
    weights = model.first[:-1]
    return np.vstack([weights * model.spread[:, None], model.first[-1] + model.typical @ weights])


def _slopes(layers: list[Floats], inputs: Floats, same: Floats, wrong: float) -> list[Floats]:
    first, second, log_odds = forward(layers, inputs)
    chance = probability(log_odds)
    error = (chance - same[:, None]) / np.float32(len(same))
    if wrong:
        said = wrong + (1 - 2 * wrong) * chance
        error = (said - same[:, None]) / np.float32(len(same))
        error *= (1 - 2 * wrong) * chance * (1 - chance) / (said * (1 - said))
    slopes = []
    for layer, below in zip(layers[::-1], (second, first, inputs), strict=True):
        slopes.append(np.vstack([below.T @ error, error.sum(axis=0)]))
        if below is not inputs:
            error = (error @ layer[:-1].T) * (below > 0)
    return slopes[::-1]


def untrained(examples: Examples, seed: int = 0) -> Model:
    """Random weights of the right signs, for evidence like this."""
    chance = np.random.default_rng(seed)
    layers = []
    for signs in _SIGNS:
        weights = chance.normal(0, len(signs) ** -0.5, signs.shape)
        weights = np.where(signs == 0, weights, abs(weights) * signs / 2)
        layers.append(np.vstack([weights, np.zeros(signs.shape[1])]).astype(np.float32))
    typical, spread = (
        examples.evidence[:, :WEIGHED].mean(axis=0, dtype=np.float64),
        examples.evidence[::7, :WEIGHED].std(axis=0) + 0.05,
    )
    model = Model(layers[0], layers[1], layers[2], typical.astype(np.float32), spread)
    return model._replace(first=_for_plain_inputs(layers[0], model))


def _for_plain_inputs(layer: Floats, model: Model) -> Floats:
    weights = layer[:-1] / model.spread[:, None]
    return np.vstack([weights, layer[-1] - model.typical @ weights])
