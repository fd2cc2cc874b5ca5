"""A collection's topics: found on a sample, given to any document, and added to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from clustercar.hashing import stable_hash
from clustercar.text.tokens import Floats, Indices
from clustercar.topics.collection.bags import Bags, TermReader
from clustercar.topics.collection.centroids import NO_TOPIC, Centroids
from clustercar.topics.collection.communities import communities, likeness
from clustercar.topics.collection.labels import Phrasebook
from clustercar.topics.collection.parents import LEAST_KINSHIP, parents_of
from clustercar.topics.collection.space import Points, Space
from clustercar.topics.collection.tree import Branch, Tree, inherited

MOST_SAMPLED, _MOST_SAMPLED_NUMBERS = 50_000, 50_000_000
MOST_POOLED = 5_000
"""Of the new documents that fit badly, those among which a new topic is looked for."""
POOR_FIT = 0.75
_FEWEST_FOUNDERS = 5
# A new topic is less like any old one than this, and two of its communities join from it up.
_KNOWN_SUBJECT = 0.45
_LEAST_COHESION = 0.75
_AMPLE_FIT = (0.3, 0.6)
"""By words and by meaning. Old topics of near copies must not raise the bar past it."""
_FEW, _OUTGROWN = 200, 5


class Sample(NamedTuple):
    """In an order that follows from the documents alone, and has nothing to do with subjects."""

    bags: Bags
    texts: Sequence[Sequence[str]]

    def without_rare_copies(self, enough: int) -> "Sample":
        """A text that came twice is no shared subject. One that comes often is."""
        keys = [stable_hash(*each) for each in self.texts]
        _, first, number, copies = np.unique(keys, True, True, True)
        rows = np.union1d(first, np.flatnonzero(copies[number] >= enough))
        return Sample(self.bags.take(rows), [self.texts[row] for row in rows.tolist()])


def most_sampled(dimensions: int) -> int:
    return min(MOST_SAMPLED, _MOST_SAMPLED_NUMBERS // max(dimensions, 1))


@dataclass(frozen=True)
class Model:
    reader: TermReader
    space: Space
    centroids: Centroids
    tree: Tree
    """With a branch for each centroid."""

    @classmethod
    def found_on(
        cls,
        sample: Sample,
        reader: TermReader,
        occasion: str = "",
        earlier: Tree | None = None,
        former: Sequence[str] = (),
    ) -> "Model":
        """`former` has each document's earlier branch, or "". `occasion` makes new ids new."""
        settings, space, earlier = reader.settings, Space.of(sample.bags), earlier or Tree()
        points, least = space.points(sample.bags), _least_size(len(sample.bags))
        centroids = _centroids(space, points, reader, least)
        topic = centroids.place(points, settings.constants.least_fit)[0]
        kept = np.flatnonzero(np.bincount(topic + 1, minlength=len(centroids) + 1)[1:] >= least)
        model = cls(reader, space, centroids.take(kept), replace(earlier, branches=()))
        if not len(kept):
            return model
        topic, directions = model.place(sample.bags)[0], model.centroids.directions
        parent = parents_of(directions, np.bincount(topic + 1)[1:])
        former = former or [""] * len(topic)
        ids = _ids(topic, former, f"topic {occasion}", sample)
        former_parents = {each.id: each.parent_id for each in earlier.branches}
        former = [former_parents.get(each, "") for each in former]
        parent_ids = _ids(np.append(parent, NO_TOPIC)[topic], former, f"parent {occasion}", sample)

        book, given = Phrasebook(sample.texts, topic, settings), earlier.names.values()
        phrases = book.of([[number] for number in range(len(kept))], given)
        families = [np.flatnonzero(parent == each).tolist() for each in range(len(parent_ids))]
        parent_labels = {at: phrases[own[0]][0] for at, own in enumerate(families) if len(own) == 1}
        broad = [at for at in range(len(families)) if at not in parent_labels]
        said = book.of([families[at] for at in broad], [*given, *parent_labels.values()])
        parent_labels |= {at: label for at, (label, *_) in zip(broad, said, strict=True)}
        branches = (
            Branch(id_, label, tuple(further), parent_ids[at], parent_labels[at])
            for id_, (label, *further), at in zip(ids, phrases, parent.tolist(), strict=True)
        )
        return replace(model, tree=replace(earlier, branches=tuple(branches)))

    def place(self, bags: Bags) -> tuple[Indices, Floats]:
        """Each document's branch or NO_TOPIC, and its fit."""
        least_fit = self.reader.settings.constants.least_fit
        return self.centroids.place(self.space.points(bags), least_fit)

    def is_outgrown_by(self, documents: int) -> bool:
        """Whether it was found on too few to be kept, as when a watch began on a new index."""
        found_on = self.space.documents
        return not self.tree.branches or (found_on < _FEW and documents >= _OUTGROWN * found_on)

    @property
    def fewest_founders(self) -> int:
        return max(_FEWEST_FOUNDERS, _least_size(self.space.documents))

    def with_topics_among(self, pool: Sample, occasion: str = "") -> "Model":
        """With a further branch for each new subject that enough of these documents share."""
        pool = pool.without_rare_copies(self.fewest_founders)
        space, settings = self.space.with_terms_of(pool.bags), self.reader.settings
        points, old = space.points(pool.bags), self.centroids.moved(self.space, space)
        coarse = settings.constants._replace(resolution=1, same_words=_KNOWN_SUBJECT)
        reader = replace(self.reader, settings=replace(settings, constants=coarse))
        new = _centroids(space, points, reader, self.fewest_founders)
        topic = old.followed_by(new).place(points, settings.constants.least_fit)[0]
        founders = np.bincount(topic + 1, minlength=1 + len(old) + len(new))[1 + len(old) :]
        kinship = likeness(new.directions, old.directions)
        cohesion = np.minimum(np.median(old.typical, axis=0), _AMPLE_FIT).sum() if len(old) else 0
        is_due = (founders >= self.fewest_founders) & (kinship < _KNOWN_SUBJECT).all(axis=1)
        due = np.flatnonzero(is_due & (new.typical.sum(axis=1) >= _LEAST_COHESION * cohesion))
        if not len(due):
            return self

        grown = replace(self, space=space, centroids=old.followed_by(new.take(due)))
        topic = (grown.place(pool.bags)[0] - len(old)).clip(NO_TOPIC)
        taken = [text for x in self.tree.topics for text in (x.label, x.parent_label)]
        taken += [each.label for each in self.tree.branches]
        phrases = Phrasebook(pool.texts, topic, settings).of([[n] for n in range(len(due))], taken)
        ids, branches = _ids(topic, [""] * len(topic), f"topic {occasion}", pool), []
        for id_, (label, *further), near in zip(ids, phrases, kinship[due], strict=True):
            parent = _id(f"parent {id_}"), label
            if near.max(initial=0) >= 2 * LEAST_KINSHIP:
                sibling = self.tree.branches[near.argmax()]
                parent = sibling.parent_id, sibling.parent_label
            branches.append(Branch(id_, label, tuple(further), *parent))
        return replace(grown, tree=replace(self.tree, branches=(*self.tree.branches, *branches)))


def _least_size(documents: int) -> int:
    return int(np.clip(documents // 400, 3, 5)) + documents // 5_000


def _centroids(space: Space, points: Points, reader: TermReader, least_size: int) -> Centroids:
    found = np.zeros(0, np.intp)
    if len(points.meanings):
        nodes = space.for_the_graph(points, reader.settings.constants.rarity_power)
        found = communities(nodes, reader.settings, least_size)
    return Centroids.of(points, found)


def _ids(group: Indices, former: Sequence[str], occasion: str, sample: Sample) -> list[str]:
    """A group that inherits none is named after its first document."""
    kept = inherited(group.tolist(), former)
    numbers, first = np.unique(group, return_index=True)
    return [
        kept.get(number) or _id(f"{occasion} {number} {sample.texts[row]}")
        for number, row in zip(numbers.tolist(), first.tolist(), strict=True)
        if number != NO_TOPIC
    ]


def _id(origin: str) -> str:
    return f"{stable_hash(origin):016x}"
