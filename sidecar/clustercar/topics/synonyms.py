"""Phrases that mean the same, and the one among them that is shown."""

from collections.abc import Mapping, Sequence

from clustercar.errors import InputError

Synonyms = Mapping[str, Sequence[str]] | Sequence[Sequence[str]]
"""Each preferred label with its other phrases, or lists that start with the preferred one."""


def synonym_sets(given: Synonyms) -> tuple[tuple[str, ...], ...]:
    """The preferred label comes first in each."""
    rows = list(given.values()) if isinstance(given, Mapping) else given
    if not _is_list(rows) or not all(map(_is_list, rows)):
        raise InputError('synonyms must be lists of phrases, as in {"Sofa": ["couch", "settee"]}.')
    if isinstance(given, Mapping):
        rows = [(label, *others) for label, others in given.items()]
    sets = tuple(map(tuple, rows))
    owners: dict[str, int] = {}
    for number, phrases in enumerate(sets):
        if not phrases or not all(isinstance(each, str) and each.strip() for each in phrases):
            raise InputError(f"synonyms must hold phrases that are not empty: {phrases!r:.200}.")
        for phrase in phrases:
            if owners.setdefault(phrase.casefold(), number) != number:
                raise InputError(f"synonyms has {phrase!r:.200} under two labels. Keep one.")
    return sets


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple)
