"""From the values of each role to the facts of each offer."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import repeat

import msgspec

from clustercar.catalogue.ledger.facts import Facts
from clustercar.catalogue.recipe import CONDITION, PARTITION, RECORD, Condition, Recipe
from clustercar.offers.details import (
    ATTRIBUTE,
    BRAND,
    CATEGORY,
    CURRENCY,
    IDENTIFIER,
    PRICES,
    Cell,
    Columns,
)
from clustercar.text.amounts import LONGEST, currency_code, lone_amount, parse_amount


def encoded_facts(recipe: Recipe, cells: Columns) -> list[str]:
    nothing: list[Cell] = [()] * len(cells[PRICES])

    def by_field(*roles: str) -> Iterable[dict[str, Cell]]:
        named = {role.partition(":")[2]: cells[role] for role in cells if role.startswith(roles)}
        rows = zip(*named.values(), strict=True)
        return (dict(zip(named, row, strict=True)) for row in rows) if named else repeat({})

    conditions = recipe.price_conditions
    facts = map(
        Facts,
        map(_currency, cells.get(CURRENCY, nothing), cells[PRICES]),
        (_are_met(conditions, each) for each in by_field(CONDITION))
        if conditions
        else repeat(True),
        cells.get(BRAND, nothing),
        cells.get(CATEGORY) or cells.get(PARTITION, nothing),
        cells.get(IDENTIFIER, nothing),
        by_field(ATTRIBUTE, RECORD),
    )
    return [msgspec.json.encode(each).decode() for each in facts]


def _are_met(conditions: list[Condition], values: dict[str, Cell]) -> bool:
    """All must hold, but of several with `=` on one field any will do."""
    held = {each for each in conditions if _holds(each, values[each.field])}
    matched = {each.field for each in held if each.sign == "="}
    return all(each in held or (each.sign == "=" and each.field in matched) for each in conditions)


@lru_cache(maxsize=4_096)
def _holds(condition: Condition, values: Cell) -> bool:
    if condition.sign == ">":
        floor = lone_amount(condition.value) or 0
        return any(each is not None and each > floor for each in map(lone_amount, values))
    # Google's feeds have both "in stock" and "in_stock".
    wanted, *found = (each.casefold().replace("_", " ") for each in (condition.value, *values))
    return (wanted in found) == (condition.sign == "=")


@lru_cache(maxsize=65_536)
def _currency(named: Cell, price: Cell) -> str:
    if named:
        return currency_code(named[0][:LONGEST])
    amount = parse_amount(price[0][:LONGEST]) if price else None
    return amount.currency if amount else ""
