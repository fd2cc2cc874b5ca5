"""The ids, labels and parents of a collection's topics, and what people have made of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from clustercar.errors import InputError, NotFoundError

MAX_LABEL_LENGTH = 200


@dataclass(frozen=True)
class Branch:
    """What was found: one for each centroid."""

    id: str
    label: str
    phrases: tuple[str, ...]
    parent_id: str
    parent_label: str


class Topic(NamedTuple):
    """What a document is told."""

    id: str
    label: str
    parent_id: str
    parent_label: str


@dataclass(frozen=True)
class Tree:
    branches: tuple[Branch, ...] = ()
    names: dict[str, str] = field(default_factory=dict)
    """The labels that people gave, by the id of a topic or a parent."""
    merges: dict[str, str] = field(default_factory=dict)
    """For each id that a person merged away, the one that took it in."""

    @cached_property
    def topics(self) -> list[Topic]:
        """Of each branch. Merged ones have the same."""
        leaders = self.leaders
        return [
            Topic(
                id_ := self.merges.get(each.id, each.id),
                self.names.get(id_, leaders[id_].label),
                parent := leaders[id_].parent_id,
                self.names.get(parent, leaders[id_].parent_label),
            )
            for each in self.branches
        ]

    @cached_property
    def leaders(self) -> dict[str, Branch]:
        """By each topic's id, the branch that gives it its label: its own, while that is found."""
        others = {self.merges.get(each.id, each.id): each for each in reversed(self.branches)}
        return others | {each.id: each for each in self.branches if each.id not in self.merges}

    def described(self, id_: str) -> dict[str, Any]:
        own = [pair for pair in zip(self.branches, self.topics, strict=True) if pair[1].id == id_]
        phrases = (phrase for branch, _ in own for phrase in branch.phrases)
        return own[0][1]._asdict() | {
            "phrases": list(dict.fromkeys(phrases)),
            "merged": [branch.id for branch, _ in own if branch.id != id_],
        }

    def renamed(self, id_: str, label: str) -> "Tree":
        """An empty label brings back the one that was found, and so does renaming it back."""
        id_, label = self.merges.get(id_, id_), " ".join(label.split())
        if not any(id_ in (each.id, each.parent_id) for each in self.topics):
            raise NotFoundError(f"There is no topic {id_!r}.")
        if len(label) > MAX_LABEL_LENGTH or label.encode(errors="replace").decode() != label:
            raise InputError(f"A label is valid text of at most {MAX_LABEL_LENGTH} characters.")
        names = {key: name for key, name in self.names.items() if key != id_}
        found = {
            pair for each in replace(self, names=names).topics for pair in (each[:2], each[2:])
        }
        if label and not (id_ in self.names and (id_, label) in found):
            names[id_] = label
        return replace(self, names=names)._with_distinct_labels()

    def merged(self, id_: str, other: str) -> "Tree":
        """The other's documents go to the first. Doing it twice changes nothing."""
        id_, other = (self.merges.get(each, each) for each in (id_, other))
        for each in (id_, other):
            if any(each == topic.parent_id for topic in self.topics):
                raise InputError(f"{each!r} is a parent. Merge the topics under it.")
            if each not in self.leaders:
                raise NotFoundError(f"There is no topic {each!r}.")
        merges = {key: id_ if home == other else home for key, home in self.merges.items()}
        return self if id_ == other else replace(self, merges=merges | {other: id_})

    def unmerged(self, id_: str) -> "Tree":
        """The topics that were merged into this one stand alone again."""
        if (id_ := self.merges.get(id_, id_)) not in self.leaders:
            raise NotFoundError(f"There is no topic {id_!r}.")
        return replace(
            self, merges={key: x for key, x in self.merges.items() if x != id_}
        )._with_distinct_labels()

    @property
    def names_in_use(self) -> set[str]:
        ids = {id_ for each in self.topics for id_ in (each.id, each.parent_id)}
        return {name for id_, name in self.names.items() if id_ in ids}

    def _with_distinct_labels(self) -> "Tree":
        for peers in ({x[:2] for x in self.topics}, {x[2:] for x in self.topics}):
            counts = Counter(label.casefold() for _, label in peers)
            for label in (label for _, label in peers if counts[label.casefold()] > 1):
                raise InputError(
                    f"Two topics would be called {label!r}. Rename one, or merge them."
                )
        return self


def inherited(groups: Sequence[int], former: Sequence[str]) -> dict[int, str]:
    """The former ids that groups keep. The largest overlap counts first, and none is kept twice."""
    overlaps = Counter(
        pair for pair in zip(groups, former, strict=True) if pair[0] >= 0 and pair[1]
    )
    sizes, former_sizes, kept = Counter(groups), Counter(former), dict[int, str]()
    for (group, id_), shared in sorted(overlaps.items(), key=lambda each: (-each[1], each[0])):
        # A few strays do not make it the same topic, with the name that a person gave.
        is_substantial = 3 * shared >= min(sizes[group], former_sizes[id_])
        if is_substantial and group not in kept and id_ not in kept.values():
            kept[group] = id_
    return kept
