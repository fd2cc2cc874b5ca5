"""What clustering gives back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Group:
    label: str
    phrases: tuple[str, ...]  # the label first
    score: float
    hits: tuple[int, ...]  # positions in the texts that were clustered
    groups: tuple["Group", ...] = ()  # parts of it, where they were asked for
