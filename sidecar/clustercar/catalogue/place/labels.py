"""Labels that are made of words which the product's offers have now, and its readers may see.

The offers of a product that have one audience share a label, cut from the title of an offer that
all of that audience sees. Without filtered aliases or roles, that is one label for the product.
"""

import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from clustercar.catalogue.ledger.ledger import NO_LABEL, Ledger
from clustercar.jobs.changes.audiences import UNKNOWN_AUDIENCE, is_seen_by_all_of
from clustercar.jobs.changes.keys import Keys, find
from clustercar.jobs.changes.ragged import Places
from clustercar.offers.labels import labels

_EDGES = string.punctuation + "–—"


def label_products(ledger: Ledger) -> None:
    """A label stays for as long as it may."""
    _name_after_masters(ledger)
    _share_labels(ledger)
    _drop_outdated(ledger)
    if len(bare := _bare(ledger)):
        ledger.touch(ledger.product[bare])
        _name(ledger, bare)


def restore_label(ledger: Ledger, rows: Places, label: str) -> None:
    """Give a product an earlier label back, where all its offers have the same readers."""
    audiences = np.unique(ledger.rows.audience[rows])
    if len(audiences) == 1 and audiences[0] != UNKNOWN_AUDIENCE:
        ledger.label[rows] = len(ledger.labels)
        ledger.labels.append(label)
        ledger.touch(ledger.product[rows])  # So that its words are checked.


def _name_after_masters(ledger: Ledger) -> None:
    if not len(masters := ledger.masters):
        return
    bare = masters[ledger.label[masters] == NO_LABEL]
    ledger.label[bare] = len(ledger.labels) + np.arange(len(bare))
    ledger.labels += map(ledger.rows.title, bare.tolist())
    master = find(ledger.product, ledger.product, masters)
    rows, texts = np.flatnonzero(ledger.live & (master >= 0)), np.array([*ledger.labels, None])
    ledger.touch(
        ledger.product[rows[texts[ledger.label[rows]] != texts[ledger.label[master[rows]]]]]
    )
    ledger.label[rows] = ledger.label[master[rows]]


def _bare(ledger: Ledger) -> Places:
    return np.flatnonzero(ledger.live & (ledger.label == NO_LABEL))


def _label_groups(ledger: Ledger) -> Keys:
    """Equal for the rows that share a label."""
    audience = ledger.rows.audience
    own = np.where(audience == UNKNOWN_AUDIENCE, ledger.rows.key, audience)
    return np.asarray(ledger.product ^ own * np.int64(0x2545F4914F6CDD1D))


def _share_labels(ledger: Ledger) -> None:
    """The living give first; an offer that has just been reworded hands on its own."""
    groups, bare = _label_groups(ledger), _bare(ledger)
    labelled = np.flatnonzero(ledger.label != NO_LABEL)
    donors = find(groups, groups[bare], labelled[np.argsort(~ledger.live[labelled], kind="stable")])
    ledger.label[bare[donors >= 0]] = ledger.label[donors[donors >= 0]]


def _drop_outdated(ledger: Ledger) -> None:
    labelled = np.unique(ledger.product[ledger.live & (ledger.label != NO_LABEL)])
    changed = np.setdiff1d(
        np.intersect1d(labelled, ledger.unsummarised), ledger.product[ledger.masters]
    )
    for rows in _by_product(ledger, changed):
        audiences = ledger.rows.audience[rows].tolist()
        holders = defaultdict(list)
        for row, label, audience in zip(rows, ledger.label[rows].tolist(), audiences, strict=True):
            holders[label, audience, row if audience == UNKNOWN_AUDIENCE else None].append(row)
        for (label, audience, alone), held in holders.items():
            shown = (
                row
                for row, other in zip(rows, audiences, strict=True)
                if is_seen_by_all_of(other, audience)
            )
            texts = map(ledger.rows.text.text, shown if alone is None else held)
            if label != NO_LABEL and not is_made_of(ledger.labels[label], texts):
                ledger.label[held] = NO_LABEL


def is_made_of(label: str, texts: Iterable[str]) -> bool:
    missing = _words(label)
    for text in texts:
        if not (missing := missing - _words(text)):
            break
    return not missing


def _words(text: str) -> set[str]:
    return {chunk.strip(_EDGES) for chunk in text.casefold().split()} - {""}


def _name(ledger: Ledger, bare: Places) -> None:
    rows = ledger.rows.in_hash_order(ledger.living)
    groups = _label_groups(ledger)
    keys, numbers = np.unique(groups[rows], return_inverse=True)
    wanted, places = np.unique(np.searchsorted(keys, groups[bare]), return_inverse=True)
    ledger.label[bare] = len(ledger.labels) + places
    offers, (_, products) = ledger.rows.offers(rows), ledger.clustering(rows)
    ledger.labels += labels(
        offers, products, lambda n: ledger.rows.title(int(rows[n])), wanted.tolist(), numbers
    )
    if ledger.rows.audience[rows].max() > 0:
        _prefer_wider_audiences(ledger, bare)


def _prefer_wider_audiences(ledger: Ledger, named: Places) -> None:
    """Where all readers of some offers also see others, the label of those serves both."""
    is_new = np.isin(np.arange(len(ledger.live)), named)
    for rows in _by_product(ledger, np.unique(ledger.product[named])):
        audiences = ledger.rows.audience[rows].tolist()
        label_of = dict(zip(audiences, ledger.label[rows].tolist(), strict=True))
        widest_first = sorted(label_of, key=lambda audience: (-audience.bit_count(), audience))
        for row, audience in zip(rows, audiences, strict=True):
            if is_new[row] and audience != UNKNOWN_AUDIENCE:
                donor = next(other for other in widest_first if is_seen_by_all_of(other, audience))
                ledger.label[row] = label_of[donor]


def _by_product(ledger: Ledger, products: Keys) -> Iterator[list[int]]:
    rows = np.flatnonzero(ledger.live & np.isin(ledger.product, products))
    rows = rows[np.argsort(ledger.product[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(ledger.product[rows], prepend=0)).tolist()
    listed = rows.tolist()
    return (listed[start:end] for start, end in pairwise([*starts, len(listed)]))
