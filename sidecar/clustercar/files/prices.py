"""Which columns hold prices, and how each writes its decimals."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import regex

from clustercar.errors import InputError
from clustercar.text.amounts import COMMON_CURRENCY, LONGEST, parse_amount
from clustercar.text.word_lists import words_of_all_languages

# The last word says what a column holds: `price_date` no price, but `sku_price` one.
_PRICE_NAME = regex.compile(
    f"({'|'.join(words_of_all_languages('price_column_patterns'))})"
    r"(?!.*(\b(id|date|until)|code|cent(er|re)|datum|\Beinheit)$)"
)
_CODE_NAME = regex.compile(
    r"(\b(id|sku|mpn|no|nr|ref|date)|code|number|nummer|modell?|version|reference|datum)$"
)
_NAME_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})")


@dataclass
class Column:
    """What the values of one column say about being prices."""

    name: str
    amounts: int = 0
    others: int = 0
    money: bool = False
    coded: bool = False
    longest_fraction: int = 0
    marks: dict[str, set[str]] = field(default_factory=dict)
    """By currency, the decimal marks that values have shown."""
    ambiguous: dict[str, tuple[str, str]] = field(default_factory=dict)
    """By currency, the first place and value that allow either."""
    has_currencies: bool = False
    has_objects: bool = False

    def see(self, place: str, value: Any) -> None:
        if value is None or value in ("", []):
            return
        if not isinstance(value, str):
            first = value[0] if isinstance(value, list) and value else value
            self.has_objects |= isinstance(first, dict)
            is_other = isinstance(value, (dict, list, bool))
            self.others += is_other
            self.amounts += not is_other
        elif len(value) > LONGEST or not (amount := parse_amount(value)):
            self.others += 1
        else:
            self.amounts += 1
            self.money |= amount.money
            self.has_currencies |= bool(amount.currency)
            self.coded |= bool(amount.letters) and not COMMON_CURRENCY.fullmatch(amount.letters)
            self.longest_fraction = max(self.longest_fraction, amount.decimals)
            if len(amount.readings) == 1:
                self.marks.setdefault(amount.currency, set()).update(amount.readings)
            elif amount.readings["."] != amount.readings[","]:
                self.ambiguous.setdefault(amount.currency, (place, value))

    @cached_property
    def words(self) -> str:
        return " ".join(_NAME_WORD.findall(self.name)).lower()

    @property
    def is_flat(self) -> bool:
        """Whether it is known to hold something other than objects."""
        return bool(self.amounts or self.others) and not self.has_objects

    @cached_property
    def named_as_price(self) -> bool:
        return bool(_PRICE_NAME.search(self.words))

    @property
    def may_hold_prices(self) -> bool:
        """Whatever values are still to come."""
        return self.named_as_price or not (self.others or _CODE_NAME.search(self.words))

    @property
    def holds_prices(self) -> bool:
        """Mostly amounts under a price's name, or nothing but money under a name of no code."""
        if self.named_as_price:
            return self.amounts >= max(self.others, 1)
        return self.may_hold_prices and self.money and not self.coded and self.longest_fraction <= 2

    def decimal_marks(self) -> dict[str, str]:
        """By currency, the mark for values such as 1,299, taken from the column's other values.

        Those of another currency may show that it is a thousand, but never that it has decimals.
        """
        every, found = set[str]().union(*self.marks.values()), {}
        for currency, (place, value) in self.ambiguous.items():
            marks = self.marks.get(currency) or (every - {*value} if currency else every)
            if len(marks) != 1 or (len(every) > 1 and currency not in self.marks):
                raise InputError(
                    f"In column {self.name!r}, {place}, {value!r} may hold thousands or decimals, "
                    "and the other rows do not settle it. Pass --decimal-mark . or --decimal-mark ,"
                )
            (found[currency],) = marks
        return found


def price_of(
    value: Any, marks: Mapping[str, str], mark: str | None = None
) -> tuple[float, str] | None:
    """The amount and its currency. `mark` is the user's own word for all of them."""
    if not isinstance(value, str):
        is_amount = not isinstance(value, (dict, list, bool)) and abs(value) < 1e300
        return (float(value), "") if is_amount else None
    if len(value) > LONGEST or not (amount := parse_amount(value)):
        return None
    readings = amount.readings
    reading = readings.get(mark or marks.get(amount.currency, "."))
    return next(iter(readings.values())) if reading is None else reading, amount.currency
