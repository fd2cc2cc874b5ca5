"""Rows under a header. Every cell stays text, so ids and GTINs keep their leading zeros."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, compress, dropwhile, islice

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.files import shopify
from clustercar.files.prices import Column
from clustercar.files.source import FileRow, Rejection, Source
from clustercar.text.amounts import COMMON_CURRENCY, parse_amount

HEADER_ROWS = 30
_ROUNDED_CODE = re.compile(r"\d[.,]\d{1,5}E\+1\d")
_TOTALS = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
_UNIT = re.compile(r"\W*|[(\[]\D{1,20}[)\]]|[kmc]?[gml]|pcs|lbs?|oz|in")

Row = tuple[str, list[str] | str]
"""Its place, and its cells or why they cannot be read."""


def names_the_rows(source: Source, cells: list[str]) -> bool:
    """Whether these would be a header with the column that tells the rows apart."""
    return any(map(source.is_id, cells)) or shopify.is_export(cells)


def read_table(source: Source, rows: Iterator[Row]) -> Iterator[FileRow | Rejection]:
    if top := list(islice(rows, HEADER_ROWS)):
        start, header = _header(source, top)
        below = dropwhile(_gives_units, top[start + 1 :])
        records = _records(source, header, chain(below, rows))
        yield from shopify.offers_of(records, header) if shopify.is_export(header) else records


def _records(
    source: Source, header: list[str], rows: Iterator[Row]
) -> Iterator[FileRow | Rejection]:
    names = _column_names(source, header)
    repeated = {name for name, count in Counter(names).items() if count > 1}
    for place, cells in rows:
        if isinstance(cells, str):
            yield Rejection(place, cells)
        elif len(cells) < len(names) or any(cells[len(names) :]):
            yield Rejection(place, f"the header has {len(names)} cells and this row {len(cells)}")
        elif cells == header:
            continue  # Exports that were joined end to end repeat their header.
        elif _TOTALS.fullmatch(next(filter(None, cells))) and _only_numbers_follow(cells):
            yield Rejection(place, "it is a row of totals")
        elif "E+" in "".join(cells) and (
            rounded := next(filter(_ROUNDED_CODE.fullmatch, cells), None)
        ):
            yield Rejection(
                place, f"a spreadsheet has rounded a long code to {rounded}. Export it as text"
            )
        else:
            fields: Json = dict(compress(zip(names, cells, strict=False), cells))
            for listed in repeated and repeated & fields.keys():
                fields[listed] = [
                    c for name, c in zip(names, cells, strict=False) if c and name == listed
                ]
            yield FileRow(place, fields)


def _gives_units(row: Row) -> bool:
    """Nothing but signs, currencies, measures and words in brackets, which no offer is."""
    _, cells = row
    return isinstance(cells, list) and all(
        _UNIT.fullmatch(cell) or COMMON_CURRENCY.fullmatch(cell) for cell in cells
    )


def _only_numbers_follow(cells: list[str]) -> bool:
    return all(map(parse_amount, list(filter(None, cells))[1:]))


def _header(source: Source, top: list[Row]) -> tuple[int, list[str]]:
    """The first row that is as full as the data; titles and notes above it are emptier.

    A row before it that names the id column is a header with gaps, and one after it is the header
    if the first has gaps or repeats, as a row of group names does.
    """
    rows = [cells if isinstance(cells, list) else [] for _, cells in top]
    filled = [sum(map(bool, cells)) for cells in rows]
    usual = max(set(filled), key=lambda width: (filled.count(width), width))
    first = next(number for number, width in enumerate(filled) if width >= usual)
    with_id = [number for number, cells in enumerate(rows) if names_the_rows(source, cells)]
    named = max(with_id, key=filled.__getitem__, default=first)
    complete = len(set(filter(None, rows[first]))) >= len(rows[named])
    number = first if first <= named and complete else named
    return number, rows[number]


def _column_names(source: Source, header: list[str]) -> list[str]:
    """The header's names, with a name for each blank one and no dot where the engine refuses it."""
    named = max((number for number, name in enumerate(header, 1) if name), default=0)
    names = []
    for number, name in enumerate(header[:named], 1):
        parts = name.split(".")
        parents = (".".join(parts[:depth]) for depth in range(1, len(parts)))
        if not source.is_id(name) and (not all(parts) or any(up in header for up in parents)):
            name = "_".join(filter(None, parts))
        names.append(name or f"column_{number}")
    for name in (name for name, count in Counter(names).items() if count > 1):
        is_compound = not {"(", "\uff08"}.isdisjoint(name)  # As shipping(country:price).
        is_a_price = Column(name).named_as_price and not is_compound
        if source.is_id(name) or name.casefold() == "title" or is_a_price:
            raise InputError(f"The header of {source.path} names {name!r} twice. Rename one.")
    return names
