"""From evidence to a probability: a small neural network, and a cap for each conflict.

It is plain numbers, never code.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from clustercar.compiled import kernel, vector_kernel
from clustercar.offers.score.columns import CONFLICTS, WEIGHED, WIDTH
from clustercar.offers.score.evidence import gather_evidence
from clustercar.offers.score.facts import NOTE, NOTES_SHAPE, Facts, Floats

FIRST_LAYER, SECOND_LAYER = 48, 24
_SHAPES = (
    (WEIGHED + 1, FIRST_LAYER),
    (FIRST_LAYER + 1, SECOND_LAYER),
    (SECOND_LAYER + 1, 1),
    (WEIGHED,),
    (WEIGHED,),
    (len(CONFLICTS),),
)
# Not fitted, but what "another product" means until a catalogue's labels say otherwise.
USUAL_CAPS = np.array([0 if name == "rule" else 0.1 for name in CONFLICTS], np.float32)
SHIPPED_FILE = Path(__file__).with_name("shipped_model.json")


class Model(NamedTuple):
    """Each layer has a row of weights for each input, and its biases in the last row."""

    first: Floats
    second: Floats
    last: Floats
    typical: Floats
    """The mean of each column of evidence among the examples that it was first fitted to."""
    spread: Floats
    caps: Floats = USUAL_CAPS
    """The share of the probability that each conflict leaves."""

    def log_odds(self, evidence: Floats) -> Floats:
        """The network's alone."""
        return forward([self.first, self.second, self.last], evidence[:, :WEIGHED])[-1][:, 0]

    def left_by_conflicts(self, evidence: Floats) -> Floats:
        """A column for each."""
        return np.asarray(1 - (1 - self.caps) * evidence[:, WEIGHED:])

    def probabilities(self, evidence: Floats) -> Floats:
        left = self.left_by_conflicts(evidence).prod(axis=1)
        return np.asarray(probability(self.log_odds(evidence)) * left)

    def flattened(self) -> Floats:
        return np.concatenate([array.ravel() for array in self])

    @classmethod
    def from_flat(cls, numbers: Floats) -> "Model":
        parts = np.split(numbers, np.cumsum([np.prod(shape) for shape in _SHAPES])[:-1])
        return cls(
            *(part.reshape(shape).copy() for part, shape in zip(parts, _SHAPES, strict=True))
        )


@cache
def shipped_model() -> Model:
    return Model.from_flat(np.array(orjson.loads(SHIPPED_FILE.read_bytes()), np.float32))


def forward(layers: list[Floats], inputs: Floats) -> tuple[Floats, Floats, Floats]:
    """The output of each layer."""
    first = np.maximum(inputs @ layers[0][:-1] + layers[0][-1], 0)
    second = np.maximum(first @ layers[1][:-1] + layers[1][-1], 0)
    return first, second, second @ layers[2][:-1] + layers[2][-1]


def probability(log_odds: Any) -> Any:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


@vector_kernel
def _layer(weights: Floats, inputs: Floats, outputs: Floats) -> None:
    """`weights` has a row for each output, which ends with its bias. Four rows share each pass."""
    count = len(inputs)
    for unit in range(0, len(outputs), 4):
        w0, w1, w2, w3 = weights[unit], weights[unit + 1], weights[unit + 2], weights[unit + 3]
        s0, s1, s2, s3 = w0[count], w1[count], w2[count], w3[count]
        for at in range(count):
            s0, s1 = s0 + w0[at] * inputs[at], s1 + w1[at] * inputs[at]
            s2, s3 = s2 + w2[at] * inputs[at], s3 + w3[at] * inputs[at]
        outputs[unit], outputs[unit + 1] = max(s0, 0), max(s1, 0)
        outputs[unit + 2], outputs[unit + 3] = max(s2, 0), max(s3, 0)


@kernel
def judge_pairs(
    facts: Facts,
    model: Model,
    pairs: NDArray[np.int32],
    cosines: Floats,
    found: Floats,
    left: Floats,
) -> None:
    """The probability of each pair of groups, and what their conflicts have left of it.

    No BLAS is used, so batches cannot change it.
    """
    row, notes = np.empty(WIDTH, np.float32), np.empty(NOTES_SHAPE, NOTE)
    first, second, last = model.first.T.copy(), model.second.T.copy(), model.last[:, 0].copy()
    outer, inner = np.empty(FIRST_LAYER, np.float32), np.empty(SECOND_LAYER, np.float32)
    for at in range(len(pairs)):
        gather_evidence(facts, pairs[at, 0], pairs[at, 1], cosines[at], row, notes)
        _layer(first, row[:WEIGHED], outer)
        _layer(second, outer, inner)
        log_odds = last[SECOND_LAYER]
        for unit in range(SECOND_LAYER):
            log_odds += inner[unit] * last[unit]
        left[at] = 1
        for conflict in range(WIDTH - WEIGHED):
            left[at] *= 1 - (1 - model.caps[conflict]) * row[WEIGHED + conflict]
        found[at] = left[at] / (1 + np.exp(-log_odds))
