"""How an index's topics are found. None stands for a setting that was not named."""

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from clustercar.errors import InputError
from clustercar.jobs.settings import Setting

if TYPE_CHECKING:
    from clustercar.topics.collection.settings import Settings

MOST_FIELDS = 16
_OF_THE_JOB = ("fields", "vector_field", "shared_labels")
SETTINGS = {
    "fields": Setting("The text, the title first", repeats=True),
    "vector_field": Setting("Embeddings that the index stores"),
    "granularity": Setting("Above 1 for more topics, below for fewer"),
    "language": Setting("Of the labels and stop words"),
    "exclude_labels": Setting("A phrase that names no topic", repeats=True),
    "stop_words": Setting("A word to pass over", repeats=True),
    "label_filters": Setting("A phrase that matches is not shown", repeats=True),
    "synonyms": Setting("Phrases that mean the same, under their preferred label"),
    "shared_labels": Setting(
        "Allow labels from documents that a filtered alias or a role may hide", lasts=True
    ),
}


@dataclass(frozen=True)
class Recipe:
    fields: tuple[str, ...] | None = None
    vector_field: str | None = None
    """An empty name takes it away."""
    granularity: float | None = None
    language: str | None = None
    exclude_labels: tuple[str, ...] | None = None
    stop_words: tuple[str, ...] | None = None
    label_filters: tuple[str, ...] | None = None
    synonyms: dict[str, tuple[str, ...]] | tuple[tuple[str, ...], ...] | None = None
    shared_labels: bool | None = None

    def over(self, stored: "Recipe | None") -> "Recipe":
        """A setting holds until it is named again."""
        named = {name: value for name, value in vars(self).items() if value is not None}
        recipe = replace(stored or Recipe(), **named)
        if not 0 < len(fields := tuple(dict.fromkeys(recipe.fields or ()))) <= MOST_FIELDS:
            raise InputError(f"Name the text with --field: from 1 to {MOST_FIELDS} fields.")
        synonyms = tuple(map(tuple, recipe.settings.synonyms))
        return replace(
            recipe, fields=fields, vector_field=recipe.vector_field or None, synonyms=synonyms
        )

    @property
    def settings(self) -> "Settings":
        from clustercar.topics.collection.settings import Settings  # It is slow to import.

        named = {name: value for name, value in asdict(self).items() if value is not None}
        return Settings(**{name: each for name, each in named.items() if name not in _OF_THE_JOB})

    def changes_from(self, stored: "Recipe") -> list[str]:
        """Those that only a rebuild can apply."""
        now, then = (vars(each) | vars(each.settings) for each in (self, stored))
        return [name for name in now if now[name] != then[name] and name != "shared_labels"]
