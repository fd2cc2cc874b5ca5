"""Which field each column of a file goes into, and how its prices are read."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.files import shopify
from clustercar.files.index import Existing
from clustercar.files.prices import Column, price_of
from clustercar.files.source import Source
from clustercar.files.survey import Survey
from clustercar.names import currency_field
from clustercar.text.amounts import currency_code

# Exports from an engine hold its own fields, which it refuses inside a document.
_RENAMED = {
    f"_{name}": f"{name}_"
    for name in ("id", "index", "type", "source", "version", "routing", "ignored", "seq_no")
}
_DECIMAL_TYPES = ("double", "float", "half_float", "scaled_float")
MERCHANT = "merchant"
_Fields = list[tuple[Source, Column, str]]
"""Every column of every file, with its field."""


@dataclass(frozen=True)
class Layout:
    source: Source
    survey: Survey
    names: dict[str, str]
    """The field of each column."""
    marks: dict[str, dict[str, str]]
    """For each column of prices, its decimal marks by currency."""
    currencies: dict[str, str]
    """For some of those, the field that keeps the currency."""
    merchant_field: str

    @property
    def price_fields(self) -> list[str]:
        return [self.names[name] for name in self.marks]

    @cached_property
    def _renames(self) -> bool:
        return any(name != field for name, field in self.names.items())

    @cached_property
    def _currency_column(self) -> str | None:
        return next((each for each in self.names.values() if each.casefold() == "currency"), None)

    def _currency_of(self, document: Json) -> str:
        """For a bare amount. Merchants must share one field for it, whichever way each writes."""
        is_wanted = self._currency_column and (self.source.merchant or self.source.currency)
        named = document.get(self._currency_column or "") if is_wanted else None
        return currency_code(named) if named and isinstance(named, str) else self.source.currency

    def document(self, cells: Json) -> tuple[Json, list[str]]:
        """With the prices that are no amounts. It may be made of `cells` in place."""
        document, unread = cells, []
        if self._renames:
            document = {self.names[name]: value for name, value in cells.items()}
        for name, marks in self.marks.items():
            value = document.pop(field := self.names[name], None)
            if value is None or value in ("", []) or value != value:
                continue
            if price := price_of(value, marks, self.source.decimal_mark):
                document[field], currency = price
                currency = currency or self._currency_of(document)
                if currency and name in self.currencies:
                    document.setdefault(self.currencies[name], currency)
            else:
                document[f"{field}_text"] = str(value)
                unread.append(str(value))
        if self.source.merchant:
            document.setdefault(self.merchant_field, self.source.merchant)
        return document, unread


def layouts_of(
    surveys: Mapping[Source, Survey], named: Collection[str], existing: Existing | None
) -> list[Layout]:
    """A field that holds prices for one file does for all, lest the engine read them its way."""
    mapped = existing.types if existing else {}
    taken, names = dict(mapped), {}
    for source, found in surveys.items():
        names[source] = _field_names(source, found, taken)
        for name, field in names[source].items():
            taken.setdefault(field, "object" if found.columns[name].has_objects else "text")
    fields = [
        (source, surveys[source].columns[name], field)
        for source in surveys
        for name, field in names[source].items()
    ]
    prices = _named_prices(fields, named) if named else _likely_prices(fields, mapped)
    merchant = next((each for each in taken if each.casefold() == MERCHANT), MERCHANT)
    is_strict = bool(existing and existing.is_strict)

    def layout(source: Source, found: Survey) -> Layout:
        marks = {
            name: {} if source.decimal_mark else found.columns[name].decimal_marks()
            for name, field in names[source].items()
            if field in prices
        }
        currencies = {name: currency_field(names[source][name]) for name in marks}
        kept = {name: each for name, each in currencies.items() if each in mapped or not is_strict}
        return Layout(source, found, names[source], marks, kept, merchant)

    return [layout(*each) for each in surveys.items()]


def _field_names(source: Source, found: Survey, taken: dict[str, str]) -> dict[str, str]:
    """A column goes into the field that the index already has, whatever its letter case."""

    def plain(name: str) -> str:
        # Google takes both "sale price" and "sale_price".
        return name.casefold().replace(" ", "_") if source.merchant else name.casefold()

    known, spellings = {plain(name): name for name in taken}, Counter(map(plain, found.columns))
    renamed = _RENAMED | (shopify.common_names([*found.columns]) if source.merchant else {})
    names = {}
    for name, column in found.columns.items():
        field = renamed.get(name, name)
        if field not in taken and spellings[plain(name)] == 1:
            field = known.get(plain(field), field)
        # Google's `shipping` is an object in XML and text in TSV, and no field takes both.
        kind = taken.get(field)
        if source.merchant and kind in ("object", "nested") and column.is_flat:
            field += "_text"
        elif source.merchant and kind in ("text", "keyword") and column.has_objects:
            field += "_parts"
        names[name] = field
    return names


def _named_prices(fields: _Fields, named: Collection[str]) -> set[str]:
    prices: set[str] = set()
    for name in named:
        found = {
            field
            for _, column, field in fields
            if name.casefold() in (column.name.casefold(), field.casefold())
        }
        if not found:
            paths = ", ".join(dict.fromkeys(str(source.path) for source, _, _ in fields))
            columns = ", ".join(dict.fromkeys(repr(column.name) for _, column, _ in fields))
            raise InputError(
                f"There are no values in a column {name!r} of {paths}. The columns are {columns}."
            )
        prices |= found
    return prices


def _likely_prices(fields: _Fields, mapped: dict[str, str]) -> set[str]:
    """Those that look like prices, and that the index and the other files take as such."""
    texts = {field for _, column, field in fields if column.others and not column.named_as_price}
    return {
        field
        for source, column, field in fields
        if (column.holds_prices or (column.named_as_price and field in mapped))
        and not source.is_id(column.name)
        and mapped.get(field, "text" if field in texts else "double") in _DECIMAL_TYPES
    }
