"""Titles, fields, labels and judged pairs, as callers of the library give them."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.errors import InputError
from clustercar.offers import details
from clustercar.offers.details import MAX_ATTRIBUTES
from clustercar.offers.verdicts import Verdicts

Column = Iterable[object] | None
Pairs = Iterable[tuple[int, int, bool]] | None


_ROLES = {
    "merchants": details.MERCHANT,
    "identifiers": details.IDENTIFIER,
    "brands": details.BRAND,
    "descriptions": details.DESCRIPTION,
    "prices": details.PRICES,
    "currencies": details.CURRENCY,
    "categories": details.CATEGORY,
}


def is_missing(value: object) -> bool:
    """None, or the NaN or NA that a data frame puts in an empty cell."""
    is_nan = isinstance(value, float | np.floating) and value != value
    return value is None or is_nan or type(value).__name__ == "NAType"


def details_of(fields: Mapping[str, Any], size: int) -> dict[str, list[details.Cell]]:
    """By role, from the keywords of `ArteCM`'s methods."""
    if unknown := fields.keys() - {*_ROLES, "attributes"}:
        raise TypeError(
            f"There is no {min(unknown)}=. Choose from {', '.join(_ROLES)}, attributes."
        )
    attributes = {} if fields.get("attributes") is None else fields["attributes"]
    if not hasattr(attributes, "items") or len(named := dict(attributes.items())) > MAX_ATTRIBUTES:
        raise InputError(
            f"Give the attributes as a dict or a frame of up to {MAX_ATTRIBUTES} columns."
        )
    given = [(name, role, fields.get(name)) for name, role in _ROLES.items()]
    given += [(f"values of {n}", f"{details.ATTRIBUTE}{n}", column) for n, column in named.items()]
    return {
        role: list(map(_cell, column))
        for name, role, values in given
        if (column := column_of(name, values, size)) is not None
    }


def _cell(value: object) -> details.Cell:
    if type(value) is str:
        return (value,) if value else ()
    values = value if isinstance(value, list | tuple | set | np.ndarray) else [value]
    return tuple(details.as_text(each) for each in values if not is_missing(each))


def texts_of(titles: Iterable[str | None]) -> list[str]:
    if isinstance(titles, str | bytes):
        raise InputError("Give the titles as a list or one column, with one string for each offer.")
    texts = _cells("titles", titles)
    for row, title in enumerate(texts):
        if not isinstance(title, str):
            if not is_missing(title):
                raise InputError(f"Title {row} is of type {type(title).__name__}, not a string.")
            texts[row] = ""
    return texts


def column_of(name: str, values: Column, size: int) -> list[object] | None:
    if values is None:
        return None
    if len(column := _cells(name, values)) != size:
        raise InputError(f"There are {size} titles but {len(column)} {name}: give one for each.")
    return column


def label_names(y: Column, size: int) -> list[str] | None:
    """Each label as text, and "" for none. 7 and 7.0 are one, as a frame with gaps has floats."""
    if (column := column_of("labels", y, size)) is None:
        return None
    return list(map(_label_name, column))


def _label_name(label: object) -> str:
    """An array of strings holds -1 as text, and NumPy's narrower floats are not Python's."""
    if isinstance(label, float | np.floating):
        label = int(label) if float(label).is_integer() else float(label)
    return "" if is_missing(label) or str(label) == "-1" else str(label)


def verdicts_of(pairs: Pairs, size: int) -> Verdicts:
    rows = [] if pairs is None else np.asarray(pairs, object) if hasattr(pairs, "shape") else pairs
    table = [tuple(row) for row in rows]
    for number, row in enumerate(table):
        are_places = all(isinstance(each, Integral) and 0 <= int(each) < size for each in row[:2])
        if len(row) != 3 or not are_places or is_missing(row[2]) or row[2] not in (True, False):
            raise InputError(
                f"Pair {number} is {row!r}. Give two positions among the {size} titles, and True "
                "for the same product or False."
            )
    numbers: NDArray[np.int32] = np.array(table, np.int32).reshape(-1, 3)
    return Verdicts(numbers[:, :2], numbers[:, 2] == 1)


def _cells(name: str, values: Iterable[Any]) -> list[Any]:
    if getattr(values, "ndim", 1) == 1 and len(getattr(values, "shape", ())) < 2:
        return list(values)
    table = np.asarray(values, object)
    if table.shape[1:] != (1,):
        raise InputError(f"Give the {name} as a list or one column, with one for each offer.")
    return list(table[:, 0])
