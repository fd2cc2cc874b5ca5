"""What the fields of an index or the columns of a file are for, by their names and values."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from clustercar.catalogue.recipe import SETTINGS, Recipe
from clustercar.engine.mapping import Index
from clustercar.engine.samples import SampledField
from clustercar.jobs.fields import LABELS, NUMBERS, TEXTS
from clustercar.names import currency_field
from clustercar.offers.codes import sure_gtin

TITLES = ("(product|offer|item)?title", "(product|offer|item)name", "name")
BODIES = ("text|body|content|snippet|description",)
_HEADINGS = (*TITLES, "headline|subject|question")
_PRICES = ("(variant)?price", "(sale|current|offer|unit)price|price(amount|value)|preis|prix")
_FEWEST_WORDS, _MOST_TITLE_WORDS, _MOST_TEXTS = 2, 30, 3


def named(columns: Collection[str], *patterns: str) -> str | None:
    """The first column that the earliest pattern matches, whatever its case and spacing."""
    plain = {name: re.sub(r"[\W_]", "", name).lower() for name in columns}
    matches = (name for pattern in patterns for name in plain if re.fullmatch(pattern, plain[name]))
    return next(matches, None)


def recipe_by_names(columns: Collection[str], titles: tuple[str, ...], price: str | None) -> Recipe:
    barcode = named(columns, "(gtin|ean|upc|isbn)s?[0-9]*", "(variant)?barcode")
    part_number = named(columns, "mpn|hans?|partnumber")
    description = named(columns, "description|bodyhtml")
    parted = currency_field(price) if price and currency_field(price) in columns else None
    return Recipe(
        titles,
        merchant_field=named(columns, "(merchant|shop|seller|store|retailer)(id|name)?"),
        identifier_field=tuple(filter(None, (barcode, part_number))) or None,
        brand_field=named(columns, "brand(name)?|manufacturer|vendor"),
        description_field=None if description in titles else description,
        currency_field=named(columns, "(price)?currency(code)?") or parted,
        price_field=price,
    )


def guessed_recipe(fields: Sequence[SampledField]) -> Recipe:
    filled = {each.name: each for each in _in_use(fields) if each.type in LABELS}
    texts = [name for name, each in filled.items() if each.type in TEXTS]
    short = [x.name for x in _wordy(fields) if _words(x) <= _MOST_TITLE_WORDS]
    title = named(texts, *TITLES) or next(iter(short), None)
    numbers = [name for name, each in filled.items() if each.type in NUMBERS]
    price = named(numbers, *_PRICES) or named(texts, *_PRICES)
    recipe = recipe_by_names(filled, (title,) if title else (), price)
    barcodes = tuple(name for name, each in filled.items() if _holds_gtins(each))
    return replace(
        recipe,
        identifier_field=recipe.identifier_field or barcodes[:1] or None,
        currency_field=recipe.currency_field if price else None,
        category_field=named(filled, "(product)?category(name)?|producttype"),
    )


def guessed_texts(fields: Sequence[SampledField]) -> list[str]:
    """The fields that say what a document is about, the title first."""
    texts = [each.name for each in _in_use(fields) if each.is_text]
    by_name = named(texts, *_HEADINGS), named(texts, *BODIES, "summary|abstract")
    if all(by_name):
        return list(filter(None, by_name))
    wordiest = sorted(_wordy(fields)[:_MOST_TEXTS], key=_words)
    chosen = dict.fromkeys(filter(None, (by_name[0], *(x.name for x in wordiest), by_name[1])))
    return list(chosen) or texts[:_MOST_TEXTS]


def columns_to_show(recipe: Recipe, indices: list[Index]) -> Mapping[str, str]:
    """Each field beside the title, with its setting. One that no run reads still helps people."""
    names = [name for index in indices for name, x in index.fields.items() if x.type in LABELS]
    guess = recipe_by_names(names, recipe.fields, named(names, *_PRICES))
    return {
        field: name
        for name, setting in SETTINGS.items()
        for field in (recipe.named_by(name) or guess.named_by(name) if setting.is_shown else ())
        if field not in recipe.fields
    }


def _in_use(fields: Sequence[SampledField]) -> Sequence[SampledField]:
    """Those with a value in the sample; in an empty index, all."""
    return [each for each in fields if each.values] or fields


def _wordy(fields: Sequence[SampledField]) -> list[SampledField]:
    """Texts of several words that mostly differ, unlike authors or dates; the longest first."""
    found = [
        each
        for each in fields
        if each.type in TEXTS
        and each.values
        and _words(each) > _FEWEST_WORDS
        and 2 * len(set(each.values)) > len(each.values)
    ]
    return sorted(found, key=lambda each: -_words(each))


def _words(field: SampledField) -> float:
    """Those with a letter, so that a date has none."""
    return fmean(sum(any(map(str.isalpha, x)) for x in value.split()) for value in field.values)


def _holds_gtins(field: SampledField) -> bool:
    return 2 * sum(bool(sure_gtin(value)) for value in field.values) > len(field.values)
