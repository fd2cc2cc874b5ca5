"""Fits the hits to the labels, so that a label is true of its group."""

import numpy as np

from clustercar.compiled import kernel
from clustercar.text.tokens import Floats, Integers, Mask
from clustercar.topics.constants import Constants
from clustercar.topics.naming import Names, Naming, best_label, mark_kin

MIN_LOOSE_STRENGTH = 0.35  # a label's appeal times its precision

Quotas = tuple[float, float]


@kernel
def closest_groups(likeness: Floats, holds: Mask, pull: float, least: float) -> Integers:
    """For each hit the group that it is most like, or -1. It is drawn to those that it `holds`."""
    group_of = np.full(likeness.shape[1], -1, np.int32)
    best = np.full(len(group_of), least, np.float32)
    for group, row in enumerate(likeness):
        for hit, value in enumerate(row):
            if value + pull * holds[hit, group] > best[hit]:
                group_of[hit], best[hit] = group, value + pull * holds[hit, group]
    return group_of


@kernel
def trimmed(
    known: Names, naming: Naming, group_of: Integers, likeness: Floats, quotas: Quotas
) -> Integers:
    """Each group keeps its closest hits, within two quotas. Equally close hits fare alike.

    The quotas say how many hits may lack all of the group's phrases for each that has one, and how
    many may lack its label for each that has it. Under an exact label, none may.
    """
    labels, has_phrase, kept = naming.chosen[:, 0], naming.holds, group_of.copy()
    has_label = np.zeros_like(has_phrase)
    for group, name in enumerate(labels):
        for at in range(known.bounds[name], known.bounds[name + 1] if name >= 0 else 0):
            has_label[known.hits[at], group] = True
    lacking, closeness = np.empty(len(kept), np.int32), np.empty(len(kept), np.float32)
    for group, name in enumerate(labels):
        for step, has in enumerate((has_phrase, has_label)):
            count = holders = 0
            for hit in range(len(kept)):
                if kept[hit] == group:
                    lacking[count] = hit
                    closeness[count] = likeness[group, hit] + has_phrase[hit, group]
                    count += not has[hit, group]
                    holders += has[hit, group]
            room = 0 if name < 0 or known.exact[name] else int(holders * quotas[step] + 0.5)
            for at in range(count if count > room else 0):
                rank = 0
                for other in closeness[: count if room else 0]:
                    rank += other >= closeness[at]
                if rank > room or not room:
                    kept[lacking[at]] = -1
    return kept


@kernel
def rejoined(known: Names, labels: Integers, group_of: Integers, likeness: Floats) -> Integers:
    """A hit of no group goes to the closest one whose label it has."""
    joined = group_of.copy()
    for group, name in enumerate(labels):
        for at in range(known.bounds[name], known.bounds[name + 1] if name >= 0 else 0):
            hit = known.hits[at]
            if group_of[hit] < 0 and (
                joined[hit] < 0 or likeness[group, hit] > likeness[joined[hit], hit]
            ):
                joined[hit] = group
    return joined


@kernel
def label_loose_hits(
    known: Names, group_of: Integers, labels: Integers, tiny_size: int, constants: Constants
) -> None:
    """In place, give each group that has no label the best one for hits of no group, and those.

    So a topic that the anchors missed, or that its exact label cut in two, still gets its groups.
    """
    taken = np.zeros(len(known.appeal), np.bool_)
    for label in labels:
        if label >= 0:
            mark_kin(known, label, taken)
    loose = np.zeros(len(known.appeal), np.int32)
    for group in range(len(labels)):
        if labels[group] >= 0:
            continue
        for name in range(len(loose)):
            start, end = known.bounds[name], known.bounds[name + 1]
            loose[name] = 0
            for at in range(start, start if taken[name] else end):
                loose[name] += group_of[known.hits[at]] < 0
            least = constants.min_tiny_strength if loose[name] <= tiny_size else MIN_LOOSE_STRENGTH
            taken[name] |= known.label_appeal[name] * loose[name] < least * (end - start)
        label = best_label(known, loose, 0, len(group_of), taken, constants)
        if label < 0:
            return
        labels[group] = label
        mark_kin(known, label, taken)
        for hit in known.hits[known.bounds[label] : known.bounds[label + 1]]:
            if group_of[hit] < 0:
                group_of[hit] = group
