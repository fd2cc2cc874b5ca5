"""Which field each column of a file goes into, and how its prices are read."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.files.prices import price_of
from clustercar.files.source import Source
from clustercar.files.survey import Survey

# Exports from an engine hold its own fields, which it refuses inside a document.
_RENAMED = {
    f"_{name}": f"{name}_"
    for name in ("id", "index", "type", "source", "version", "routing", "ignored", "seq_no")
}
_DECIMAL_TYPES = ("double", "float", "half_float", "scaled_float")
MERCHANT = "merchant"


def currency_field(price_field: str) -> str:
    return f"{price_field}_currency"


@dataclass(frozen=True)
class Layout:
    source: Source
    survey: Survey
    names: dict[str, str]
    marks: dict[str, dict[str, str]]
    """For each column of prices, its decimal marks by currency."""
    currencies: dict[str, str]
    """For some of those, the field that keeps the currency."""
    merchant_field: str

    @classmethod
    def of(
        cls,
        source: Source,
        found: Survey,
        named: Collection[str],
        mapped: dict[str, str],
        is_strict: bool,
    ) -> "Layout":
        names = _field_names(found, mapped)
        marks = {
            name: {} if source.decimal_mark else found.columns[name].decimal_marks()
            for name in _price_columns(source, found, named, names, mapped)
        }
        currencies = {name: currency_field(names[name]) for name in marks}
        currencies = {
            name: each for name, each in currencies.items() if each in mapped or not is_strict
        }
        merchant = next(
            (each for each in (*names.values(), *mapped) if each.casefold() == MERCHANT), MERCHANT
        )
        return cls(source, found, names, marks, currencies, merchant)

    @property
    def price_fields(self) -> list[str]:
        return [self.names[name] for name in self.marks]

    @property
    def types(self) -> dict[str, str]:
        """For the files after it, which may yet show that a column holds prices."""
        return dict.fromkeys(self.names.values(), _DECIMAL_TYPES[0])

    def document(self, cells: Json) -> tuple[Json, list[str]]:
        """With the prices that are no amounts."""
        document, unread = {self.names[name]: value for name, value in cells.items()}, []
        for name, marks in self.marks.items():
            value = document.pop(field := self.names[name], None)
            if value is None or value == "" or value != value:
                continue
            if price := price_of(value, marks, self.source.decimal_mark):
                document[field], currency = price
                if currency and name in self.currencies:
                    document.setdefault(self.currencies[name], currency)
            else:
                document[f"{field}_text"] = str(value)
                unread.append(str(value))
        if self.source.merchant:
            document.setdefault(self.merchant_field, self.source.merchant)
        return document, unread


def _field_names(found: Survey, mapped: dict[str, str]) -> dict[str, str]:
    """A column goes into the field that the index already has, whatever its letter case."""
    known = {name.casefold(): name for name in mapped}
    spellings = Counter(name.casefold() for name in found.columns)
    names = {name: _RENAMED.get(name, name) for name in found.columns}
    for name in names.keys() - mapped.keys():
        if spellings[name.casefold()] == 1:
            names[name] = known.get(name.casefold(), names[name])
    return names


def _price_columns(
    source: Source,
    found: Survey,
    named: Collection[str],
    names: dict[str, str],
    mapped: dict[str, str],
) -> list[str]:
    """The named columns, or else those that look like prices and that the index takes as such."""
    by_name = {name.casefold(): name for name in found.columns}
    if missing := [name for name in named if name.casefold() not in by_name]:
        raise InputError(
            f"{source.path} has no values in a column {missing[0]!r}. "
            f"Its columns are {', '.join(map(repr, found.columns))}."
        )
    if named:
        return [by_name[name.casefold()] for name in named]
    return [
        name
        for name, column in found.columns.items()
        if column.holds_prices
        and not source.is_id(name)
        and mapped.get(names[name], "double") in _DECIMAL_TYPES
    ]
